// What the tile test asks of its kernel. It is both OpenCL C and C++.
#ifndef KILN_STEP_H
#define KILN_STEP_H

#include "layout.h"

#define GROUP 16
#define LOCAL_NUMBERS 1300
// The size that the kernel also knows at compile time.
#define FIXED_ROWS GROUP
#define FIXED_COLS 64
// Each work-item's share of a result. The work-items lie side by side, down the rows.
#define SUM_ROWS 4
#define SUM_COLS 3

typedef enum {
  GLOBAL_TO_LOCAL,
  LOCAL_TO_GLOBAL,
  GLOBAL_TO_IMAGE,
  LOCAL_TO_IMAGE,
  IMAGE_TO_GLOBAL,
  IMAGE_TO_LOCAL,
  ZERO_LOCAL,
  UPDATE_RESULT,  // with alpha = 2, from the sums in local memory
  CLASSIFY,       // writes the three predicates to the start of local memory
} Action;

typedef struct {
  View view;
  int action;
  int rows, cols, rest_rows, rest_cols;
  int local_offset, local_pitch, local_transposed;
  int image_x, image_y, image_fold, image_transposed;
  int beta, padding;
} Step;

#endif
