// The inner loop of the CPU patterns, for one that has defined B_SPACE as the address space that it reads B from.
// One that reads global memory also defines B_AHEAD, the distance at which to prefetch.
//
// The loop is real. A complex column of B is two real ones, whose sums are joined at the end.
#ifndef KILN_REGISTER_TILE_H
#define KILN_REGISTER_TILE_H

#include "strips.h"
#include "task.h"

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define ROWS (REGISTER_ROWS * LANES)
#define COLUMNS (REGISTER_COLS >> IS_COMPLEX)

_Static_assert(REGISTER_ROWS / 2 == 1 && REGISTER_COLS % 2 == 0, "a tile is two or three vectors by an even count");

typedef struct {
  Simd at[COLUMNS][REGISTER_ROWS];
} Sums;

typedef struct {
  Simd at[REGISTER_COLS][REGISTER_ROWS];
} RealSums;

// Columns of B. Offsets and the stride count Numbers.
typedef struct {
  const B_SPACE Number* first;
  Index offsets[COLUMNS], k_stride;
  bool conjugate;
} Columns;

// How many of the rows that are left the next tile takes. Two vectors twice are faster than three and one.
INLINE int tile_rows(int left) { return left > ROWS && left <= 4 * LANES ? 2 * LANES : min(left, ROWS); }

// Adds the products for one k. `shape`, here and below, is a constant count of vectors of A and of columns of B.
INLINE void add_products(RealSums* sums, const Simd* a, Columns b, long k, Extent shape) {
#ifdef B_AHEAD
  prefetch_line(b.first + k * b.k_stride + B_AHEAD);
#endif
  UNROLL
  for (int j = 0; j < shape.cols << IS_COMPLEX; ++j) {
    const Simd factor = ((const B_SPACE Real*)(b.first + b.offsets[j >> IS_COMPLEX] + k * b.k_stride))[j & IS_COMPLEX];
    UNROLL
    for (int i = 0; i < shape.rows; ++i) sums->at[j][i] = fma(a[i], factor, sums->at[j][i]);
  }
}

// A complex sum is re + i im, or re - i im for a conjugated B.
INLINE Sums join_parts(RealSums sums, bool conjugate_b) {
  Sums joined;
  const Simd signs = conjugate_simd(conjugate_b ? 1 : -1);
  UNROLL
  for (int j = 0; j < COLUMNS; ++j) {
    UNROLL
    for (int i = 0; i < REGISTER_ROWS; ++i) {
      const Simd re = sums.at[j << IS_COMPLEX][i], im = sums.at[j << IS_COMPLEX | IS_COMPLEX][i];
      joined.at[j][i] = IS_COMPLEX ? fma(swap_parts(im), signs, re) : re;
    }
  }
  return joined;
}

// `a` is strips that start `pitch` apart.
INLINE Sums multiply_strips(const __local Simd* a, int pitch, Columns b, int2 range, Extent shape) {
  RealSums sums = {0};
  NO_UNROLL
  for (long k = range.x; k < range.y; ++k) {
    Simd column[REGISTER_ROWS];
    UNROLL
    for (int i = 0; i < shape.rows; ++i) column[i] = a[i * pitch + k];
    add_products(&sums, column, b, k, shape);
  }
  return join_parts(sums, b.conjugate);
}

// A tile of C that no diagonal crosses. Only the last vector of `shape` may be ragged.
typedef struct {
  __global Element* first;
  Index stride;
  Extent size;
  Number alpha, beta;
} Tile;

// Every load comes before the first store, since one that overlaps a masked store waits for it.
INLINE void update_tile(Tile c, Sums sums, Extent shape) {
  const int last = shape.rows - 1;
  const Integers mask = first_lanes(c.size.rows - last * LANES);
  if (!is_zero(c.alpha - from_real(1))) {
    UNROLL
    for (int j = 0; j < shape.cols; ++j) {
      UNROLL
      for (int i = 0; i <= last; ++i) sums.at[j][i] = scaled_simd(c.alpha, sums.at[j][i]);
    }
  }
  if (!is_zero(c.beta)) {
    UNROLL
    for (int j = 0; j < shape.cols; ++j) {
      if (j >= c.size.cols) continue;
      UNROLL
      for (int i = 0; i <= last; ++i) {
        const __global Element* at = c.first + j * c.stride + i * LANES;
        sums.at[j][i] += scaled_simd(c.beta, to_simd(i < last ? load_whole(at) : load_masked(at, mask)));
      }
    }
  }
  UNROLL
  for (int j = 0; j < shape.cols; ++j) {
    if (j >= c.size.cols) continue;
    UNROLL
    for (int i = 0; i < last; ++i) store_simd(c.first + j * c.stride + i * LANES, sums.at[j][i]);
    store_masked(c.first + j * c.stride + last * LANES, mask, to_stored(sums.at[j][last]));
  }
}

#endif
