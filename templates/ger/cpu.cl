// A core updates one column after another, with the vectors that run along them in its first-level cache.
#define PANEL 1
#include "task.h"

enum { group_items = 1, lanes = LANES, longest_span = 32768 / sizeof(Number) };

// What a column gains: x times its factor, and with a rank of two, y times its own.
typedef struct {
  int rank;
  const Number *x, *y;
  Number x_factor, y_factor;
} Terms;

INLINE Simd updated(const __global Element* column, Terms terms, int i) {
  const Simd sum =
      times_plus_simd(*(const UnalignedSimd*)(terms.x + i), broadcast(terms.x_factor), load_simd(column + i));
  return terms.rank == 1 ? sum : times_plus_simd(*(const UnalignedSimd*)(terms.y + i), broadcast(terms.y_factor), sum);
}

// The first and last Simd of a column overlap the aligned ones between, and are computed before those are stored.
// The next column lies `next` further on.
INLINE void update_column(__global Element* column, int length, Index next, Terms terms) {
  const int last = length - LANES;
  if (last >= 0) {
    const Simd head = updated(column, terms, 0), tail = updated(column, terms, last);
    const int aligned = LANES - (size_t)column / sizeof(Element) % LANES;
    _Pragma("unroll 2") for (int i = aligned; i < last; i += LANES) {
      prefetch_line(column + next + i);
      store_simd(column + i, updated(column, terms, i));
    }
    store_simd(column, head);
    return store_simd(column + last, tail);
  }
  NO_UNROLL
  for (int i = 0; i < length; ++i) {
    const Number sum = times_plus(terms.x[i], terms.x_factor, to_number(column[i]));
    column[i] = to_element(terms.rank == 1 ? sum : times_plus(terms.y[i], terms.y_factor, sum));
  }
}

APART void update_part(GER_ARGUMENTS, Index part) {
  const Range own_cols = piece_of((Range){0, problem.cols}, part / problem.chunks, problem.block);
  const Range own_rows = row_chunk(problem.a, problem.rows, own_cols, part % problem.chunks, problem.span);
  Lanes xs[longest_span / LANES], ys[longest_span / LANES];
  for (Index first = own_rows.begin; first < own_rows.end; first += longest_span) {
    const Range used = {first, min(first + longest_span, own_rows.end)};
    stage(xs, input(x, problem.x), used, problem.conjugate_rows);
    if (problem.rank == 2) stage(ys, input(y, problem.y), used, problem.conjugate_rows);
    const Range touched = overlap(own_cols, touched_cols(problem.a, used));
    for (Index col = touched.begin; col < touched.end; ++col) {
      const Panel panel = panel_at(problem.a, used, col, col + 1);
      const int length = panel.whole.end - panel.whole.begin, skipped = panel.whole.begin - first;
      __global Element* column = a + panel.start + panel.whole.begin;
      const Number x_factor = column_factor(problem.alpha.value, input(y, problem.y), col, problem.conjugate_cols);
      const Number *x_rows = (const Number*)xs + skipped, *y_rows = (const Number*)ys + skipped;
      if (problem.rank == 1)
        update_column(column, length, panel.stride, (Terms){1, x_rows, 0, x_factor, 0});
      else
        update_column(column, length, panel.stride,
                      (Terms){2, x_rows, y_rows, x_factor,
                              column_factor(problem.beta.value, input(x, problem.x), col, problem.conjugate_cols)});
#if IS_COMPLEX
      if ((problem.a.flags & VIEW_HERMITIAN) && used.begin <= col && col < used.end) a[panel.start + col].y = 0;
#endif
    }
  }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void update(GER_ARGUMENTS) {
  update_part(problem, a, x, y, folded_group());
}
