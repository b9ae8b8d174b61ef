// How a kernel finds an operand's elements. The planners include this file too, so it is both OpenCL C and C++.
#ifndef KILN_LAYOUT_H
#define KILN_LAYOUT_H

#ifdef __OPENCL_C_VERSION__
typedef long Index;
#define INLINE static inline __attribute__((always_inline, unused))
#else
#include <cstdint>
typedef std::int64_t Index;
#define INLINE inline
#endif

// Moves a branch out of the straight path.
#define RARELY(condition) __builtin_expect(!!(condition), 0)

// A band limit that no matrix reaches, with room to add any size to it.
#define UNBOUNDED ((Index)1 << 60)

#define VIEW_CONJUGATE 1
#define VIEW_MIRRORED 2   // what lies outside the stored band is its mirror image, not zero
#define VIEW_HERMITIAN 4  // the mirror image is conjugated, and the diagonal is real
#define VIEW_UNIT 8       // the diagonal is one, and is not read
#define VIEW_WIDE 16      // an output of a 16-bit dtype that is stored as float

// A matrix, or any block of one. General, triangular, banded and packed storage differ only in these numbers.
typedef struct {
  Index offset, row_stride, col_stride, batch_stride;
  Index lowest, highest;  // an element is stored when lowest <= row - col <= highest
  Index diagonal;         // row - col along the diagonal of the whole matrix
  int flags;
  short row_bend, col_bend;  // how much the stride grows with each row or column: 1 or -1 in packed storage
} View;

// A vector. Element i lies at offset + i * stride, whatever the stride's sign.
typedef struct {
  Index offset, stride;
} Run;

INLINE Index divide_up(Index count, Index size) { return (count + size - 1) / size; }
INLINE Index round_up(Index count, Index size) { return divide_up(count, size) * size; }

// The position of an element in storage that is not packed.
INLINE Index strided_position(View view, Index row, Index col) {
  return view.offset + row * view.row_stride + col * view.col_stride;
}

INLINE Index position(View view, Index row, Index col) {
  return strided_position(view, row, col) + (view.row_bend * row * (row + 1) + view.col_bend * col * (col + 1)) / 2;
}

INLINE bool is_stored(View view, Index row, Index col) { return view.lowest <= row - col && row - col <= view.highest; }

INLINE View transposed(View view) {
  const View result = {view.offset,  view.col_stride, view.row_stride, view.batch_stride, -view.highest,
                       -view.lowest, -view.diagonal,  view.flags,      view.col_bend,     view.row_bend};
  return result;
}

// The view whose element (0, 0) is this one's (row, col).
INLINE View moved(View view, Index row, Index col) {
  view.offset = position(view, row, col);
  view.row_stride += view.row_bend * row;
  view.col_stride += view.col_bend * col;
  view.lowest -= row - col;
  view.highest -= row - col;
  view.diagonal -= row - col;
  return view;
}

#endif
