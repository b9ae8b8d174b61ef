// What the `reduce` family computes. The planner includes this file too.
#ifndef KILN_REDUCE_OPERATION_H
#define KILN_REDUCE_OPERATION_H

#include "layout.h"

typedef enum { REDUCE_DOT, REDUCE_SUM, REDUCE_ASUM, REDUCE_NRM2, REDUCE_FIND } ReduceOperation;

typedef struct {
  int operation;
  int conjugate_x, conjugate_y;
  int by_size, sign;  // REDUCE_FIND looks for the largest of sign * size, or of sign * value
  int base, index_bytes;
} Reduction;

// One launch of a reduction. The offsets of the result and of the partials in the workspace count bytes.
typedef struct {
  Index size, span;  // the elements in all, and those of one group
  Run x, y;
  Index result_offset, partials_offset;
  Index partial_count;  // that an earlier launch left
} Stage;

typedef struct {
  Stage stage;
  Reduction what;
} ReduceProblem;

#endif
