// A triangular product in place, for CPUs.
#include "../trsm/packed_triangle.h"

// Adds the products within a tile, whose first row is that of `x` and whose corner of A is `a`.
INLINE void add_within(Sums* sums, const __local Simd* x, const __local Number* a, bool lower, int vectors) {
  UNROLL
  for (int k = 0; k < TILE_ROWS; ++k) {
    UNROLL
    for (int j = lower ? k : 0; j < (lower ? TILE_ROWS : k + 1); ++j) {
      const Number factor = a[k * LANES + j];
      UNROLL
      for (int v = 0; v < vectors; ++v) {
        // A unit diagonal must not turn Inf in one part into NaN in the other.
        if (IS_COMPLEX && j == k)
          sums->at[j][v] += scaled_simd(factor, x[v * PITCH + k]);
        else
          sums->at[j][v] = add_multiple(sums->at[j][v], factor, x[v * PITCH + k]);
      }
    }
  }
}

// Starts from the rows that no others need.
INLINE void apply_triangle(__local Simd* x, Triangle t, Number alpha, int vectors) {
  const int padded = round_up(t.m, TILE_ROWS);
  for (int done = 0; done < padded; done += TILE_ROWS) {
    const int top = t.lower ? padded - TILE_ROWS - done : done;
    const __local Number* corner = (const __local Number*)(strip_of(t, top) + top) + (uint)top % LANES;
    Sums sums = multiply_beside(x, t, top, vectors);
    if (t.lower)
      add_within(&sums, x + top, corner, true, vectors);
    else
      add_within(&sums, x + top, corner, false, vectors);
    UNROLL
    for (int j = 0; j < TILE_ROWS; ++j) {
      UNROLL
      for (int v = 0; v < vectors; ++v) x[v * PITCH + top + j] = scaled_simd(alpha, sums.at[j][v]);
    }
  }
}
