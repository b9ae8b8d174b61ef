// What a work-item of a GPU pattern does between its last product and writing its results.
#ifndef KILN_GEMM_FINISH_H
#define KILN_GEMM_FINISH_H

#include "doubt.h"
#include "slices.h"

// What a work-item keeps of its task while it multiplies: just enough for a general result, since registers are few
// and finding a task again takes as long as writing a small tile.
typedef struct {
  uint index;
  int step;
  Index offset;
  Extent size;
} Pending;

INLINE Pending pending_task(Task task, uint index, int step) {
  const Extent size = {forgotten(task.c.rest.rows), forgotten(task.c.rest.cols)};
  return (Pending){index, step, forgotten_index(task.c.view.offset), size};
}

INLINE bool has_general_results(Call call) { return !call.p.structured && !call.items; }

INLINE bool is_sliced(Call call, Pending pending) { return forgotten(pending.index) >= call.p.whole_tiles; }

INLINE Result pending_result(Call call, Pending pending) {
  return general_result(call, is_sliced(call, pending) && !call.counters, pending.offset, pending.size);
}

// Computes a work-item's sums again if they are in doubt, and returns the tile's result. Fast loops fill a triangle
// with zeros, and zero times Inf is NaN, so sums that are not finite are then in doubt too.
INLINE Result resolve_doubt(Call call, Pending pending, bool doubt, Number* sums, int2 first, Spread rows,
                            Spread cols) {
  if (!RARELY(doubt || !has_general_results(call))) return pending_result(call, pending);
  const Task task = task_at(call, forgotten(pending.index), pending.step);
  if (doubt ||
      (!SPLITS_FLOATS && TAKES_TRIANGLES && call.p.triangular_input && !all_finite(sums, rows.count * cols.count)))
    compute_again(call, task, sums, first.x, first.y, rows, cols);
  return task.c;
}

// Brings a work-item's sums to their final values. Returns false if another work-item is to write them.
INLINE bool settle_sums(Call call, Pending pending, bool doubt, Number* sums, int2 first, Spread rows, Spread cols,
                        Result* c) {
  *c = resolve_doubt(call, pending, doubt, sums, first, rows, cols);
#if ADDS_SLICES
  if (call.counters && is_sliced(call, pending)) return add_slices(call, pending.index, sums, rows.count * cols.count);
#endif
  return true;
}

// The work-item's first sum lies at `first` of the tile.
INLINE void finish_task(Call call, Pending pending, bool doubt, Number* sums, int2 first, Spread rows, Spread cols) {
  Result c;
  if (settle_sums(call, pending, doubt, sums, first, rows, cols, &c))
    update_result(result_from(c, first.x, first.y), sums, rows, cols);
}

#endif
