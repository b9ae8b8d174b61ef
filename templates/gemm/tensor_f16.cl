// Half and bf16 GEMM on Hopper's tensor cores. A warp group multiplies 64 columns of B, so to wgmma B is the left
// operand and the sums are C's transpose.
#define MULTIPLIERS (TILE_N / 64)
#if COPY_ENGINE
#include "tensor_maps.h"
#else
#include "staging.h"
#endif
#include "finish.h"
#include "narrow_result.h"

enum { slice_cost = 192 * 1024 / (TILE_M + TILE_N) };

// Staging takes four times as long for lines that do not start on a chunk, and half as long again for those that start
// in the middle of a 32-byte sector. With wide tiles, the planner copies such operands if they are used often enough.
#if COPY_ENGINE || TILE_N == 128
enum { wanted_alignment = 16, best_alignment = 32 };
#endif

#define SUMS (TILE_M / 2)

INLINE void wgmma(float* sums, ulong left, ulong right) {
  __asm__ volatile(WGMMA_TEXT(TILE_M) ", %[left], %[right], 1, 1, 1, %[turn_left], %[turn_right];"
                   : WGMMA_SUMS(TILE_M, sums)
                   : [left] "l"(left), [right] "l"(right), [turn_left] "n"(!B_ALONG_K), [turn_right] "n"(!A_ALONG_K));
}

INLINE ulong describe(uint block, int k, bool along_k) {
  return wgmma_descriptor(block + (along_k ? k / CHUNK : k * 8), along_k ? 16 : 128 * LINE, 1024, true);
}

INLINE void multiply_task(Call call, uint index, const __local Stage* stages, Ring* ring, __local Number* tray) {
  const uint id = get_local_id(0), warp = warp_uniform(id / WARP);
  const Task task = task_at(call, index, tile_k);
  const Pending pending = pending_task(task, index, tile_k);
  const uint a = local_address(stages->a) / 16, b = local_address(stages->b) / 16 + warp / 4 * 8 * 64;
  float pairs[SUMS] = {0};
  uint in_use = 0;  // the barrier that frees the stage of the wgmmas still running
  _Pragma("unroll 1") for (int k = 0; k < task.depth; k += tile_k) {
    const uint stage = ring->stage * (uint)(sizeof(Stage) / 16);
    wait_until_full(*ring);
    if (!COPY_ENGINE) publish_to_tensor_cores();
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
  if (task.depth > 0 && id % WARP == 0) mbarrier_arrive(in_use);

  const Result c = pending_result(call, pending);
  if (has_general_results(call) && is_zero(c.beta) && !is_wide(c) && !is_sliced(call, pending))
    return write_narrow(result_from(c, 0, warp * 16), pairs, (__local uint4*)tray);
  float sums[SUMS];
  UNROLL
  for (int i = 0; i < SUMS; ++i) sums[i / 2 % 2 * SUMS / 2 + i / 4 * 2 + i % 2] = pairs[i];
  trade_pairs(sums, SUMS);
  const int2 first = (int2)(first_of_four(id), warp * 16 + id % WARP / 4);
  finish_task(call, pending, false, sums, first, (Spread){SUMS / 2, 4, 16}, (Spread){2, 1, 8});
}

#include "roles.h"
