// A CPU core's pass down a panel, which multiplies it by a vector from either side, or from both at once.
#ifndef KILN_PANEL_SWEEP_H
#define KILN_PANEL_SWEEP_H

// Each column takes a register for its sum and one or two for its factor.
#define PANEL (KILN_VECTOR_BYTES >= 64 && !IS_COMPLEX ? 8 : 4)
#include "panel.h"

// Numbers in a stretch of a vector that stays in the first-level cache.
#define STRETCH (16384 / (int)sizeof(Number))

// A matrix, with the positions from its first stored element to its last.
typedef struct {
  const __global Element* data;
  View view;
  Range memory;
} Source;

INLINE Source source(const __global Element* data, View view, Index rows, Index cols) {
  const Range used = overlap(touched_cols(view, (Range){0, rows}), (Range){0, cols});
  const Range touched = overlap(touched_rows(view, used), (Range){0, rows});
  return (Source){
      data, view, {position(view, touched.begin, used.begin), position(view, touched.end - 1, used.end - 1) + 1}};
}

// Within the matrix's own memory, it is faster to load a whole Simd and drop the lanes that are not wanted.
INLINE Simd load_edge(Source a, Index first, Span span) {
  if (a.memory.begin <= first && first + LANES <= a.memory.end) return within(span, 1, load_simd(a.data + first), 0);
  return to_simd(load_spread(a.data + first, 1, 1, span));
}

// Vectors that run along the rows are private arrays that start at row `origin`, a multiple of LANES. Either pair of
// pointers may be null.
typedef struct {
  Index origin;
  const Number* factors;  // row_sums += panel * factors
  Lanes* row_sums;
  const Lanes* x;  // col_sums = transposed panel * x
  Number* col_sums;
} Sweep;

// At an edge, both factors of a missing element are zero.
INLINE void sweep_patch(Source a, Panel panel, Sweep sweep, Index row, bool whole, const Simd* factors,
                        Simd* col_sums) {
  const Index at = (ulong)(row - sweep.origin) / LANES;
  const Simd x = sweep.x ? sweep.x[at].simd : (Simd)0;
  Simd row_sums = sweep.row_sums ? sweep.row_sums[at].simd : (Simd)0;
  UNROLL
  for (int col = 0; col < PANEL; ++col) {
    const Span span = column_span(panel, col, row);
    if (!whole && max(span.begin, 0) >= min(span.end, LANES)) continue;
    const Index first = column_start(panel, col) + row;
    const Simd column = whole ? load_simd(a.data + first) : load_edge(a, first, span);
    if (sweep.row_sums)
      row_sums = times_plus_simd(column, whole ? factors[col] : within(span, 1, factors[col], 0), row_sums);
    if (sweep.x) col_sums[col] = times_plus_simd(column, whole ? x : within(span, 1, x, 0), col_sums[col]);
  }
  if (sweep.row_sums) sweep.row_sums[at].simd = row_sums;
}

INLINE void sweep_panel(Source a, Range rows, Index col, Index end_col, Sweep sweep) {
  const Panel panel = panel_at(a.view, rows, col, end_col);
  Simd factors[PANEL], col_sums[PANEL];
  UNROLL
  for (int i = 0; i < PANEL; ++i) {
    factors[i] = sweep.row_sums ? broadcast(sweep.factors[i]) : (Simd)0;
    col_sums[i] = 0;
  }
  const Range touched = overlap(rows, touched_rows(a.view, (Range){col, min(col + PANEL, end_col)}));
  for (Index row = lane_floor(touched.begin); row < touched.end; row += LANES) {
    if (row >= panel.whole.begin) {
      for (; row + LANES <= panel.whole.end; row += LANES) sweep_patch(a, panel, sweep, row, true, factors, col_sums);
    }
    if (row < touched.end) sweep_patch(a, panel, sweep, row, false, factors, col_sums);
  }
  if (!sweep.x) return;
  UNROLL
  for (int i = 0; i < PANEL; ++i) sweep.col_sums[i] = sum_of_lanes(col_sums[i]);
}

INLINE void clear(Lanes* numbers, Range range) {
  for (Index i = 0; i < divide_up(range.end - range.begin, LANES); ++i) numbers[i].simd = 0;
}

#endif
