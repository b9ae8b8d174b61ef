// The kernel of the patterns in which every work-item both loads and multiplies. A work-group keeps two blocks of each
// operand in local memory, and fetches the next into registers while it multiplies the present one.
//
// A pattern includes this last, after its BLOCK_CHUNKS and put, which lay a block out in local memory; ROWS, COLS and
// first_sum, which say what sums a work-item holds; and multiply_blocks.
#ifndef KILN_PIPELINE_H
#define KILN_PIPELINE_H

#include "doubt.h"

enum {
  tile_m = TILE_M,
  tile_n = TILE_N,
  tile_k = TILE_K,
  kiln_groups_per_unit = GROUPS_PER_UNIT,
  slice_cost = 4 * TILE_K + 64,
};

#define SUMS (TILE_M * TILE_N / GROUP)

// A pattern may also say when its sums cannot be trusted, and how they come into the order of ROWS and COLS.
#ifndef ARRANGE
#define ARRANGE(sums)
#endif
#ifndef IN_DOUBT
#define IN_DOUBT(task, sums) multiplied_a_zero(task, sums, SUMS)
#endif

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void multiply(GEMM_ARGUMENTS) {
  __local uint4 a_blocks[2][BLOCK_CHUNKS(TILE_M)], b_blocks[2][BLOCK_CHUNKS(TILE_N)];
  const Task task = task_at(GEMM_CALL, get_group_id(0), TILE_K);
  const Source a = make_source(a_panel(GEMM_CALL, task), TILE_M, A_ALONG_K);
  const Source b = make_source(b_panel(GEMM_CALL, task), TILE_N, B_ALONG_K);

  Number sums[SUMS];
  clear_sums(sums, ROWS, COLS);
  Packet a_next[PACKETS(TILE_M)] = {0}, b_next[PACKETS(TILE_N)] = {0};
  fetch(a_next, a, 0, TILE_M, A_ALONG_K);
  fetch(b_next, b, 0, TILE_N, B_ALONG_K);
  for (int k = 0, side = 0; k < task.depth; k += TILE_K, side ^= 1) {
    put(a_blocks[side], a_next, a.panel, TILE_M, A_ALONG_K);
    put(b_blocks[side], b_next, b.panel, TILE_N, B_ALONG_K);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (k + TILE_K < task.depth) {
      fetch(a_next, a, k + TILE_K, TILE_M, A_ALONG_K);
      fetch(b_next, b, k + TILE_K, TILE_N, B_ALONG_K);
    }
    multiply_blocks(sums, a_blocks[side], b_blocks[side]);
  }
  ARRANGE(sums);
  const Task again = task_at(GEMM_CALL, forgotten(get_group_id(0)), TILE_K);
  const int2 first = first_sum(forgotten(get_local_id(0)));
  finish_task(GEMM_CALL, again, IN_DOUBT(again, sums), sums, first.x, first.y, ROWS, COLS);
}

#endif
