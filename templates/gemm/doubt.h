// Computes a work-item's sums again, straight from global memory, where a fast loop's result cannot be trusted.
#ifndef KILN_DOUBT_H
#define KILN_DOUBT_H

#include "lines.h"

#define LONGEST_SPREAD 64

// Only patterns that split floats ever doubt a product of general operands.
#ifndef SPLITS_FLOATS
#define SPLITS_FLOATS 0
#endif

#ifndef TAKES_TRIANGLES
#define TAKES_TRIANGLES 1
#endif

INLINE bool all_finite(const Number* sums, int count) {
  Number poison = from_real(0);
  UNROLL
  for (int i = 0; i < count; ++i) poison = fma(sums[i], (Number)0, poison);
  return is_zero(poison);
}

// With `triangular`, no structural zero is multiplied.
INLINE void add_plainly(Number* sums, Panel a, Panel b, int3 at, Spread rows, Spread cols, bool triangular) {
  Line down = panel_line(a, at.x, at.z, false), across = panel_line(b, at.y, at.z, false);
  if (!triangular) {
    down.read = (int2)(0, a.rows - at.x), across.read = (int2)(0, b.rows - at.y);
    down.unit = across.unit = -1;
  }
  Element x[LONGEST_SPREAD], y[LONGEST_SPREAD];
  read_line(x, down, rows, false);
  read_line(y, across, cols, false);
  UNROLL
  for (int j = 0; j < cols.count; ++j) {
    if (triangular && !is_present(across, spread_at(cols, j))) continue;
    const Number factor = conjugate_if(b.conjugate, to_number(y[j]));
    UNROLL
    for (int i = 0; i < rows.count; ++i) {
      Number* sum = sums + j * rows.count + i;
      const Number next = times_plus(conjugate_if(a.conjugate, to_number(x[i])), factor, *sum);
      *sum = !triangular || is_present(down, spread_at(rows, i)) ? next : *sum;
    }
  }
}

// The work-item's first sum lies at (row, col) of the tile.
INLINE void compute_again(Call call, Task task, Number* sums, int row, int col, Spread rows, Spread cols) {
  const Panel a = a_panel(call, task), b = b_panel(call, task);
  clear_sums(sums, rows, cols);
  if (SPLITS_FLOATS && !call.p.triangular_input) {
    _Pragma("unroll 4") for (int k = 0; k < task.depth; ++k)
        add_plainly(sums, a, b, (int3)(row, col, k), rows, cols, false);
  } else {
    _Pragma("unroll 1") for (int k = 0; k < task.depth; ++k)
        add_plainly(sums, a, b, (int3)(row, col, k), rows, cols, true);
  }
}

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

INLINE Result pending_result(Call call, Pending pending) {
  return general_result(call, forgotten(pending.index) >= call.p.whole_tiles, pending.offset, pending.size);
}

// Computes a work-item's sums again if they are in doubt, and returns the tile's result. Fast loops fill a triangle
// with zeros, and zero times Inf is NaN, so sums that are not finite are then in doubt too.
INLINE Result settle_sums(Call call, Pending pending, bool doubt, Number* sums, int2 first, Spread rows, Spread cols) {
  if (!RARELY(doubt || !has_general_results(call))) return pending_result(call, pending);
  const Task task = task_at(call, forgotten(pending.index), pending.step);
  if (doubt ||
      (!SPLITS_FLOATS && TAKES_TRIANGLES && call.p.triangular_input && !all_finite(sums, rows.count * cols.count)))
    compute_again(call, task, sums, first.x, first.y, rows, cols);
  return task.c;
}

// The work-item's first sum lies at `first` of the tile.
INLINE void finish_task(Call call, Pending pending, bool doubt, Number* sums, int2 first, Spread rows, Spread cols) {
  const Result c = settle_sums(call, pending, doubt, sums, first, rows, cols);
  update_result(result_from(c, first.x, first.y), sums, rows, cols);
}

#endif
