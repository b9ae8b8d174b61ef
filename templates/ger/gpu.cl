// A team of 2^row_shift work-items takes a panel, and each of them updates one patch.
#define PANEL COLUMNS
#include "task.h"

enum { group_items = GROUP, lanes = LANES, panel_cols = PANEL };

typedef struct {
  Input along_rows, along_cols;
  Number scale;
} Term;

INLINE void add_term(Term term, Panel panel, Index row, Index first_col, int gap, int2 conjugated, Simd* patch) {
  const Simd x = conjugate_simd_if(conjugated.x, input_lanes(term.along_rows, row, gap, panel.rows));
  UNROLL
  for (int col = 0; col < PANEL; ++col) {
    const Number factor =
        column_factor(term.scale, term.along_cols, first_col + min(col, panel.cols - 1), conjugated.y);
    patch[col] = times_plus_simd(x, broadcast(factor), patch[col]);
  }
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void update(GER_ARGUMENTS) {
  const int team = get_local_id(0) >> problem.row_shift, item = get_local_id(0) - (team << problem.row_shift);
  const Index first_col = (uint)get_group_id(0) / problem.chunks * problem.block + team * PANEL;
  const Range used = row_chunk(problem.a, problem.rows, (Range){first_col, first_col + PANEL},
                               (uint)get_group_id(0) % problem.chunks, problem.span);
  const bool adjacent = columns_move_whole(a, problem.a);
  const int gap = adjacent ? 1 : 1 << problem.row_shift;
  const Index row = used.begin + (adjacent ? item * LANES : item);
  if (first_col >= problem.cols || row >= used.end) return;

  const Panel panel = panel_at(problem.a, used, first_col, problem.cols);
  const bool whole = adjacent && is_whole(panel, row, 1);
  Simd patch[PANEL];
  if (whole) {
    UNROLL
    for (int col = 0; col < PANEL; ++col) patch[col] = to_simd(load_whole(a + column_start(panel, col) + row));
  } else {
    UNROLL
    for (int col = 0; col < PANEL; ++col)
      patch[col] = to_simd(load_spread(a + column_start(panel, col) + row, 1, gap, column_span(panel, col, row)));
  }

  const int2 conjugated = (int2)(problem.conjugate_rows, problem.conjugate_cols);
  add_term((Term){input(x, problem.x), input(y, problem.y), problem.alpha.value}, panel, row, first_col, gap,
           conjugated, patch);
  if (problem.rank == 2)
    add_term((Term){input(y, problem.y), input(x, problem.x), problem.beta.value}, panel, row, first_col, gap,
             conjugated, patch);

  UNROLL
  for (int col = 0; col < PANEL; ++col) {
    if (IS_COMPLEX && (problem.a.flags & VIEW_HERMITIAN)) {
      const Integers on_diagonal = lane_distances(gap) == nearby(first_col + col - row);
      patch[col].odd = on_diagonal.odd ? 0 : patch[col].odd;
    }
    __global Element* first = a + column_start(panel, col) + row;
    if (whole)
      store_whole(first, to_stored(patch[col]));
    else
      store_spread(first, 1, gap, column_span(panel, col, row), to_stored(patch[col]));
  }
}
