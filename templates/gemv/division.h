// How a matrix-vector product is shared out. The planner includes this file too.
#ifndef KILN_GEMV_DIVISION_H
#define KILN_GEMV_DIVISION_H

#include "any_number.h"

// Dimension 0 of a launch counts blocks of outputs, and dimension 1 chunks of the sum that gives an output. With
// workspace, groups leave their sums there for the last of them or the `gemv_finish` family to add up; without, there
// is one chunk.
typedef struct {
  Index outputs, depth;
  Index block, span;  // the outputs of a block, and the terms of a chunk
  Index chunks;
  Index chunk_sums, pitch;  // in the workspace, `pitch` sums for each chunk

  // In the form `once`, a block is a strip of columns, which also adds to the rows that it crosses. Each strip leaves
  // sums for `reach` rows, starting `lead` above its first column. `reach` is zero in the other forms.
  Index strip_sums, lead, reach;

  // On a GPU, 2^row_shift neighbouring work-items lie along a column, and 2^sharer_shift share an output.
  int row_shift, sharer_shift;
} Division;

typedef struct {
  AnyNumber alpha, beta;
  Division division;
  View a;
  Run x, y;
} GemvProblem;

#endif
