// A triangular solve for CPUs.
#define SOLVES
#include "packed_triangle.h"

#if IS_COMPLEX
APART void divide_lanes(__local Simd* x, Number divisor) {
  NO_UNROLL
  for (int i = 0; i < LANES; ++i) ((__local Number*)x)[i] = quotient(((__local Number*)x)[i], divisor);
}

// Divides vectors that lie PITCH apart, with the care that `quotient` takes.
INLINE void divide_row(__local Simd* x, Number divisor, int vectors) {
  UNROLL
  for (int v = 0; v < vectors; ++v) {
    const Simd y = x[v * PITCH];
    if (divisor.y == 0)
      x[v * PITCH] = y / divisor.x;
    else if (is_moderate(divisor) && all((fabs(y) <= MODERATE) & ((fabs(y) >= 1 / MODERATE) | (y == 0))))
      x[v * PITCH] =
          fma((Simd)divisor.x, y, -divisor.y * times_i(y)) / fma(divisor.x, divisor.x, divisor.y * divisor.y);
    else
      divide_lanes(x + v * PITCH, divisor);
  }
}
#else
INLINE void divide_row(__local Simd* x, Number divisor, int vectors) {
  UNROLL
  for (int v = 0; v < vectors; ++v) x[v * PITCH] /= divisor;
}
#endif

// Scales a tile's rows, and removes from them the rows that are already solved.
INLINE void remove_solved(__local Simd* x, Triangle t, int top, Number alpha, int vectors) {
  const Sums sums = multiply_beside(x, t, top, vectors);
  UNROLL
  for (int j = 0; j < TILE_ROWS; ++j) {
    UNROLL
    for (int v = 0; v < vectors; ++v)
      x[v * PITCH + top + j] = scaled_simd(alpha, x[v * PITCH + top + j]) - sums.at[j][v];
  }
}

INLINE void substitute(__local Simd* x, Triangle t, int top, int vectors) {
  const long step = t.lower ? 1 : -1, first = t.lower ? top : top + TILE_ROWS - 1;
  const __local Number* a = (const __local Number*)(strip_of(t, top) + first) + (uint)first % LANES;
  x += first;
  NO_UNROLL
  for (int j = 0; j < TILE_ROWS; ++j) {
    Simd y[VECTORS];
    UNROLL
    for (int v = 0; v < vectors; ++v) y[v] = x[v * PITCH + j * step];
    UNROLL
    for (int k = 0; k < TILE_ROWS - 1; ++k) {
      if (k >= j) continue;
      const Number factor = -a[(k * LANES + j) * step];
      UNROLL
      for (int v = 0; v < vectors; ++v) y[v] = add_multiple(y[v], factor, x[v * PITCH + k * step]);
    }
    UNROLL
    for (int v = 0; v < vectors; ++v) x[v * PITCH + j * step] = y[v];
    if (!t.unit) divide_row(x + j * step, a[j * (LANES + 1) * step], vectors);
  }
}

INLINE void apply_triangle(__local Simd* x, Triangle t, Number alpha, int vectors) {
  const int padded = round_up(t.m, TILE_ROWS);
  for (int done = 0; done < padded; done += TILE_ROWS) {
    const int top = t.lower ? done : padded - TILE_ROWS - done;
    remove_solved(x, t, top, alpha, vectors);
    substitute(x, t, top, vectors);
  }
}
