// Double and complex-double GEMM on Hopper's fp64 tensor cores, which round as FMA does. Eight warps, two down and four
// across, each multiply their part of the tile in steps of 16 x 8 x 8.
#include "staging.h"
#include "warp_result.h"

enum { slice_cost = (80 * 128 * 128 >> 2 * IS_COMPLEX) / (TILE_M * TILE_N) };

// A warp's part, in squares of 16.
#define DOWN (TILE_M / 2 / 16)
#define ACROSS (TILE_N / 4 / 16)
#define TRAY (4 * TRAY_PITCH(16 * DOWN))

_Static_assert(TILE_M % 32 == 0 && TILE_N % 64 == 0, "each warp's part of the tile must be whole squares");
_Static_assert(TILE_M* TILE_N* NUMBER_BYTES <= 128 * 1024, "the sums must fit in registers");

// A stage is multiplied in rounds, and each reads the next one's operands while it runs. The rounds of a real stage
// pair each half of the warp's rows with each half of k; those of a complex one pair real and imaginary parts.
#define HALVES (IS_COMPLEX || DOWN > 1 ? 2 : 1)
#define ROUNDS (2 * HALVES)
#define ROUND_DOWN (IS_COMPLEX ? DOWN : DOWN / HALVES)

// A work-item's share of 16 rows and 8 k's. The instruction leaves it free which rows and k's these are, so they are
// neighbours, and the k's are chosen so that a quarter warp reads eight different chunks in either order of memory.
typedef struct {
  double at[2][2];  // row, k
} Patch;

// `part` is the half of k, or whether the parts are imaginary.
INLINE Patch read_patch(const __local uint4* square, int part, bool along_k, bool is_left) {
  const uint pair = get_local_id(0) % WARP / 4 * 2, lane = get_local_id(0) % 4, chunk = lane < 2 ? lane : lane + 4;
  Patch patch;
  UNROLL
  for (int i = 0; i < 2; ++i) {
    UNROLL
    for (int j = 0; j < 2; ++j) {
      const uint k = IS_COMPLEX ? chunk ^ 2 * j : (chunk ^ 2 * part) * 2 + j;
      const __local double2* two = (const __local double2*)square + chunk_index(pair + i, k, along_k);
      const int e = IS_COMPLEX ? part : along_k ? j : i;
      // A load of two serves only where mma wants them in neighbouring registers.
      const bool single = IS_COMPLEX || along_k == is_left;
      const double2 both = *two;
      patch.at[i][j] = single ? ((const volatile __local double*)two)[e] : both[e];
    }
  }
  return patch;
}

typedef struct {
  Patch a[ROUND_DOWN], b[ACROSS];
} Round;

// Reads what differs from the round before.
INLINE Round read_round(Round round, const __local Stage* stage, int2 corner, int number) {
  const int top = corner.x + (IS_COMPLEX ? 0 : number % HALVES * 16 * ROUND_DOWN);
  UNROLL
  for (int i = 0; i < ROUND_DOWN; ++i)
    round.a[i] = read_patch(stage->a + 8 * (top + 16 * i), IS_COMPLEX ? number % 2 : number / HALVES, A_ALONG_K, true);
  if (number % HALVES != 0) return round;
  UNROLL
  for (int j = 0; j < ACROSS; ++j)
    round.b[j] = read_patch(stage->b + 8 * (corner.y + 16 * j), number / HALVES, B_ALONG_K, false);
  return round;
}

// By its bits, because arithmetic on doubles would take a turn of the tensor core.
INLINE double negated_if(bool condition, double x) {
  __asm__("{ .reg .b32 low, high; mov.b64 {low, high}, %0; xor.b32 high, high, %1; mov.b64 %0, {low, high}; }"
          : "+d"(x)
          : "r"((uint)condition << 31));
  return x;
}

typedef struct {
  double at[1 + IS_COMPLEX][DOWN][2 * ACROSS][4];  // the last is 2 * col + row
} Sums;

INLINE void multiply_round(Sums* sums, Round round, int number, bool conjugate_b) {
  UNROLL
  for (int j = 0; j < 2 * ACROSS; ++j) {
    double y[2] = {round.b[j / 2].at[j % 2][0], round.b[j / 2].at[j % 2][1]};
    if (IS_COMPLEX && number >= 2) {
      UNROLL
      for (int k = 0; k < 2; ++k) y[k] = negated_if(conjugate_b != (number == 3), y[k]);
    }
    UNROLL
    for (int i = 0; i < ROUND_DOWN; ++i) {
      double* d =
          IS_COMPLEX ? sums->at[number == 1 || number == 2][i][j] : sums->at[0][number % HALVES * ROUND_DOWN + i][j];
      const Patch x = round.a[i];
      __asm__ volatile(
          "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
          "%3};"
          : "+d"(d[0]), "+d"(d[2]), "+d"(d[1]), "+d"(d[3])
          : "d"(x.at[0][0]), "d"(x.at[1][0]), "d"(x.at[0][1]), "d"(x.at[1][1]), "d"(y[0]), "d"(y[1]));
    }
  }
}

INLINE void multiply_task(Call call, uint index, const __local Stage* stages, Ring* ring, __local Number* tray) {
  const uint id = get_local_id(0), warp = warp_uniform(id / WARP);
  const int2 corner = (int2)(warp % 2 * 16 * DOWN, warp / 2 * 16 * ACROSS);
  const Task task = task_at(call, index, tile_k);
  // A conjugated A is left as it is, and B and the sums are conjugated instead.
  const bool conjugate_sums = call.p.a.flags & VIEW_CONJUGATE,
             conjugate_b = (call.p.a.flags ^ call.p.b.flags) & VIEW_CONJUGATE;
  Sums parts = {0};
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
      multiply_round(&parts, round, number, conjugate_b);
      round = next;
    }
  }

  const Spread rows = {2 * DOWN, 2, 16}, cols = {4 * ACROSS, 4, 16};
  Number sums[8 * DOWN * ACROSS];
  UNROLL
  for (int i = 0; i < rows.count * cols.count; ++i) {
    const int row = i % rows.count, col = i / rows.count, j = col / 4 * 2 + col % 2, e = col / 2 % 2 * 2 + row % 2;
    sums[i] = conjugate_if(conjugate_sums, from_parts(parts.at[0][row / 2][j][e], parts.at[IS_COMPLEX][row / 2][j][e]));
  }
  const Task again = task_at(call, forgotten(index), tile_k);
  const bool doubt = multiplied_a_zero(again, sums, rows.count * cols.count);
  finish_warp_part(call, again, doubt, sums, (WarpPart){corner, rows, cols, id % WARP / 4 * 2, id % 4, 4, 4}, tray);
}

#include "roles.h"
