// One core solves a triangle whose unknowns fit its first-level cache, a panel at a time. In the form `col`, a solved
// panel is removed from the rows after it; in the form `row`, a panel first gathers the unknowns before it.
#include "divide.h"
#include "panel_sweep.h"

// Sums must not be stored in 16 bits, so those dtypes take any order, a stretch after another.
// Any triangle is solved right. A larger and wider one is faster in halves, with all cores on the product between.
enum { block_order = 768, widest_band = block_order, any_order = IS_NARROW };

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
    if (k >= order) continue;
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

// `vector` holds the right-hand sides of the stretch, and then its unknowns.
INLINE void solve_stretch(Source a, Range stretch, Lanes* vector, bool forward, bool unit) {
  const int panels = divide_up(stretch.end - stretch.begin, PANEL);
  for (int step = 0; step < panels; ++step) {
    const Range own = piece_of(stretch, forward ? step : panels - 1 - step, PANEL);
    const Range others = forward == FORM_COL ? (Range){own.end, stretch.end} : (Range){stretch.begin, own.begin};
    Number* numbers = (Number*)vector + (own.begin - stretch.begin);
    Number products[PANEL];
    if (FORM_ROW) {
      sweep_panel(a, others, own.begin, stretch.end, (Sweep){stretch.begin, 0, 0, vector, products});
      UNROLL
      for (int i = 0; i < PANEL; ++i) numbers[i] -= products[i];
    }
    substitute(a, panel_at(a.view, own, own.begin, stretch.end), own.begin, forward, unit, numbers);
    if (FORM_COL) {
      UNROLL
      for (int i = 0; i < PANEL; ++i) products[i] = -numbers[i];
      sweep_panel(a, others, own.begin, stretch.end, (Sweep){stretch.begin, products, vector, 0, 0});
    }
  }
}

// Removes the stored unknowns of the stretch `solved` from the right-hand sides of another.
INLINE void remove_stretch(Source a, Input x, bool conjugated, Range solved, Range stretch, Lanes* vector) {
  Lanes unknowns[STRETCH / LANES];
  stage(unknowns, x, solved, conjugated);
  const Range cols = FORM_COL ? solved : stretch,
              touched = overlap(cols, touched_cols(a.view, FORM_COL ? stretch : solved));
  for (Index col = touched.begin / PANEL * PANEL; col < touched.end; col += PANEL) {
    Number* numbers = (Number*)(FORM_COL ? unknowns : vector) + (col - cols.begin);
    Number products[PANEL];
    if (FORM_COL) {
      UNROLL
      for (int i = 0; i < PANEL; ++i) products[i] = -numbers[i];
      sweep_panel(a, stretch, col, cols.end, (Sweep){stretch.begin, products, vector, 0, 0});
    } else {
      sweep_panel(a, solved, col, cols.end, (Sweep){solved.begin, 0, 0, unknowns, products});
      UNROLL
      for (int i = 0; i < PANEL; ++i) numbers[i] -= products[i];
    }
  }
}

// A conjugated system is solved as the plain one for the conjugate of x.
APART void solve_stretches(const __global Element* a, View view, Index order, __global Element* x, Run run) {
  const bool forward = view.lowest == 0, unit = view.flags & VIEW_UNIT, conjugated = view.flags & VIEW_CONJUGATE;
  const Source matrix = {a, without_diagonal(FORM_COL ? view : transposed(view)), forward ? 1 : -1};
  const Range all = {0, order};
  const Index count = divide_up(order, STRETCH), reach = divide_up(view.highest - view.lowest, STRETCH);
  for (Index step = 0; step < count; ++step) {
    const Index own = forward ? step : count - 1 - step;
    const Range stretch = piece_of(all, own, STRETCH);
    Lanes vector[STRETCH / LANES];
    stage(vector, input(x, run), stretch, conjugated);
    for (Index back = min(step, reach); back > 0; --back)
      remove_stretch(matrix, input(x, run), conjugated, piece_of(all, forward ? own - back : own + back, STRETCH),
                     stretch, vector);
    solve_stretch(matrix, stretch, vector, forward, unit);
    for (Index i = stretch.begin; i < stretch.end; ++i)
      x[run.offset + i * run.stride] = to_element(conjugate_if(conjugated, ((Number*)vector)[i - stretch.begin]));
  }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void solve(const __global Element* a, View view, Index order,
                                                                   __global Element* x, Run run) {
  solve_stretches(a, view, order, x, run);
}
