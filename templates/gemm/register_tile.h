// The inner loop of the CPU patterns, for one that has defined B_SPACE as the address space that it reads B from.
//
// The loop is real. A complex column of B is two real ones, whose sums are joined at the end.
#ifndef KILN_REGISTER_TILE_H
#define KILN_REGISTER_TILE_H

#include "strips.h"
#include "task.h"

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define ROWS (REGISTER_ROWS * LANES)
#define COLUMNS (REGISTER_COLS >> IS_COMPLEX)

_Static_assert(REGISTER_ROWS <= 3 && REGISTER_COLS % 2 == 0, "a register tile is up to three vectors by an even count");

typedef struct {
  Simd at[COLUMNS][REGISTER_ROWS];
} Sums;

// Columns of B. Offsets and the stride count Numbers.
typedef struct {
  const B_SPACE Number* first;
  Index offsets[COLUMNS], k_stride;
  bool conjugate;
} Columns;

// `a` is `vectors` strips that start `pitch` apart.
INLINE Sums multiply_strips(const __local Simd* a, int pitch, Columns b, int2 range, int vectors) {
  Simd sums[REGISTER_COLS][REGISTER_ROWS] = {0};
  _Pragma("unroll 4") for (long k = range.x; k < range.y; ++k) {
    UNROLL
    for (int j = 0; j < REGISTER_COLS; ++j) {
      const Simd factor =
          ((const B_SPACE Real*)(b.first + b.offsets[j >> IS_COMPLEX] + k * b.k_stride))[j & IS_COMPLEX];
      UNROLL
      for (int i = 0; i < vectors; ++i) sums[j][i] = fma(a[i * pitch + k], factor, sums[j][i]);
    }
  }
  Sums joined;
  UNROLL
  for (int j = 0; j < COLUMNS; ++j) {
    UNROLL
    for (int i = 0; i < REGISTER_ROWS; ++i) {
      const Simd re = sums[j << IS_COMPLEX][i], im = times_i(sums[j << IS_COMPLEX | IS_COMPLEX][i]);
      joined.at[j][i] = !IS_COMPLEX ? re : b.conjugate ? re - im : re + im;
    }
  }
  return joined;
}

// Updates the first `count` lanes. A wide output takes only whole vectors.
INLINE void update_lanes(Result c, int row, int col, Simd sum, int count) {
  const Index at = c.view.offset + col * c.view.col_stride + row;
  __global Number* wide = (__global Number*)c.data + at;
  sum = scaled_simd(c.alpha, sum);
  if (!is_zero(c.beta)) sum += scaled_simd(c.beta, is_wide(c) ? load_numbers(wide) : load_lanes(c.data + at, count));
  if (is_wide(c))
    store_numbers(wide, sum);
  else
    store_lanes(c.data + at, sum, count);
}

#endif
