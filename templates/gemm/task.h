// What one work-group of any gemm pattern is to compute.
#ifndef KILN_TASK_H
#define KILN_TASK_H

#include "product.h"
#include "tile_result.h"

// `items` is null for a strided batch, and `workspace` when the Product names no place in it. `counters` is null unless
// the pattern is to add up its own slices.
#define GEMM_ARGUMENTS                                                                               \
  Product product, Number alpha, Number beta, const __global Element *restrict a_data,               \
      const __global Element *restrict b_data, __global Element *c_data, __global Number *workspace, \
      const __global Item *items, __global uint *counters
#define GEMM_CALL ((Call){product, alpha, beta, a_data, b_data, c_data, workspace, items, counters})

typedef struct {
  Product p;
  Number alpha, beta;
  const __global Element *a, *b;
  __global Element* c;
  __global Number* workspace;
  const __global Item* items;
  __global uint* counters;
} Call;

// c = alpha a b' + beta c over `depth` columns of a and b, whose views start at the task's first row and column.
typedef struct {
  View a, b;
  int depth;
  Result c;
  Corner corner;
  int k;  // where the views start
} Task;

// The columns [x, y) in which the first `rows` rows of a view are not all zero.
INLINE int2 nonzero_columns(View view, int rows, int cols) {
  if (view.flags & VIEW_MIRRORED) return (int2)(0, cols);
  return (int2)(max((Index)0, -view.highest), min((Index)cols, rows - view.lowest));
}

INLINE bool has_structural_zeros(View view) {
  return !(view.flags & VIEW_MIRRORED) && (view.lowest > -LARGEST_SIDE || view.highest < LARGEST_SIDE);
}

INLINE View item_view(View view, Index shift, uint row, uint col) {
  view.offset += shift;
  view.row_bend = view.col_bend = 0;  // never packed here, and this tells the compiler
  return moved(view, row, col);
}

// A whole tile, over all of k.
INLINE Task tile_task(Call call, uint tile) {
  const Product p = call.p;
  const Corner at = tile_corner(p, tile);
  Index a = at.item * p.a.batch_stride, b = at.item * p.b.batch_stride, c = at.item * p.c.batch_stride;
  if (RARELY(call.items)) {
    const __global Item* item = call.items + at.item;
    a = item->a, b = item->b, c = item->c;
    call.alpha = *(const __global Number*)item->alpha;
    call.beta = *(const __global Number*)item->beta;
  }
  const Extent size = {min(p.tile_m, p.m - at.row), min(p.tile_n, p.n - at.col)};
  const Result result = {call.c, item_view(p.c, c, at.row, at.col), size, call.alpha, call.beta};
  const int depth = is_zero(call.alpha) ? 0 : p.k;
  return (Task){item_view(p.a, a, at.row, 0), item_view(p.b, b, at.col, 0), depth, result, at, 0};
}

// The result of a strided batch's task if C is general, or of any slice that is left for gemm_gather.
INLINE Result general_result(Call call, bool partial, Index offset, Extent size) {
  const Index col_stride = partial ? call.p.tile_m : call.p.c.col_stride;
  const View view = {offset,     1,         col_stride, 0,
                     -UNBOUNDED, UNBOUNDED, 0,          partial ? VIEW_WIDE : call.p.c.flags & VIEW_WIDE};
  if (partial) return (Result){(__global Element*)call.workspace, view, size, from_real(1), from_real(0)};
  return (Result){call.c, view, size, call.alpha, call.beta};
}

// The columns [x, y) that add anything to a tile.
INLINE int2 useful_columns(Task task) {
  const int2 in_a = nonzero_columns(task.a, task.c.rest.rows, task.depth);
  const int2 in_b = nonzero_columns(task.b, task.c.rest.cols, task.depth);
  return (int2)(max(in_a.x, in_b.x), stores_nothing(task.c.rest, task.c.view) ? 0 : min(in_a.y, in_b.y));
}

// The task's columns leave out what is zero in a triangular operand, and start at a multiple of `step`.
INLINE Task task_at(Call call, uint index, int step) {
  const Product p = call.p;
  const bool sliced = index >= p.whole_tiles;
  const uint partial = index - p.whole_tiles, sliced_tile = sliced ? divided(partial, p.by_slices) : 0;
  Task task = tile_task(call, sliced ? p.whole_tiles + sliced_tile : index);
  int begin = 0, end = task.depth;
  if (RARELY(p.structured)) {
    const int2 useful = useful_columns(task);
    begin = useful.x / step * step, end = useful.y;
  }
  if (sliced) {
    const uint steps = (max(end - begin, 0) + step - 1u) / step;
    const uint length = divided(steps + p.slices - 1, p.by_slices) * step;
    begin += (partial - sliced_tile * p.slices) * length;
    end = min(end, begin + (int)length);
    if (!call.counters)
      task.c = general_result(call, true, p.partials + (Index)partial * p.tile_m * p.tile_n, task.c.rest);
  }
  task.a = moved(task.a, 0, (uint)begin);
  task.b = moved(task.b, 0, (uint)begin);
  task.depth = max(end - begin, 0);
  task.k = begin;
  return task;
}

// One element's sum over the columns [x, y), for any structure, multiplying no structural zero.
INLINE Number careful_sum(Call call, Task task, int row, int col, int2 columns) {
  Number sum = from_real(0);
  for (int k = columns.x; k < columns.y; ++k)
    if (!is_structural_zero(task.a, row, k) && !is_structural_zero(task.b, col, k))
      sum = times_plus(element(call.a, task.a, row, k), element(call.b, task.b, col, k), sum);
  return sum;
}

#endif
