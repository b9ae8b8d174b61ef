// Double and complex-double GEMM on Hopper's fp64 tensor cores, which round as FMA does. Eight warps, two down and four
// across, each multiply their part of the tile in steps of 16 x 8 x 8.
#include "staging.h"

enum { slice_cost = 96 >> 2 * IS_COMPLEX };

// A warp's part, in squares of 16.
#define DOWN (TILE_M / 2 / 16)
#define ACROSS (TILE_N / 4 / 16)

_Static_assert(TILE_M % 32 == 0 && TILE_N % 64 == 0, "each warp's part of the tile must be whole squares");
_Static_assert(TILE_M* TILE_N* NUMBER_BYTES <= 128 * 1024, "the sums must fit in registers");

// A work-item's share of 16 rows and 8 k's. The instruction leaves it free which rows and k's these are, so they are
// neighbours, and the k's are chosen so that a quarter warp reads eight different chunks in either order of memory.
typedef struct {
  Number at[2][2];  // row, k
} Patch;

INLINE Patch read_patch(const __local uint4* square, int part, bool along_k, bool conjugate) {
  const uint pair = get_local_id(0) % WARP / 4 * 2, lane = get_local_id(0) % 4, chunk = lane < 2 ? lane : lane + 4;
  Patch patch;
  UNROLL
  for (int i = 0; i < 2; ++i) {
    UNROLL
    for (int j = 0; j < 2; ++j) {
      const uint k = IS_COMPLEX ? chunk ^ 2 * j : (chunk ^ 2 * part) * 2 + j;
      const int e = IS_COMPLEX ? 0 : along_k ? j : i;
      const Chunk x = {square[chunk_index(pair + i, k, along_k)]};
      patch.at[i][j] = conjugate_if(conjugate, x.at[e]);
    }
  }
  return patch;
}

// sums[2 * col + row] += a times row `n` of b, for one real part of each.
INLINE void mma(double* sums, Patch a, bool a_imaginary, Patch b, int n, bool b_imaginary) {
  double x[4], y[2];
  UNROLL
  for (int i = 0; i < 4; ++i) x[i] = a_imaginary ? imaginary_part(a.at[i % 2][i / 2]) : real_part(a.at[i % 2][i / 2]);
  UNROLL
  for (int i = 0; i < 2; ++i) y[i] = b_imaginary ? imaginary_part(b.at[n][i]) : real_part(b.at[n][i]);
  __asm__ volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[2]), "+d"(sums[1]), "+d"(sums[3])
      : "d"(x[0]), "d"(x[1]), "d"(x[2]), "d"(x[3]), "d"(y[0]), "d"(y[1]));
}

typedef struct {
  double at[1 + IS_COMPLEX][DOWN][2 * ACROSS][4];
} Sums;

INLINE void multiply_patches(Sums* sums, const Patch* a, const Patch* b) {
  UNROLL
  for (int term = 0; term < (IS_COMPLEX ? 4 : 1); ++term) {
    const bool a_imaginary = term / 2, b_imaginary = term % 2;
    UNROLL
    for (int i = 0; i < DOWN; ++i) {
      UNROLL
      for (int j = 0; j < 2 * ACROSS; ++j) {
        Patch factor = b[j / 2];
        UNROLL
        for (int k = 0; k < 2; ++k) factor.at[j % 2][k] = conjugate_if(term == 3, factor.at[j % 2][k]);
        mma(sums->at[a_imaginary != b_imaginary][i][j], a[i], a_imaginary, factor, j % 2, b_imaginary);
      }
    }
  }
}

INLINE void multiply_task(Call call, uint index, const __local Stage* stages, Ring* ring) {
  const uint id = get_local_id(0), warp = id / WARP, pair = id % WARP / 4 * 2;
  const uint top = warp % 2 * 16 * DOWN, left = warp / 2 * 16 * ACROSS;
  const Task task = task_at(call, index, tile_k);
  Sums parts = {0};
  _Pragma("unroll 1") for (int k = 0; k < task.depth; k += tile_k) {
    const __local Stage* stage = stages + ring->stage;
    wait_until_full(*ring);
    UNROLL
    for (int part = 0; part < tile_k / 8; ++part) {
      Patch a[DOWN], b[ACROSS];
      UNROLL
      for (int i = 0; i < DOWN; ++i)
        a[i] = read_patch(stage->a + 8 * (top + 16 * i), part, A_ALONG_K, task.a.flags & VIEW_CONJUGATE);
      UNROLL
      for (int j = 0; j < ACROSS; ++j)
        b[j] = read_patch(stage->b + 8 * (left + 16 * j), part, B_ALONG_K, task.b.flags & VIEW_CONJUGATE);
      multiply_patches(&parts, a, b);
    }
    warp_arrive(empty_barrier(*ring));
    *ring = next_stage(*ring);
  }

  const Spread rows = {2 * DOWN, 2, 16}, cols = {4 * ACROSS, 4, 16};
  Number sums[8 * DOWN * ACROSS];
  UNROLL
  for (int i = 0; i < rows.count * cols.count; ++i) {
    const int row = i % rows.count, col = i / rows.count, j = col / 4 * 2 + col % 2, e = col / 2 % 2 * 2 + row % 2;
    sums[i] = from_parts(parts.at[0][row / 2][j][e], parts.at[IS_COMPLEX][row / 2][j][e]);
  }
  const Task again = task_at(call, forgotten(index), tile_k);
  const bool doubt = multiplied_a_zero(again, sums, rows.count * cols.count);
  finish_task(call, again, doubt, sums, top + pair, left + id % 4 * 4, rows, cols);
}

#include "roles.h"
