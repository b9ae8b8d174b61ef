// The last resort of a 16-bit solve, which may store nothing but its unknowns: with no workspace, a work-item solves a
// whole column of alpha B. A has any order and any storage.
#ifndef KILN_SUBSTITUTION_H
#define KILN_SUBSTITUTION_H

#include "view.h"

#if IS_NARROW
__kernel void solve_columns(View a, View b, Index m, Index n, Number alpha, const __global Element* a_data,
                            __global Element* b_data) {
  const Index item = get_global_id(0) / n, col = get_global_id(0) % n;
  const bool lower = a.lowest == 0;
  a_data += item * a.batch_stride;  // not the view's offset: PoCL's work-items share one copy of a struct argument
  __global Element* x = b_data + item * b.batch_stride + strided_position(b, 0, col);
  for (Index step = 0; step < m; ++step) {
    const Index row = lower ? step : m - 1 - step;
    const Index begin = lower ? max(row - a.highest, (Index)0) : row + 1,
                end = lower ? row : min(row - a.lowest + 1, m);
    Number rest = alpha * to_number(x[row * b.row_stride]);
    for (Index k = begin; k < end; ++k)
      rest = times_plus(-to_number(a_data[position(a, row, k)]), to_number(x[k * b.row_stride]), rest);
    x[row * b.row_stride] = to_element(quotient(rest, element(a_data, a, row, row)));
  }
}
#endif

#endif
