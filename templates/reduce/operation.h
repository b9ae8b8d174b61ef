// What the `reduce` family computes. The planner includes this file too.
#ifndef KILN_REDUCE_OPERATION_H
#define KILN_REDUCE_OPERATION_H

typedef enum { REDUCE_DOT, REDUCE_SUM, REDUCE_ASUM, REDUCE_NRM2, REDUCE_FIND } ReduceOperation;

typedef struct {
  int operation;
  int conjugate_x, conjugate_y;
  int by_size, sign;  // REDUCE_FIND looks for the largest of sign * size, or of sign * value
  int base, index_bytes;
} Reduction;

#endif
