// The kernel of the Hopper patterns. One warp group fills a ring of stages in local memory, and one or two multiply
// from it. A work-group stays on its compute unit and takes task after task, so that staging runs ahead of the results.
//
// A pattern includes this last, after its MULTIPLIERS, Stage, TRAY, STAGING_REGISTERS, STAGING_ARRIVALS, stage_task and
// multiply_task. Its manifest gives STAGES and GROUPS_PER_UNIT.
#ifndef KILN_ROLES_H
#define KILN_ROLES_H

#ifndef PERSISTENT
#define PERSISTENT 1
#endif
enum { kiln_groups_per_unit = GROUPS_PER_UNIT, persistent = PERSISTENT };

#define WARP_GROUPS (MULTIPLIERS + 1)
#define MULTIPLYING_WARPS (MULTIPLIERS * WARP_GROUP / WARP)

// Work-items start with equal shares of a unit's registers, and the staging ones hand on what they do not need.
#define FIRST_REGISTERS (512 / (WARP_GROUPS * GROUPS_PER_UNIT) / 8 * 8)
#define MULTIPLYING_REGISTERS ((WARP_GROUPS * FIRST_REGISTERS - STAGING_REGISTERS) / MULTIPLIERS / 8 * 8)
#define HANDS_ON_REGISTERS (STAGING_REGISTERS < FIRST_REGISTERS && MULTIPLYING_REGISTERS < 256)

_Static_assert(MULTIPLIERS == 1 || MULTIPLIERS == 2, "one or two warp groups multiply");

__kernel __attribute__((reqd_work_group_size(WARP_GROUPS * WARP_GROUP, 1, 1))) void multiply(GEMM_ARGUMENTS) {
  __local Stage stages[STAGES] __attribute__((aligned(1024)));
  __local Number trays[MULTIPLYING_WARPS][TRAY] __attribute__((aligned(16)));
  __local ulong barriers[2 * STAGES];
  _Static_assert((sizeof stages + sizeof trays + sizeof barriers + RESERVED_LOCAL_MEMORY) * GROUPS_PER_UNIT <=
                     KILN_LOCAL_MEMORY + RESERVED_LOCAL_MEMORY,
                 "the work-groups of a unit must fit its local memory");
#ifdef BEFORE_ROLES
  BEFORE_ROLES(GEMM_CALL, stages);
#endif
  Ring ring = make_ring(barriers, STAGES, STAGING_ARRIVALS, MULTIPLYING_WARPS);
  if (get_local_id(0) >= MULTIPLIERS * WARP_GROUP) {
#if HANDS_ON_REGISTERS
    KEEP_REGISTERS(STAGING_REGISTERS);
#endif
    for (uint i = get_group_id(0); i < product.tasks; i += get_num_groups(0)) stage_task(GEMM_CALL, i, stages, &ring);
  } else {
#if HANDS_ON_REGISTERS
    CLAIM_REGISTERS(MULTIPLYING_REGISTERS);
#endif
#if TAKING_TURNS
    if (get_local_id(0) >= WARP_GROUP) pass_turn(1);
#endif
    for (uint i = get_group_id(0); i < product.tasks; i += get_num_groups(0))
      multiply_task(GEMM_CALL, i, stages, &ring, trays[get_local_id(0) / WARP]);
  }
}

#endif
