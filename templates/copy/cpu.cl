// Copies a tile by columns, or through squares that are transposed in registers.
#include "task.h"

// A tile's sides are powers of two between these, with `tile_elements` as their product.
enum { tile_elements = 65536, shortest_side = 1, longest_side = tile_elements };

INLINE Task part_of(Task task, int row, int col, int rows, int cols) {
  task.from = moved(task.from, row, col);
  task.to = moved(task.to, row, col);
  task.size = (Extent){min(rows, task.size.rows - row), min(cols, task.size.cols - col)};
  return task;
}

INLINE Stored plain_results(Task task, Stored x) {
  if (is_exact(task)) return x;
  return to_stored(scaled_simd(task.alpha, conjugate_simd_if(task.from.flags & VIEW_CONJUGATE, to_simd(x))));
}

// Narrow elements pass as the low bits of lanes.
INLINE void transpose_square(Task task, const __global Element* from, __global Element* to) {
  Simd lines[LANES];
  UNROLL
  for (int i = 0; i < LANES; ++i) {
    prefetch_line(from + i * task.from.row_stride + 64 / sizeof(Element));
    prefetch_line(to + (i + LANES) * task.to.col_stride);
    const Stored line = load_whole(from + i * task.from.row_stride);
#if IS_NARROW
    lines[i] = JOIN(as_float, WIDTH)(JOIN(convert_uint, WIDTH)(line));
#else
    lines[i] = line;
#endif
  }
  transpose_simd(lines);
  for (int i = 0; i < LANES; ++i) {
#if IS_NARROW
    const Stored line = JOIN(convert_ushort, WIDTH)(JOIN(as_uint, WIDTH)(lines[i]));
#else
    const Stored line = lines[i];
#endif
    store_whole(to + i * task.to.col_stride, plain_results(task, line));
  }
}

INLINE void copy_part(Task task, Content content) {
  const __global Element* from = task.from_data + task.from.offset;
  __global Element* to = task.to_data + task.to.offset;
  const bool straight = task.from.row_stride == 1;
  const int whole_rows = content == MIXED ? 0 : task.size.rows / LANES * LANES;
  const int whole_cols = straight || content == ZEROS ? task.size.cols : task.size.cols / LANES * LANES;

  if (straight || content == ZEROS) {
    for (int col = 0; col < whole_cols; ++col) {
      for (int row = 0; row < whole_rows; row += LANES) {
        const __global Element* source = from + row + col * task.from.col_stride;
        store_whole(to + row + col * task.to.col_stride,
                    content == ZEROS ? (Stored)0 : plain_results(task, load_whole(source)));
      }
    }
  } else {
    for (int col = 0; col < whole_cols; col += LANES) {
      for (int row = 0; row < whole_rows; row += LANES)
        transpose_square(task, from + row * task.from.row_stride + col, to + row + col * task.to.col_stride);
    }
  }

  for (int col = 0; col < task.size.cols; ++col) {
    for (int row = col < whole_cols ? whole_rows : 0; row < task.size.rows; ++row) {
      Element x = 0;
      if (content == MIXED) x = mixed_result(task, row, col);
      if (content == PLAIN) x = plain_result(task, task.from_data[strided_position(task.from, row, col)]);
      to[row + col * task.to.col_stride] = x;
    }
  }
}

// A tile on the diagonal is cut into squares, most of which are not.
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void copy(COPY_ARGUMENTS) {
  const Task tile = group_task(COPY_CALL);
  Task resolved = tile;
  const int side = resolve(&resolved) == MIXED ? max(LANES, 8) : longest_side;
  for (int col = 0; col < tile.size.cols; col += side) {
    for (int row = 0; row < tile.size.rows; row += side) {
      Task part = part_of(tile, row, col, side, side);
      const Content content = resolve(&part);
      copy_part(part, content);
    }
  }
}
