// Double and complex-double GEMM on Hopper's fp64 tensor cores, which round as FMA does. Each of four or eight warps
// multiplies a part of the tile, in rounds that read the next one's operands while they run.
#define MULTIPLIERS (WARPS / 4)
#include "staging.h"
#include "warp_result.h"

enum { slice_cost = (1 << 20 >> 2 * IS_COMPLEX) / (TILE_M * TILE_N) };

#define WARPS_DOWN (TILE_M >= 4 * TILE_N ? 4 : TILE_N >= 4 * TILE_M ? 1 : 2)
#define PART_M (TILE_M / WARPS_DOWN)
#define PART_N (TILE_N * WARPS_DOWN / WARPS)

_Static_assert(PART_M* PART_N* NUMBER_BYTES <= 16 * 1024, "the sums must fit in registers");

// The sums are 16 x 8, and the operands 16 x 8 and 8 x 8.
INLINE void mma(double* d0, double* d1, double* d2, double* d3, double4 x, double2 y) {
  __asm__ volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(*d0), "+d"(*d1), "+d"(*d2), "+d"(*d3)
      : "d"(x.s0), "d"(x.s1), "d"(x.s2), "d"(x.s3), "d"(y.s0), "d"(y.s1));
}

#if IS_COMPLEX
#include "complex_rounds.h"
#else
#include "real_rounds.h"
#endif

INLINE void multiply_task(Call call, uint index, const __local Stage* stages, Ring* ring, __local Number* tray) {
  const uint warp = warp_uniform(get_local_id(0) / WARP);
  const int2 corner = (int2)(warp % WARPS_DOWN * PART_M, warp / WARPS_DOWN * PART_N);
  const Task task = task_at(call, index, tile_k);
  const Pending pending = pending_task(task, index, tile_k);
  Sums sums = {0};
  if (task.depth > 0) wait_until_full(*ring);
  Round round = read_round((Round){0}, stages + ring->stage, corner, 0);
  _Pragma("unroll 1") for (int left = task.depth; left > 0; left -= tile_k) {
    UNROLL
    for (int number = 0; number < ROUNDS; ++number) {
      if (number == ROUNDS - 1) {
        warp_arrive(empty_barrier(*ring));
        *ring = next_stage(*ring);
        if (left > tile_k) wait_until_full(*ring);  // or else what is read next is not used
      }
      const Round next = read_round(round, stages + ring->stage, corner, (number + 1) % ROUNDS);
      multiply_round(call, &sums, round, number);
      round = next;
    }
  }
  finish_sums(call, pending, &sums, corner, tray);
}

#include "roles.h"
