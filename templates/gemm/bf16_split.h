// Float products on bf16 tensor cores. A float is exactly the sum of three bf16 pieces. Six of the nine products of
// pieces are kept; the other three lie below the float's last bit.
#ifndef KILN_BF16_SPLIT_H
#define KILN_BF16_SPLIT_H

#include "nvidia.h"

#define SPLITS_FLOATS (!IS_NARROW)
#define PIECES 3
#define TERMS 6

// Smallest terms first, because a tensor core truncates as it accumulates.
INLINE int2 term_pieces(int term) {
  const int2 order[TERMS] = {{2, 0}, {0, 2}, {1, 1}, {1, 0}, {0, 1}, {0, 0}};
  return order[term];
}

// Eight floats as pairs of bf16, the largest piece first.
typedef struct {
  uint4 piece[PIECES];
} Split;

// The pieces of Inf, NaN and floats near either end of the range do not add up to them. `residue` collects the
// evidence.
INLINE Split split_floats(const float* x, uint* residue) {
  Split split;
  UNROLL
  for (int i = 0; i < 4; ++i) {
    float2 rest = (float2)(x[2 * i], x[2 * i + 1]);
    UNROLL
    for (int piece = 0; piece < PIECES - 1; ++piece) {
      const uint pair = round_to_pair(rest.x, rest.y);
      rest -= as_float2((uint2)(pair << 16, pair & 0xFFFF0000u));
      split.piece[piece][i] = pair;
    }
    split.piece[PIECES - 1][i] = high_halves(as_uint(rest.x), as_uint(rest.y));
    *residue |= as_uint(rest.x) | as_uint(rest.y);
  }
  return split;
}

INLINE bool is_inexact(uint residue) { return residue & 0xFFFF; }

// Turns all eight into NaN if the residue is inexact, so that this shows in every sum that they enter.
INLINE Split marked(Split split, uint residue) {
  if (is_inexact(residue)) split.piece[PIECES - 1] = (uint4)0xFFFFFFFFu;
  return split;
}

// Splits the real or the imaginary parts of eight numbers.
INLINE Split split_parts(const Number* x, bool imaginary, bool conjugate, uint* residue) {
  float parts[8];
  UNROLL
  for (int i = 0; i < 8; ++i) parts[i] = imaginary ? imaginary_part(conjugate_if(conjugate, x[i])) : real_part(x[i]);
  return split_floats(parts, residue);
}

INLINE Split negated(Split split) {
  UNROLL
  for (int piece = 0; piece < PIECES; ++piece) split.piece[piece] ^= 0x80008000u;
  return split;
}

// Whether sums must be computed again by plain FMA: one is not finite, or is so small that its terms may have
// underflowed, or has so few terms that one truncation outweighs the roundings of an FMA loop.
INLINE bool split_in_doubt(const float* sums, int count, int depth) {
  uint least = UINT_MAX, most = 0;
  UNROLL
  for (int i = 0; i < count; ++i) {
    const uint magnitude = as_uint(sums[i]) << 1;
    least = min(least, magnitude - 1);  // zero wraps round, and passes
    most = max(most, magnitude);
  }
  return most >= as_uint(INFINITY) << 1 || least < as_uint(0x1p-100f) << 1 || depth < 16;
}

#endif
