// Packs an operand for a CPU. A strip is LANES rows: one vector for each k, with zeros past the last row.
#ifndef KILN_STRIPS_H
#define KILN_STRIPS_H

#include "simd.h"
#include "tile.h"

// A square of at most LANES x LANES stored elements, one of whose strides is 1.
INLINE void pack_square(__local Simd* to, const __global Element* data, View view, Extent size) {
  const __global Element* first = data + view.offset;
  const bool conjugate = IS_COMPLEX && (view.flags & VIEW_CONJUGATE), down = view.row_stride == 1;
  const Index stride = down ? view.col_stride : view.row_stride;
  const int lines = down ? size.cols : size.rows, length = down ? size.rows : size.cols;
  Simd x[LANES];
  if (lines == LANES && length == LANES) {
    UNROLL
    for (int i = 0; i < LANES; ++i) x[i] = load_simd(first + i * stride);
  } else {
    _Pragma("unroll 1") for (int i = 0; i < LANES; ++i) to[i] =
        i < lines ? load_lanes(first + i * stride, length) : (Simd)0;
    UNROLL
    for (int i = 0; i < LANES; ++i) x[i] = to[i];
  }
  if (!down) transpose_simd(x);
  UNROLL
  for (int i = 0; i < LANES; ++i) to[i] = conjugate ? conjugate_simd(x[i]) : x[i];
}

INLINE void pack_any_square(__local Simd* to, const __global Element* data, View view, Extent size) {
  const bool unstored = stores_nothing(size, view);
  if (unstored && (view.flags & VIEW_MIRRORED)) view = mirror_image(view);
  if (!touches_diagonal(size, view)) return pack_square(to, data, view, size);
  _Pragma("unroll 1") for (int k = 0; k < LANES; ++k) to[k] = 0;
  if (unstored) return;
  _Pragma("unroll 1") for (int k = 0; k < size.cols; ++k)
      _Pragma("unroll 1") for (int row = 0; row < size.rows; ++row)((__local Number*)(to + k))[row] =
          element(data, view, row, k);
}

// Strips start `pitch` vectors apart. Squares are visited along the operand's memory.
static __attribute__((noinline)) void pack_strips(__local Simd* to, int pitch, const __global Element* data,
                                                  const View* whole, int rows, int depth) {
  View view = *whole;
  view.row_bend = view.col_bend = 0;
  const bool down = view.row_stride == 1, plain = !touches_diagonal((Extent){rows, depth}, view);
  for (int outer = 0; outer < (down ? depth : rows); outer += LANES) {
    for (int inner = 0; inner < (down ? rows : depth); inner += LANES) {
      const int row = down ? inner : outer, k = down ? outer : inner;
      const Extent size = {min(LANES, rows - row), min(LANES, depth - k)};
      __local Simd* square = to + (uint)row / LANES * pitch + k;
      if (plain)
        pack_square(square, data, moved(view, row, k), size);
      else
        pack_any_square(square, data, moved(view, row, k), size);
    }
  }
}

// Brings the next block to be packed into the cache a few lines at a time, while the present one is multiplied.
typedef struct {
  const __global char* line;
  Index stride, length;  // of a line of the block, in bytes
  int lines, share;
} Prefetch;

INLINE Prefetch plan_prefetch(const __global Element* data, View view, Extent size, int calls) {
  const bool down = view.row_stride == 1;
  const int lines = size.rows <= 0 ? 0 : down ? size.cols : size.rows;
  return (Prefetch){(const __global char*)(data + view.offset),
                    (down ? view.col_stride : view.row_stride) * ELEMENT_BYTES,
                    (down ? size.rows : size.cols) * ELEMENT_BYTES, lines, divide_up(lines, calls)};
}

INLINE void prefetch_some(Prefetch* ahead) {
  for (int i = 0; i < ahead->share && ahead->lines > 0; ++i, --ahead->lines, ahead->line += ahead->stride)
    for (Index at = 0; at < ahead->length; at += 64) prefetch_line(ahead->line + at);
}

#endif
