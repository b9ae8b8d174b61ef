// GEMM for CPUs, for small matrices and those with few rows: B is read where it lies, since packing it would cost more
// than multiplying by it. A work-group is one work-item, and takes a run of tasks.
#define B_SPACE __global
#include "register_tile.h"

#define BLOCK_VECTORS LESSER(768, KILN_LOCAL_MEMORY / (int)sizeof(Simd))

enum {
  tile_m = LARGEST_SIDE,
  tile_n = LARGEST_SIDE,
  grain_m = LANES,
  grain_n = COLUMNS,
  slice_cost = 2048,
  persistent = 1
};

// The rows of `c`, which are at most `vectors` vectors, times every column of B.
INLINE void multiply_rows(Call call, View a, View b, int depth, Result c, __local Simd* strips, int vectors) {
  const int pitch = BLOCK_VECTORS / vectors / LANES * LANES;
  int k = 0;
  do {
    const int block = min(pitch, depth - k);
    UNROLL
    for (int i = 0; i < vectors; ++i) {
      const int rows = i < vectors - 1 ? LANES : c.rest.rows - i * LANES;
      if (a.row_stride != 1 || (IS_COMPLEX && (a.flags & VIEW_CONJUGATE))) {
        const View strip = moved(a, i * LANES, k);
        pack_strips(strips + i * pitch, pitch, call.a, &strip, rows, block);
        continue;
      }
      const __global Element* first = call.a + a.offset + i * LANES + k * a.col_stride;
      _Pragma("unroll 2") for (int j = 0; j < block; ++j) strips[i * pitch + j] =
          load_lanes(first + j * a.col_stride, rows);
    }
    for (int col = 0; col < c.rest.cols; col += COLUMNS) {
      Columns columns = {call.b + strided_position(b, col, k), {0}, b.col_stride, b.flags & VIEW_CONJUGATE};
      const int count = c.rest.cols - col;
      UNROLL
      for (int j = 0; j < COLUMNS; ++j) columns.offsets[j] = j < count ? j * b.row_stride : 0;
      const Sums sums = multiply_strips(strips, pitch, columns, (int2)(0, block), vectors);
      UNROLL
      for (int j = 0; j < COLUMNS; ++j) {
        if (j >= count) break;
        UNROLL
        for (int i = 0; i < vectors; ++i)
          update_lanes(c, i * LANES, col + j, sums.at[j][i], i < vectors - 1 ? LANES : c.rest.rows - i * LANES);
      }
    }
    c.beta = from_real(1);
    k += block;
  } while (k < depth);
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void multiply(GEMM_ARGUMENTS) {
  __local Simd strips[BLOCK_VECTORS];
  const uint first = get_group_id(0) * product.tasks / get_num_groups(0);
  const uint end = (get_group_id(0) + 1) * product.tasks / get_num_groups(0);
  const bool alike = product.item_tiles == 1 && product.slices == 1 && !items;
  Task task;
  for (uint index = first; index < end; ++index) {
    if (alike && index > first) {
      task.a.offset += product.a.batch_stride, task.b.offset += product.b.batch_stride;
      task.c.view.offset += product.c.batch_stride;
    } else {
      task = task_at(GEMM_CALL, index, LANES);
    }
    for (int row = 0; row < task.c.rest.rows; row += ROWS) {
      const View a = moved(task.a, row, 0);
      Result c = result_from(task.c, row, 0);
      c.rest.rows = min(c.rest.rows, ROWS);
      if (c.rest.rows > 2 * LANES)
        multiply_rows(GEMM_CALL, a, task.b, task.depth, c, strips, REGISTER_ROWS);
      else if (c.rest.rows > LANES)
        multiply_rows(GEMM_CALL, a, task.b, task.depth, c, strips, LESSER(2, REGISTER_ROWS));
      else
        multiply_rows(GEMM_CALL, a, task.b, task.depth, c, strips, 1);
    }
  }
}
