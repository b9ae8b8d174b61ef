// What the `update` family does to each element. The planner includes this file too.
#ifndef KILN_UPDATE_OPERATION_H
#define KILN_UPDATE_OPERATION_H

#include "any_number.h"

typedef enum {
  UPDATE_ZERO,         // y = 0
  UPDATE_COPY,         // y = x
  UPDATE_SWAP,         // x, y = y, x
  UPDATE_SCALE,        // y = alpha y
  UPDATE_SCALE_PARTS,  // the same for a real alpha, one part at a time
  UPDATE_AXPY,         // y += alpha x
  UPDATE_PRODUCT,      // y = alpha x z + beta y
  UPDATE_ROTATE,       // x, y = alpha x + beta y, alpha y - beta x
  UPDATE_ROTATE_BY_Z   // x, y = H (x, y), where z holds H as rotmg writes it
} UpdateOperation;

typedef struct {
  AnyNumber alpha, beta;
  Index size, span;  // the elements in all, and those of one group
  Run x, y, z;
  int operation;
  int in_order;     // one group takes the elements one by one, as an output with a stride of zero needs
  unsigned pieces;  // the groups of one item of a batch
} UpdateProblem;

typedef struct {
  AnyNumber alpha;
  Index x_offset, y_offset;
} UpdateItem;

#endif
