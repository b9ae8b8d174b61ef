// A += alpha x y' in the stored part of A, whose columns are contiguous. With a rank of two, A += beta y x' as well.
// Dimension 0 of a launch counts the chunks of `span` rows in each block of `block` columns.
#include "panel.h"

#define GER_ARGUMENTS                                                                                                  \
  __global Element *a, View view, Index rows, Index cols, Index block, Index span, uint chunks, int row_shift,         \
      int rank, Number alpha, Number beta, const __global Element *x, Run x_run, const __global Element *y, Run y_run, \
      int conjugate_rows, int conjugate_cols

// The element of a vector that scales a column.
INLINE Number column_factor(Number scale, Input vector, Index col, bool conjugated) {
  return scaled(scale, conjugate_if(conjugated, input_at(vector, col)));
}

// A chunk of the rows that the columns store. It begins at a multiple of LANES.
INLINE Range row_chunk(View view, Index rows, Range cols, Index chunk, Index span) {
  const Range touched = overlap(touched_rows(view, cols), (Range){0, rows});
  return piece_of((Range){lane_floor(touched.begin), touched.end}, chunk, span);
}
