// The rounds of tensor_f64 for real numbers. They pair each half of the warp's rows with each half of a stage's k.
#ifndef KILN_REAL_ROUNDS_H
#define KILN_REAL_ROUNDS_H

// A warp's part, in squares of 16.
#define DOWN (PART_M / 16)
#define ACROSS (PART_N / 16)
#define TRAY (4 * TRAY_PITCH(PART_M))
#define HALVES (DOWN == 4 ? 2 : 1)
#define ROUNDS (2 * HALVES)
#define ROUND_DOWN (DOWN / HALVES)

_Static_assert(PART_M % 16 == 0 && PART_N % 16 == 0 && DOWN * ACROSS > 0, "a warp's part must be whole squares");

// A work-item's share of 16 rows and 8 k's. The instruction leaves it free which rows and k's these are, so they are
// neighbours, and the k's are chosen so that a quarter warp reads eight different chunks in either order of memory.
typedef struct {
  double at[2][2];  // row, k
} Patch;

INLINE Patch read_patch(const __local uint4* square, int half_of_k, bool along_k, bool is_left) {
  const uint pair = get_local_id(0) % WARP / 4 * 2, lane = get_local_id(0) % 4, chunk = lane < 2 ? lane : lane + 4;
  Patch patch;
  UNROLL
  for (int i = 0; i < 2; ++i) {
    UNROLL
    for (int j = 0; j < 2; ++j) {
      const uint k = (chunk ^ 2 * half_of_k) * 2 + j, e = along_k ? j : i;
      const __local double2* two = (const __local double2*)square + chunk_index(pair + i, k, along_k);
      // A load of two serves only where mma wants them in neighbouring registers. Elsewhere single loads, which
      // meet in the banks, are better than moving registers only if many instructions use them.
      const double2 both = *two;
      patch.at[i][j] = along_k == is_left && DOWN * ACROSS >= 4 ? ((const volatile __local double*)two)[e] : both[e];
    }
  }
  return patch;
}

typedef struct {
  Patch a[ROUND_DOWN], b[ACROSS];
} Round;

// Reads what differs from the round before.
INLINE Round read_round(Round round, const __local Stage* stage, int2 corner, int number) {
  const int top = corner.x + number % HALVES * 16 * ROUND_DOWN;
  UNROLL
  for (int i = 0; i < ROUND_DOWN; ++i)
    round.a[i] = read_patch(stage->a + 8 * (top + 16 * i), number / HALVES, A_ALONG_K, true);
  if (number % HALVES != 0) return round;
  UNROLL
  for (int j = 0; j < ACROSS; ++j)
    round.b[j] = read_patch(stage->b + 8 * (corner.y + 16 * j), number / HALVES, B_ALONG_K, false);
  return round;
}

typedef struct {
  double at[4 * ACROSS][2 * DOWN];
} Sums;

INLINE void multiply_round(Call call, Sums* sums, Round round, int number) {
  UNROLL
  for (int j = 0; j < 2 * ACROSS; ++j) {
    const double2 y = (double2)(round.b[j / 2].at[j % 2][0], round.b[j / 2].at[j % 2][1]);
    UNROLL
    for (int i = 0; i < ROUND_DOWN; ++i) {
      const int row = 2 * (number % HALVES * ROUND_DOWN + i), col = j / 2 * 4 + j % 2;
      double *left = sums->at[col] + row, *right = sums->at[col + 2] + row;
      const Patch x = round.a[i];
      mma(left, right, left + 1, right + 1, (double4)(x.at[0][0], x.at[1][0], x.at[0][1], x.at[1][1]), y);
    }
  }
}

INLINE void finish_sums(Call call, Pending pending, Sums* sums, int2 corner, __local Number* tray) {
  const uint lane = get_local_id(0) % WARP;
  const WarpPart part = {corner, {2 * DOWN, 2, 16}, {4 * ACROSS, 4, 16}, lane / 4 * 2, lane % 4, 4, 4};
  finish_warp_part(call, pending, false, (double*)sums, part, tray);
}

#endif
