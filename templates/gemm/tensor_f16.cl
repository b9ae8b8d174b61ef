// Half and bf16 GEMM on Hopper's tensor cores. Two warp groups each multiply 64 columns of B, so to wgmma B is the left
// operand and the sums are C's transpose.
#define TILE_N 128
#include "doubt.h"
#include "staging.h"

// The planner copies large operands that are not aligned to this many bytes, because staging them is slow.
enum { slice_cost = 768, wanted_alignment = 16 };

#define SUMS (TILE_M / 2)
#define TRAY 1  // the stages leave no room for one

_Static_assert(TILE_M == 128 || TILE_M == 256, "wgmma is written out for 128 and 256 rows");

INLINE void wgmma(float* sums, ulong left, ulong right) {
#if TILE_M == 256
  __asm__ volatile("wgmma.mma_async.sync.aligned.m64n256k16" MMA_TYPES NAMES_128 ", %128, %129, 1, 1, 1, %130, %131;"
                   : SUMS_64(sums, 0), SUMS_64(sums, 64)
#else
  __asm__ volatile("wgmma.mma_async.sync.aligned.m64n128k16" MMA_TYPES NAMES_64 ", %64, %65, 1, 1, 1, %66, %67;"
                   : SUMS_64(sums, 0)
#endif
                   : "l"(left), "l"(right), "n"(!B_ALONG_K), "n"(!A_ALONG_K));
}

INLINE ulong describe(uint block, int k, bool along_k) {
  return wgmma_descriptor(block + (along_k ? k / CHUNK : k * 8), along_k ? 16 : 128 * LINE, 1024, true);
}

INLINE void multiply_task(Call call, uint index, const __local Stage* stages, Ring* ring, __local Number* tray) {
  const uint id = get_local_id(0);
  const int depth = task_at(call, index, tile_k).depth;
  const uint a = local_address(stages->a) / 16,
             b = local_address(stages->b) / 16 + warp_uniform(id / WARP_GROUP) * 8 * 64;
  float pairs[SUMS] = {0};
  uint in_use = 0;  // the barrier that frees the stage of the wgmmas still running
  _Pragma("unroll 1") for (int k = 0; k < depth; k += tile_k) {
    const uint stage = ring->stage * (uint)(sizeof(Stage) / 16);
    wait_until_full(*ring);
    if (!has_maps(call)) publish_to_tensor_cores();
    wgmma_begin();
    UNROLL
    for (int step = 0; step < tile_k; step += 16)
      wgmma(pairs, describe(b + stage, step, B_ALONG_K), describe(a + stage, step, A_ALONG_K));
    wgmma_commit();
    WGMMA_WAIT(1);
    if (k > 0 && id % WARP == 0) mbarrier_arrive(in_use);
    in_use = empty_barrier(*ring);
    *ring = next_stage(*ring);
  }
  WGMMA_WAIT(0);
  wgmma_settle(pairs, SUMS);
  if (depth > 0 && id % WARP == 0) mbarrier_arrive(in_use);

  float sums[SUMS];
  UNROLL
  for (int i = 0; i < SUMS; ++i) sums[i / 2 % 2 * SUMS / 2 + i / 4 * 2 + i % 2] = pairs[i];
  trade_pairs(sums, SUMS);
  const Spread rows = {SUMS / 2, 4, 16}, cols = {2, 1, 8};
  const Task task = task_at(call, forgotten(index), tile_k);
  const int row = first_of_four(id), col = id / WARP * 16 + id % WARP / 4;
  finish_task(call, task, multiplied_a_zero(task, sums, SUMS), sums, row, col, rows, cols);
}

#include "roles.h"
