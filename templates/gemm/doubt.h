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

#endif
