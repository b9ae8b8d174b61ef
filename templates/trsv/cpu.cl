// One core solves a triangle whose unknowns fit its first-level cache, a panel at a time. In the form `col`, a solved
// panel is removed from the rows after it; in the form `row`, a panel first gathers the unknowns before it.
#include "divide.h"
#include "panel_sweep.h"

enum { block_order = STRETCH, block_elements = 1 << 19 };

INLINE Number divided(Number b, Number d) {
  if (!IS_COMPLEX) return quotient(b, d);
  const Number quick = quick_quotient(b, d, safe_reciprocal(d));
  return is_finite(quick) ? quick : quotient(b, d);
}

// Solves the panel's own triangle. `x` holds its right-hand sides, and then its unknowns.
INLINE void substitute(Source a, Panel panel, Index first, bool forward, bool unit, Number* x) {
  const int order = min(panel.cols, PANEL), reach = nearby(a.view.highest - a.view.lowest) + 1;
  Number known[PANEL];
  UNROLL
  for (int k = 0; k < PANEL; ++k) {
    if (k >= order) break;
    const int i = forward ? k : order - 1 - k;
    Number rest = x[i];
    UNROLL
    for (int earlier = 0; earlier < k; ++earlier) {
      const int j = forward ? earlier : order - 1 - earlier;
      const Index at = first + (FORM_COL ? column_start(panel, j) + i : column_start(panel, i) + j);
      if (k - earlier <= reach) rest = times_plus(-to_number(a.data[at]), known[earlier], rest);
    }
    x[i] = known[k] = as_stored(unit ? rest : divided(rest, to_number(a.data[column_start(panel, i) + first + i])));
  }
}

// A conjugated system is solved as the plain one for the conjugate of x.
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void solve(const __global Element* a, View view, Index order,
                                                                   __global Element* x, Run run) {
  const bool forward = view.lowest == 0, unit = view.flags & VIEW_UNIT, conjugated = view.flags & VIEW_CONJUGATE;
  Source matrix = source(a, FORM_COL ? view : transposed(view), order, order);
  matrix.view = without_diagonal(matrix.view);
  Lanes vector[STRETCH / LANES];
  Number* numbers = (Number*)vector;
  stage(vector, input(x, run), (Range){0, order}, conjugated);

  const int panels = divide_up(order, PANEL);
  for (int step = 0; step < panels; ++step) {
    const Range own = piece_of((Range){0, order}, forward ? step : panels - 1 - step, PANEL);
    const Range others = forward == FORM_COL ? (Range){own.end, order} : (Range){0, own.begin};
    Number products[PANEL];
    if (FORM_ROW) {
      sweep_panel(matrix, others, own.begin, order, (Sweep){0, 0, 0, vector, products});
      UNROLL
      for (int i = 0; i < PANEL; ++i) numbers[own.begin + i] -= products[i];
    }
    substitute(matrix, panel_at(matrix.view, own, own.begin, order), own.begin, forward, unit, numbers + own.begin);
    if (FORM_COL) {
      UNROLL
      for (int i = 0; i < PANEL; ++i) products[i] = -numbers[own.begin + i];
      sweep_panel(matrix, others, own.begin, order, (Sweep){0, products, vector, 0, 0});
    }
  }
  for (Index i = 0; i < order; ++i) x[run.offset + i * run.stride] = to_element(conjugate_if(conjugated, numbers[i]));
}
