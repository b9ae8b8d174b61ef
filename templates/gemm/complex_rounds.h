// The rounds of tensor_f64 for complex numbers. An instruction multiplies 8 x 8 x 4 of them: an element of A stands as
// the real rows (re, -im) and (im, re), and one of B as the column (re, im), so that each is one load.
//
// A conjugated A is left as it is, and B and the sums are conjugated instead.
#ifndef KILN_COMPLEX_ROUNDS_H
#define KILN_COMPLEX_ROUNDS_H

// A warp's part, in squares of 8.
#define DOWN (PART_M / 8)
#define ACROSS (PART_N / 8)
#define TRAY 1                                // eight lanes hold a whole line of a column, so none is needed
#define HALVES (DOWN * ACROSS == 16 ? 2 : 1)  // of the rows, where registers are too few for all
#define ROUNDS (2 * HALVES)
#define ROUND_DOWN (DOWN / HALVES)

_Static_assert(PART_M % 8 == 0 && PART_N % 8 == 0 && DOWN * ACROSS > 0, "a warp's part must be whole squares");

typedef struct {
  Number a[ROUND_DOWN], b[ACROSS];
} Round;

// A round takes the even or the odd k's, so that a quarter warp reads eight different chunks in either order of memory.
INLINE Number read_square(const __local uint4* block, int row, int odd, bool along_k) {
  const uint lane = get_local_id(0) % WARP;
  return ((const __local Number*)block)[8 * row + chunk_index(lane / 4, lane % 4 * 2 + odd, along_k)];
}

INLINE Round read_round(Round round, const __local Stage* stage, int2 corner, int number) {
  const int top = corner.x + number % HALVES * 8 * ROUND_DOWN;
  UNROLL
  for (int i = 0; i < ROUND_DOWN; ++i) round.a[i] = read_square(stage->a, top + 8 * i, number / HALVES, A_ALONG_K);
  if (number % HALVES != 0) return round;
  UNROLL
  for (int j = 0; j < ACROSS; ++j) round.b[j] = read_square(stage->b, corner.y + 8 * j, number / HALVES, B_ALONG_K);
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
  double re[2 * ACROSS][DOWN], im[2 * ACROSS][DOWN];
} Sums;

INLINE void multiply_round(Call call, Sums* sums, Round round, int number) {
  const bool conjugate_b = (call.p.a.flags ^ call.p.b.flags) & VIEW_CONJUGATE;
  UNROLL
  for (int i = number % HALVES * ROUND_DOWN; i < (number % HALVES + 1) * ROUND_DOWN; ++i) {
    const Number a = round.a[i % ROUND_DOWN];
    const double4 x = (double4)(a, negated_if(!conjugate_b, a.y), negated_if(conjugate_b, a.x));
    UNROLL
    for (int j = 0; j < 2 * ACROSS; j += 2)
      mma(&sums->re[j][i], &sums->re[j + 1][i], &sums->im[j][i], &sums->im[j + 1][i], x, round.b[j / 2]);
  }
}

INLINE void finish_sums(Call call, Pending pending, Sums* parts, int2 corner, __local Number* tray) {
  Number sums[2 * ACROSS * DOWN];
  UNROLL
  for (int i = 0; i < 2 * ACROSS * DOWN; ++i) {
    const Number sum = from_parts(parts->re[i / DOWN][i % DOWN], parts->im[i / DOWN][i % DOWN]);
    sums[i] = conjugate_if(call.p.a.flags & VIEW_CONJUGATE, sum);
  }
  const int lane = get_local_id(0) % WARP;
  finish_task(call, pending, false, sums, corner + (int2)(lane / 4, lane % 4 * 2), (Spread){DOWN, 1, 8},
              (Spread){2 * ACROSS, 2, 8});
}

#endif
