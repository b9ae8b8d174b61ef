// A CPU core's pass down a panel, which multiplies it by a vector from either side, or from both at once.
#ifndef KILN_PANEL_SWEEP_H
#define KILN_PANEL_SWEEP_H

// Each column takes a register for its sum, or one or two for its factor, or all of these. AVX2 has 16.
#define PANEL (KILN_VECTOR_BYTES >= 64 || FORM_ROW || (FORM_COL && !IS_COMPLEX) ? 8 : 4)
#include "masked.h"
#include "panel.h"

// Numbers in a stretch of a vector that stays in the first-level cache.
#define STRETCH (16384 / (int)sizeof(Number))

typedef struct {
  const __global Element* data;
  View view;
  int direction;  // 1 or -1: which way the next panel lies
} Source;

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

// A panel as its patches see it. Rows count from the sweep's origin.
typedef struct {
  const __global Element* columns[PANEL];
  int count;
  Span stored, used;             // the band's rows in the first column, and the rows in use
  const __global Element* soon;  // what to prefetch next, or null
  Simd factors[PANEL], sums[PANEL];
} Pass;

INLINE void sweep_patch(Pass* pass, Sweep sweep, long row, bool whole) {
  if (pass->soon) {
    UNROLL
    for (int i = 0; i < PANEL * LANES; i += 64 / ELEMENT_BYTES) prefetch_line(pass->soon + i);
    pass->soon += PANEL * LANES;
  }
  const Simd x = sweep.x ? *(const Simd*)((const Number*)sweep.x + row) : (Simd)0;
  Simd row_sums = sweep.row_sums ? *(Simd*)((Number*)sweep.row_sums + row) : (Simd)0;

  // Each lane's place in the band of the first column, which is far outside it in a row that is not in use.
  const Integers rows = lane_distances(1) + (INTEGER)row, used = (rows >= pass->used.begin) & (rows < pass->used.end);
  const Places places = JOIN(as_, JOIN(UNSIGNED, WIDTH))(used ? rows - pass->stored.begin : -1);
  UNROLL
  for (int col = 0; col < PANEL; ++col) {
    if (!whole && col >= pass->count) continue;
    const __global Element* first = pass->columns[col] + row;
    const Integers exists = whole ? (Integers)-1 : places - col < (uint)(pass->stored.end - pass->stored.begin);
    const Simd a = to_simd(whole ? load_whole(first) : load_masked(first, exists));
    if (sweep.row_sums) row_sums = exists ? times_plus_simd(a, pass->factors[col], row_sums) : row_sums;
    if (sweep.x) pass->sums[col] = exists ? times_plus_simd(a, x, pass->sums[col]) : pass->sums[col];
  }
  if (sweep.row_sums) *(Simd*)((Number*)sweep.row_sums + row) = row_sums;
}

// Adds up the lanes of PANEL vectors together: each round halves both their number and the lanes that each sum takes.
INLINE void add_up_lanes(Simd* vectors, Number* sums) {
  UNROLL
  for (int round = 1; round < LANES; round *= 2) {
    const int count = max(PANEL / round, 1);
    UNROLL
    for (int i = 0; i < PANEL / 2; ++i) {
      const Simd a = vectors[2 * i % count], b = vectors[(2 * i + 1) % count];
      vectors[i] = even_lanes(a, b) + odd_lanes(a, b);
    }
  }
  UNROLL
  for (int i = 0; i < PANEL; ++i) sums[i] = ((Lanes){vectors[i / LANES]}).at[i % LANES];
}

INLINE void sweep_panel(Source a, Range rows, Index col, Index end_col, Sweep sweep) {
  const Panel panel = panel_at(a.view, rows, col, end_col);
  Pass pass = {.count = min(end_col - col, (Index)PANEL),
               .stored = span_from(sweep.origin, panel.stored),
               .used = {rows.begin - sweep.origin, rows.end - sweep.origin}};
  UNROLL
  for (int i = 0; i < PANEL; ++i) {
    pass.columns[i] = a.data + column_start(panel, i) + sweep.origin;
    if (sweep.row_sums) pass.factors[i] = broadcast(sweep.factors[i]);
  }
  const int begin = max(pass.used.begin, pass.stored.begin), end = min(pass.used.end, pass.stored.end + pass.count - 1);
  const int first_whole = max(pass.used.begin, pass.stored.begin + PANEL - 1);
  const int last_whole = pass.count < PANEL ? -1 : min(pass.used.end, pass.stored.end) - LANES;
  // Short columns lie side by side, and are read in an order that the processor's own prefetcher does not follow.
  if (panel.stride <= min(2048 / ELEMENT_BYTES, 2 * (end - begin)))
    pass.soon = pass.columns[0] + begin + a.direction * (PANEL * panel.stride + 2048 / ELEMENT_BYTES);
  NO_UNROLL
  for (long row = begin & -LANES; row < end; row += LANES) {
    if (row >= first_whole) {
      NO_UNROLL
      for (; row <= last_whole; row += LANES) sweep_patch(&pass, sweep, row, true);
    }
    if (row < end) sweep_patch(&pass, sweep, row, false);
  }
  if (sweep.x) add_up_lanes(pass.sums, sweep.col_sums);
}

INLINE void clear(Lanes* numbers, Range range) {
  for (Index i = 0; i < divide_up(range.end - range.begin, LANES); ++i) numbers[i].simd = 0;
}

#endif
