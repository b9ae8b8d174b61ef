// The kernel of the Hopper patterns. One warp group fills a ring of stages in local memory, and two multiply from it.
// A work-group stays on its compute unit and takes task after task, so that staging runs ahead of the results.
//
// A pattern includes this last, after its Stage, STAGES, TRAY, STAGING_REGISTERS, STAGING_ARRIVALS, stage_task and
// multiply_task.
#ifndef KILN_ROLES_H
#define KILN_ROLES_H

enum { kiln_groups_per_unit = 1, persistent = 1 };

// Three warp groups start with 168 registers a work-item.
#define MULTIPLYING_REGISTERS ((3 * 168 - STAGING_REGISTERS) / 2)

__kernel __attribute__((reqd_work_group_size(3 * WARP_GROUP, 1, 1))) void multiply(GEMM_ARGUMENTS) {
  __local Stage stages[STAGES] __attribute__((aligned(1024)));
  __local Number trays[2 * WARP_GROUP / WARP][TRAY] __attribute__((aligned(16)));
  __local ulong barriers[2 * STAGES];
#ifdef BEFORE_ROLES
  BEFORE_ROLES(GEMM_CALL, stages);
#endif
  Ring ring = make_ring(barriers, STAGES, STAGING_ARRIVALS, 2 * WARP_GROUP / WARP);
  if (get_local_id(0) >= 2 * WARP_GROUP) {
    KEEP_REGISTERS(STAGING_REGISTERS);
    for (uint i = get_group_id(0); i < product.tasks; i += get_num_groups(0)) stage_task(GEMM_CALL, i, stages, &ring);
  } else {
    CLAIM_REGISTERS(MULTIPLYING_REGISTERS);
#ifdef TAKING_TURNS
    if (get_local_id(0) >= WARP_GROUP) pass_turn(1);
#endif
    for (uint i = get_group_id(0); i < product.tasks; i += get_num_groups(0))
      multiply_task(GEMM_CALL, i, stages, &ring, trays[get_local_id(0) / WARP]);
  }
}

#endif
