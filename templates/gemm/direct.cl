// GEMM for CPUs, for all but large matrices. A few rows of A are packed to stay in the first-level cache, and B is read
// where it lies. A work-group is one work-item, and takes a run of tasks.
#define B_SPACE __global
#define B_AHEAD (128 / NUMBER_BYTES)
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

_Static_assert(COLUMNS % 2 == 0, "the last columns take half a register tile");

// Some rows of C, and a block of k.
typedef struct {
  __local Simd* strips;
  const __global Element* a;
  const __global Number* b;
  Index a_stride, b_stride, k_stride;
  Index ahead;  // from these rows of A to those that come next
  int depth;
  bool conjugate_a, conjugate_b;
  Tile c;
} Stripe;

INLINE int pitch_for(int vectors) { return BLOCK_VECTORS / vectors / LANES * LANES; }

// As pack_strips, which takes longer to start, for a general A with contiguous rows.
APART void pack_rows(__local Simd* to, int pitch, const __global Element* first, Index stride, int flags, int rows,
                     int depth) {
  for (int row = 0; row < rows; row += LANES, to += pitch) {
    for (int k = 0; k < depth; k += LANES) {
      const Extent size = {rows - row, depth - k};
      const View square = {row * stride + k, stride, 1, 0, -UNBOUNDED, UNBOUNDED, 0, flags};
      if (size.rows >= LANES && size.cols >= LANES)
        pack_square(to + k, first, square, size, true);
      else
        pack_square(to + k, first, square, size, false);
    }
  }
}

// For an A with contiguous columns: the first tile reads it where it lies, and leaves it packed for the others.
INLINE Sums multiply_and_pack(Stripe stripe, Columns b, Extent shape) {
  const int last = shape.rows - 1;
  const Integers mask = first_lanes(stripe.c.size.rows - last * LANES);
  RealSums sums = {0};
  NO_UNROLL
  for (long k = 0; k < stripe.depth; ++k, stripe.a += stripe.a_stride) {
    Simd column[REGISTER_ROWS];
    UNROLL
    for (int i = 0; i <= last; ++i) {
      prefetch_line(stripe.a + stripe.ahead + i * LANES);
      const Simd x = i < last ? load_whole(stripe.a + i * LANES) : load_masked(stripe.a + i * LANES, mask);
      stripe.strips[i * pitch_for(shape.rows) + k] = column[i] = conjugate_simd_if(stripe.conjugate_a, x);
    }
    add_products(&sums, column, b, k, shape);
  }
  return join_parts(sums, b.conjugate);
}

// Columns past the last repeat the first, and are not stored.
INLINE void multiply_tile(Stripe stripe, bool packed, Extent shape) {
  Columns b = {stripe.b, {0}, stripe.k_stride, stripe.conjugate_b};
  UNROLL
  for (int j = 0; j < COLUMNS; ++j) b.offsets[j] = j < stripe.c.size.cols ? j * stripe.b_stride : 0;
  const Sums sums = packed ? multiply_strips(stripe.strips, pitch_for(shape.rows), b, (int2)(0, stripe.depth), shape)
                           : multiply_and_pack(stripe, b, shape);
  update_tile(stripe.c, sums, shape);
}

INLINE void multiply_stripe(Stripe stripe, bool packed, int vectors) {
  for (; stripe.c.size.cols > COLUMNS / 2; stripe.c.size.cols -= COLUMNS, packed = true) {
    multiply_tile(stripe, packed, (Extent){vectors, COLUMNS});
    stripe.b += COLUMNS * stripe.b_stride;
    stripe.c.first += COLUMNS * stripe.c.stride;
  }
  if (stripe.c.size.cols > 0) multiply_tile(stripe, packed, (Extent){vectors, COLUMNS / 2});
}

// `rows` rows from `row` on, which fill `vectors` vectors, in `items` neighbouring items of the batch.
INLINE void multiply_rows(Call call, Task task, int row, int rows, int items, __local Simd* strips, int vectors) {
  const View a = task.a, b = task.b, c = task.c.view;
  const bool by_rows = a.row_stride != 1;
  Stripe stripe = {.strips = strips,
                   .a_stride = a.col_stride,
                   .b_stride = b.row_stride,
                   .k_stride = b.col_stride,
                   .ahead = items > 1 || rows == task.c.rest.rows ? a.batch_stride : rows,
                   .conjugate_a = a.flags & VIEW_CONJUGATE,
                   .conjugate_b = b.flags & VIEW_CONJUGATE,
                   .c = {0, c.col_stride, {rows, task.c.rest.cols}, task.c.alpha, task.c.beta}};
  int k = 0;
  do {
    stripe.depth = min(pitch_for(vectors), task.depth - k);
    for (int item = 0; item < items; ++item) {
      stripe.a = call.a + item * a.batch_stride + strided_position(a, row, k);
      stripe.b = call.b + item * b.batch_stride + strided_position(b, 0, k);
      stripe.c.first = task.c.data + item * c.batch_stride + c.offset + row;
      if (by_rows) pack_rows(strips, pitch_for(vectors), stripe.a, a.row_stride, a.flags, rows, stripe.depth);
      multiply_stripe(stripe, by_rows, vectors);
    }
    stripe.c.beta = from_real(1);
    k += stripe.depth;
  } while (k < task.depth);
}

INLINE void multiply_stretch(Call call, Task task, int items, __local Simd* strips) {
  for (int row = 0, rows; row < task.c.rest.rows; row += rows) {
    rows = tile_rows(task.c.rest.rows - row);
    if (rows > 2 * LANES)
      multiply_rows(call, task, row, rows, items, strips, REGISTER_ROWS);
    else if (rows > LANES)
      multiply_rows(call, task, row, rows, items, strips, 2);
    else
      multiply_rows(call, task, row, rows, items, strips, 1);
  }
}

APART void multiply_tasks(Call call, uint first, uint end, __local Simd* strips) {
  // Items that differ only in their places are taken together, as many as stay in the first-level cache.
  const bool alike = call.p.item_tiles == 1 && call.p.slices == 1 && !call.items;
  const Index item_vectors = divide_up(((Index)call.p.m + call.p.n) * (call.p.k + call.p.n), LANES);
  const uint together = alike ? divide_up(BLOCK_VECTORS, item_vectors) : 1;
  for (uint index = first; index < end; index += together) {
    Task task = task_at(call, index, LANES);
    // All rows take a stretch of k before the next, so that B comes from memory only once.
    int left = task.depth;
    do {
      task.depth = min(left, BLOCK_VECTORS);
      multiply_stretch(call, task, min(together, end - index), strips);
      task.a.offset += task.depth * task.a.col_stride, task.b.offset += task.depth * task.b.col_stride;
      task.c.beta = from_real(1);
    } while ((left -= task.depth) > 0);
  }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void multiply(GEMM_ARGUMENTS) {
  __local Simd strips[BLOCK_VECTORS];
  const ulong group = get_group_id(0), groups = get_num_groups(0);
  multiply_tasks(GEMM_CALL, group * product.tasks / groups, (group + 1) * product.tasks / groups, strips);
}
