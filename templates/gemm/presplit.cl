// Float and complex-float GEMM on Hopper's bf16 tensor cores, for products in which many tiles use each block of A.
// `prepare` splits A once into workspace, and staging is then a copy.
#define BLOCK_SPACE __global
#define BLOCKS 2
#define REAL_ROWS 128
#define TILE_N 128
#define GROUPS_PER_UNIT 1
#define STAGING_REGISTERS 40
#define STAGING_ARRIVALS 1
#include "split_multiply.h"

// A prepared A is stages, as [tile row][k / tile_k].
enum { prepared_bytes = sizeof(Stage) };

INLINE __global Stage* prepared_stage(Call call, uint row, uint k) {
  const uint row_length = (call.p.k + tile_k - 1u) / tile_k;
  return (__global Stage*)((__global char*)call.workspace + call.p.prepared) + (ulong)(row / tile_m) * row_length +
         k / tile_k;
}

// A work-group for each stage, in the order of A's memory.
__kernel __attribute__((reqd_work_group_size(BLOCKS * WARP_GROUP, 1, 1))) void prepare(GEMM_ARGUMENTS) {
  const uint group = get_group_id(0), across = A_ALONG_K ? get_num_groups(0) / product.tile_rows : product.tile_rows;
  const int row = (A_ALONG_K ? group / across : group % across) * tile_m,
            k = (A_ALONG_K ? group % across : group / across) * tile_k;
  const int rows = min((int)tile_m, product.m - row), block = get_local_id(0) / WARP_GROUP;
  const View view = item_view(product.a, 0, row, 0);
  const int2 used = nonzero_columns(view, rows, product.k);
  if (k + tile_k <= used.x || k >= used.y) return;
  const SourceOfA a = source_of_a(make_panel(a_data, view, rows, product.k, A_ALONG_K));
  put_a(prepared_stage(GEMM_CALL, row, k)->blocks + block, a, fetch_a(a, k + block * BLOCK_DEPTH));
}

INLINE void stage_task(Call call, uint index, __local Stage* stages, Ring* ring) {
  if (get_local_id(0) % WARP_GROUP != 0) return;
  const Task task = task_at(call, index, tile_k);
  const __global Stage* next = prepared_stage(call, task.corner.row, task.k);
  _Pragma("unroll 1") for (int k = 0; k < task.depth; k += tile_k) {
    wait_until_empty(*ring);
    copy_bulk(local_address(stages + ring->stage), next++, sizeof(Stage), full_barrier(*ring));
    *ring = next_stage(*ring);
  }
}

#include "roles.h"
