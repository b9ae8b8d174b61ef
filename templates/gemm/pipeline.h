// The kernel of the patterns in which every work-item both loads and multiplies. A work-group keeps two blocks of each
// operand in local memory, and fetches the next into registers while it multiplies the present one.
//
// A pattern includes this last, after its BLOCK_CHUNKS and put, which lay a block out in local memory; ROWS, COLS and
// first_sum, which say what sums a work-item holds; and multiply_blocks.
#ifndef KILN_PIPELINE_H
#define KILN_PIPELINE_H

#include "finish.h"

enum {
  tile_m = TILE_M,
  tile_n = TILE_N,
  tile_k = TILE_K,
  kiln_groups_per_unit = GROUPS_PER_UNIT,
  reads_mirrored = TILE_M * TILE_N <= 16 * 16,  // slowly, which beats a launch that copies only in small products
  slice_cost = 64 + (1 << 21 >> IS_COMPLEX) / (TILE_M * TILE_N * NUMBER_BYTES),
};

#define SUMS (TILE_M * TILE_N / GROUP)

// A pattern may also say when its sums cannot be trusted, and how they come into the order of ROWS and COLS.
#ifndef ARRANGE
#define ARRANGE(sums)
#endif
#ifndef IN_DOUBT
#define IN_DOUBT(sums) false
#endif

typedef struct {
  uint4 a[BLOCK_CHUNKS(TILE_M, A_ALONG_K)], b[BLOCK_CHUNKS(TILE_N, B_ALONG_K)];
} Blocks;

INLINE bool has_mirrored_input(Product p) { return reads_mirrored && ((p.a.flags | p.b.flags) & VIEW_MIRRORED); }

INLINE void fetch_both(Call call, Packet* a_next, Packet* b_next, Source a, Source b, int k) {
  if (RARELY(has_mirrored_input(call.p))) {
    const Task task = task_at(call, forgotten(get_group_id(0)), TILE_K);
    fetch_elements(a_next, call.a, task.a, (Extent){task.c.rest.rows, task.depth}, k, TILE_M, A_ALONG_K);
    fetch_elements(b_next, call.b, task.b, (Extent){task.c.rest.cols, task.depth}, k, TILE_N, B_ALONG_K);
  } else {
    fetch(a_next, a, k, TILE_M, A_ALONG_K);
    fetch(b_next, b, k, TILE_N, B_ALONG_K);
  }
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void multiply(GEMM_ARGUMENTS) {
  __local Blocks sides[2];
  const Task task = task_at(GEMM_CALL, get_group_id(0), TILE_K);
  const Source a = make_source(a_panel(GEMM_CALL, task), TILE_M, A_ALONG_K);
  const Source b = make_source(b_panel(GEMM_CALL, task), TILE_N, B_ALONG_K);

  Number sums[SUMS];
  clear_sums(sums, ROWS, COLS);
  Packet a_next[PACKETS(TILE_M)] = {0}, b_next[PACKETS(TILE_N)] = {0};
  fetch_both(GEMM_CALL, a_next, b_next, a, b, 0);
  const Pending pending = pending_task(task, get_group_id(0), TILE_K);
  // Most blocks of most products need one test, and no other.
  const bool is_easy = !product.triangular_input && !has_mirrored_input(product) &&
                       has_whole_packets(a.panel, TILE_M, A_ALONG_K, PACKET) &&
                       has_whole_packets(b.panel, TILE_N, B_ALONG_K, PACKET);
  const int last_easy = forgotten(is_easy ? task.depth - 2 * TILE_K : -1);
  for (int k = 0, side = 0; k < task.depth; k += TILE_K, side ^= 1) {
    put(sides[side].a, a_next, a.panel, TILE_M, A_ALONG_K);
    put(sides[side].b, b_next, b.panel, TILE_N, B_ALONG_K);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!RARELY(k > last_easy)) {
      fetch_uncut(a_next, a, k + TILE_K, TILE_M, A_ALONG_K, true);
      fetch_uncut(b_next, b, k + TILE_K, TILE_N, B_ALONG_K, true);
    } else if (k + TILE_K < task.depth) {
      fetch_both(GEMM_CALL, a_next, b_next, a, b, k + TILE_K);
    }
    multiply_blocks(sums, sides[side].a, sides[side].b);
  }
  ARRANGE(sums);
  finish_task(GEMM_CALL, pending, IN_DOUBT(sums), sums, first_sum(forgotten(get_local_id(0))), ROWS, COLS);
}

#endif
