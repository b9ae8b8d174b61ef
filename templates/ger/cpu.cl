// A core updates one column after another, with the vectors that run along them in its first-level cache.
#define PANEL 1
#include "masked.h"
#include "task.h"

enum { group_items = 1, lanes = LANES, longest_span = 32768 / sizeof(Number) };

// What a column gains: x times its factor, and with a rank of two, y times its own.
typedef struct {
  int rank;
  const Number *x, *y;
  Number x_factor, y_factor;
} Terms;

INLINE Simd updated(Simd old, Terms terms, int i) {
  const Simd sum = times_plus_simd(*(const UnalignedSimd*)(terms.x + i), broadcast(terms.x_factor), old);
  return terms.rank == 1 ? sum : times_plus_simd(*(const UnalignedSimd*)(terms.y + i), broadcast(terms.y_factor), sum);
}

// The first and last Simd of a column overlap the aligned ones between, and are computed before those are stored.
// The next column lies `next` further on.
INLINE void update_column(__global Element* column, int length, Index next, Terms terms) {
  const int last = length - LANES;
  if (last < 0) {
    const Integers mask = first_lanes(length);
    prefetch_line(column + 16 * next);
    return store_masked(column, mask, to_stored(updated(to_simd(load_masked(column, mask)), terms, 0)));
  }
  const Simd head = updated(load_simd(column), terms, 0), tail = updated(load_simd(column + last), terms, last);
  const int aligned = LANES - (size_t)column / sizeof(Element) % LANES;
  _Pragma("unroll 2") for (int i = aligned; i < last; i += LANES) {
    prefetch_line(column + next + i);
    store_simd(column + i, updated(load_simd(column + i), terms, i));
  }
  store_simd(column, head);
  store_simd(column + last, tail);
}

// Every `skip`-th column. The vectors of `staged` start at the first of the rows.
INLINE void update_columns(GER_ARGUMENTS, Range rows, Range cols, int skip, Terms staged) {
  const View view = problem.a;
  NO_UNROLL
  for (Index col = cols.begin; col < cols.end; col += skip) {
    const Range own = overlap(rows, touched_rows(view, (Range){col, col + 1}));
    const Panel panel = panel_at(view, rows, col, col + 1);
    const Terms terms = {
        staged.rank, staged.x + (own.begin - rows.begin), staged.y + (own.begin - rows.begin),
        column_factor(problem.alpha.value, input(y, problem.y), col, problem.conjugate_cols),
        staged.rank == 1 ? 0 : column_factor(problem.beta.value, input(x, problem.x), col, problem.conjugate_cols)};
    update_column(a + panel.start + own.begin, own.end - own.begin, panel.stride, terms);
#if IS_COMPLEX
    if ((view.flags & VIEW_HERMITIAN) && rows.begin <= col && col < rows.end) a[panel.start + col].y = 0;
#endif
  }
}

APART void update_part(GER_ARGUMENTS, Index part) {
  const Range own_cols = piece_of((Range){0, problem.cols}, part / problem.chunks, problem.block);
  const Range own_rows = row_chunk(problem.a, problem.rows, own_cols, part % problem.chunks, problem.span);
  Lanes xs[longest_span / LANES + 1], ys[longest_span / LANES + 1];
  for (Index first = own_rows.begin; first < own_rows.end; first += longest_span) {
    const Range rows = {first, min(first + longest_span, own_rows.end)};
    const Range cols = overlap(own_cols, touched_cols(problem.a, rows));
    stage(xs, input(x, problem.x), rows, problem.conjugate_rows);
    if (problem.rank == 2) {
      stage(ys, input(y, problem.y), rows, problem.conjugate_rows);
      update_columns(problem, a, x, y, rows, cols, 1, (Terms){2, (Number*)xs, (Number*)ys});
      continue;
    }
    // A masked load waits for a store to the same Simd, so short columns are not taken in turn.
    const int skip = problem.rows < LANES ? 8 : 1, run = 256;
    for (Index col = cols.begin; col < cols.end; col += run) {
      for (int i = 0; i < skip; ++i)
        update_columns(problem, a, x, y, rows, (Range){col + i, min(col + run, cols.end)}, skip,
                       (Terms){1, (Number*)xs, (Number*)xs});
    }
  }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void update(GER_ARGUMENTS) {
  update_part(problem, a, x, y, folded_group());
}
