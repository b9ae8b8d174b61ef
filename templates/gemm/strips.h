// Packs an operand for a CPU. A strip is LANES rows: one vector for each k, with zeros past the last row.
#ifndef KILN_STRIPS_H
#define KILN_STRIPS_H

#include "masked.h"
#include "tile.h"

// The stored elements of a square of at most LANES x LANES, one of whose strides is 1, and zeros for the rest.
INLINE void load_square(Simd* x, const __global Element* data, View view, Extent size, bool whole) {
  const bool down = view.row_stride == 1;
  if (!down) view = transposed(view), size = (Extent){size.cols, size.rows};
  const Integers rows = lane_distances(1);
  const Integers first_col = rows - nearby(view.highest), last_col = rows < size.rows ? rows - nearby(view.lowest) : -1;
  UNROLL
  for (int i = 0; i < LANES; ++i) x[i] = 0;
  UNROLL
  for (int i = 0; i < LANES; ++i) {
    if (!whole && i >= size.cols) continue;
    const __global Element* line = data + view.offset + i * view.col_stride;
    x[i] = to_simd(whole ? load_whole(line) : load_masked(line, (first_col <= i) & (i <= last_col)));
  }
  if (!down) transpose_simd(x);
  if (!IS_COMPLEX || !(view.flags & VIEW_CONJUGATE)) return;
  UNROLL
  for (int i = 0; i < LANES; ++i) x[i] = conjugate_simd(x[i]);
}

INLINE void pack_square(__local Simd* to, const __global Element* data, View view, Extent size, bool whole) {
  Simd x[LANES];
  load_square(x, data, view, size, whole);
  UNROLL
  for (int i = 0; i < LANES; ++i) to[i] = x[i];
}

// Completes a square that holds the stored elements: adds their mirror image, and then puts the diagonal right.
APART void complete_square(__local Simd* to, const __global Element* data, const View* view, Extent size) {
  if (view->flags & VIEW_MIRRORED) {
    Simd image[LANES];
    load_square(image, data, mirror_image(*view), size, false);
    UNROLL
    for (int i = 0; i < LANES; ++i) to[i] += image[i];
  }
  const int diagonal = nearby(view->diagonal);
  NO_UNROLL
  for (int k = max(0, -diagonal); k < min(size.cols, size.rows - diagonal); ++k) {
    ((__local Number*)(to + k))[k + diagonal] = element(data, *view, k + diagonal, k);
  }
}

INLINE void pack_any_square(__local Simd* to, const __global Element* data, View view, Extent size) {
  if ((view.flags & VIEW_MIRRORED) && stores_nothing(size, view)) view = mirror_image(view);
  const bool plain = !touches_diagonal(size, view);
  if (plain && size.rows == LANES && size.cols == LANES) return pack_square(to, data, view, size, true);
  pack_square(to, data, view, size, false);
  if (plain || !(view.flags & (VIEW_MIRRORED | VIEW_UNIT))) return;
  const View copy = view;  // taking the address of `view` would keep it out of registers
  complete_square(to, data, &copy, size);
}

// Strips start `pitch` vectors apart. Squares are visited along the operand's memory.
APART void pack_strips(__local Simd* to, int pitch, const __global Element* data, const View* operand, int rows,
                       int depth) {
  View view = *operand;
  view.row_bend = view.col_bend = 0;
  const bool down = view.row_stride == 1, plain = !touches_diagonal((Extent){rows, depth}, view);
  for (int outer = 0; outer < (down ? depth : rows); outer += LANES) {
    for (int inner = 0; inner < (down ? rows : depth); inner += LANES) {
      const int row = down ? inner : outer, k = down ? outer : inner;
      const Extent size = {min(LANES, rows - row), min(LANES, depth - k)};
      __local Simd* square = to + (uint)row / LANES * pitch + k;
      if (plain && size.rows == LANES && size.cols == LANES)
        pack_square(square, data, moved(view, row, k), size, true);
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
