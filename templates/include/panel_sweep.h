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

// Vectors that run along the rows are private arrays that start at row `origin`, a multiple of LANES. Either pair of
// pointers may be null.
typedef struct {
  Index origin;
  const Number* factors;  // row_sums += panel * factors
  Lanes* row_sums;
  const Lanes* x;  // col_sums = transposed panel * x
  Number* col_sums;
} Sweep;

#define UNSIGNED JOIN(u, INTEGER)
typedef JOIN(UNSIGNED, WIDTH) Places;

// A patch has all of its elements, or all of the rows of too few columns, or neither.
typedef enum { WHOLE, FEW_COLUMNS, EDGE } Patch;

// Within the matrix's own memory, it is faster to load whole Simds at an edge too, and to ignore the unwanted lanes.
INLINE void load_patch(Source a, Panel panel, Index row, Patch kind, Simd* patch) {
  const int last = min(panel.cols, PANEL) - 1;
  if (kind != EDGE ||
      (a.memory.begin <= panel.start + row && column_start(panel, last) + row + LANES <= a.memory.end)) {
    UNROLL
    for (int col = 0; col < PANEL; ++col)
      patch[col] = kind == WHOLE || col <= last ? load_simd(a.data + column_start(panel, col) + row) : (Simd)0;
    return;
  }
  Stored careful[PANEL];
  _Pragma("nounroll") for (int col = 0; col < PANEL; ++col) careful[col] =
      load_spread(a.data + column_start(panel, col) + row, 1, 1, column_span(panel, col, row));
  UNROLL
  for (int col = 0; col < PANEL; ++col) patch[col] = to_simd(careful[col]);
}

INLINE void sweep_patch(Source a, Panel panel, Sweep sweep, Index row, Patch kind, const Simd* factors,
                        Simd* col_sums) {
  Simd patch[PANEL];
  load_patch(a, panel, row, kind, patch);
  const Index at = (ulong)(row - sweep.origin) / LANES;
  const Simd x = sweep.x ? sweep.x[at].simd : (Simd)0;
  Simd row_sums = sweep.row_sums ? sweep.row_sums[at].simd : (Simd)0;

  // Each lane's place in the band of the first column, which is far outside it in a row that is not in use.
  const Span stored = span_from(row, panel.stored), used = span_from(row, panel.rows);
  const Integers lanes = lane_distances(1);
  const Places places =
      JOIN(as_, JOIN(UNSIGNED, WIDTH))((lanes >= used.begin) & (lanes < used.end) ? lanes - stored.begin : -1);
  UNROLL
  for (int col = 0; col < PANEL; ++col) {
    if (kind != WHOLE && col >= panel.cols) break;
    const Integers exists = kind != EDGE ? (Integers)-1 : places - col < (uint)(stored.end - stored.begin);
    if (sweep.row_sums) row_sums = exists ? times_plus_simd(patch[col], factors[col], row_sums) : row_sums;
    if (sweep.x) col_sums[col] = exists ? times_plus_simd(patch[col], x, col_sums[col]) : col_sums[col];
  }
  if (sweep.row_sums) sweep.row_sums[at].simd = row_sums;
}

// Adds up the lanes of PANEL vectors together: each round halves both their number and the lanes that each sum takes.
INLINE void add_up_lanes(Simd* vectors, Number* sums) {
  UNROLL
  for (int round = 1; round < LANES; round *= 2) {
    const int count = max(PANEL / round, 1);
    UNROLL
    for (int i = 0; i < PANEL / 2; ++i) {
      const Simd a = vectors[2 * i % count], b = vectors[(2 * i + 1) % count];
      vectors[i] = deal(a, b, false) + deal(a, b, true);
    }
  }
  UNROLL
  for (int i = 0; i < PANEL; ++i) sums[i] = ((Lanes){vectors[i / LANES]}).at[i % LANES];
}

// Short columns lie side by side, and are read in an order that the processor's own prefetcher does not follow.
INLINE void prefetch_later_panel(Source a, Panel panel, Index row) {
  const Index bytes = PANEL * panel.stride * sizeof(Element);
  if (bytes > 8192) return;
  const __global char* first = (const __global char*)(a.data + panel.start + row) + bytes + 2048;
  _Pragma("nounroll") for (int i = 0; i < bytes; i += 64) prefetch_line(first + i);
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
  const Range whole = panel_at(a.view, rows, col, col + PANEL).whole;
  prefetch_later_panel(a, panel, touched.begin);
  for (Index row = lane_floor(touched.begin); row < touched.end; row += LANES) {
    if (row >= whole.begin && panel.cols >= PANEL) {
      for (; row + LANES <= whole.end; row += LANES) sweep_patch(a, panel, sweep, row, WHOLE, factors, col_sums);
    } else if (row >= whole.begin) {
      for (; row + LANES <= whole.end; row += LANES) sweep_patch(a, panel, sweep, row, FEW_COLUMNS, factors, col_sums);
    }
    if (row < touched.end) sweep_patch(a, panel, sweep, row, EDGE, factors, col_sums);
  }
  if (sweep.x) add_up_lanes(col_sums, sweep.col_sums);
}

INLINE void clear(Lanes* numbers, Range range) {
  for (Index i = 0; i < divide_up(range.end - range.begin, LANES); ++i) numbers[i].simd = 0;
}

#endif
