// What the forms of the rank update share.
#include "panel.h"
#include "problem.h"

#define GER_ARGUMENTS GerProblem problem, __global Element *a, const __global Element *x, const __global Element *y

// The element of a vector that scales a column.
INLINE Number column_factor(Number scale, Input vector, Index col, bool conjugated) {
  return scaled(scale, conjugate_if(conjugated, input_at(vector, col)));
}

// A chunk of the rows that the columns store. It begins at a multiple of LANES.
INLINE Range row_chunk(View view, Index rows, Range cols, Index chunk, Index span) {
  const Range touched = overlap(touched_rows(view, cols), (Range){0, rows});
  return piece_of((Range){lane_floor(touched.begin), touched.end}, chunk, span);
}
