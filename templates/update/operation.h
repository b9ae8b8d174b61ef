// What the `update` family does to each element. The planner includes this file too.
#ifndef KILN_UPDATE_OPERATION_H
#define KILN_UPDATE_OPERATION_H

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

#endif
