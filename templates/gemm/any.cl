// GEMM for operands of any structure and strides, with no workspace: a work-item computes one element of C.
#include "task.h"

enum { tile_m = 16, tile_n = 4 };

__kernel __attribute__((reqd_work_group_size(tile_m * tile_n, 1, 1))) void multiply(GEMM_ARGUMENTS) {
  const Task task = tile_task(GEMM_CALL, get_group_id(0));
  const int row = get_local_id(0) % tile_m, col = get_local_id(0) / tile_m;
  if (row >= task.c.rest.rows || col >= task.c.rest.cols) return;
  update_element(task.c, row, col, careful_sum(GEMM_CALL, task, row, col, (int2)(0, task.depth)));
}
