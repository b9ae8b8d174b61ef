// A += alpha x y' in the stored part of A, whose columns are contiguous. With a rank of two, A += beta y x' as well.
// The planner includes this file too.
#ifndef KILN_GER_PROBLEM_H
#define KILN_GER_PROBLEM_H

#include "any_number.h"

// A launch counts the `chunks` of `span` rows in each block of `block` columns.
typedef struct {
  AnyNumber alpha, beta;
  View a;
  Run x, y;
  Index rows, cols, block, span;
  unsigned chunks;
  int row_shift;  // on a GPU, 2^row_shift neighbouring work-items lie along a column
  int rank;
  int conjugate_rows, conjugate_cols;  // of whichever vector runs along the rows, and along the columns
} GerProblem;

#endif
