// GEMM for operands of any structure and strides, with no workspace: a work-item computes one element of C.
#include "task.h"

enum { tile_m = 16, tile_n = 4 };

// With `symmetrised`, the sum is of A B' + B A'.
__kernel __attribute__((reqd_work_group_size(tile_m * tile_n, 1, 1))) void multiply(GEMM_ARGUMENTS, int symmetrised) {
  Call call = GEMM_CALL;
  const Result c = tile_task(call, get_group_id(0)).c;
  const int row = get_local_id(0) % tile_m, col = get_local_id(0) / tile_m;
  if (row >= c.rest.rows || col >= c.rest.cols) return;
  Number sum = from_real(0);
  _Pragma("unroll 1") for (int term = 0; term <= symmetrised; ++term) {
    const Task task = tile_task(call, get_group_id(0));
    sum += careful_sum(call, task, row, col, (int2)(0, task.depth));
    call.p.a = product.b, call.p.b = product.a, call.a = b_data, call.b = a_data;
  }
  update_element(c, row, col, sum);
}
