// A panel is PANEL neighbouring columns of a matrix whose columns are contiguous, in general, band or packed storage.
// A patch is one Simd from each of them. The includer defines PANEL.
#ifndef KILN_PANEL_H
#define KILN_PANEL_H

#include "access.h"
#include "view.h"

// The rows in which any of the columns has a stored element, and the other way round.
INLINE Range touched_rows(View view, Range cols) { return (Range){cols.begin + view.lowest, cols.end + view.highest}; }
INLINE Range touched_cols(View view, Range rows) { return (Range){rows.begin - view.highest, rows.end - view.lowest}; }

INLINE Index lane_floor(Index row) { return row & -(Index)LANES; }

// Whether every column starts where a Simd can move whole.
INLINE bool columns_move_whole(const __global Element* data, View view) {
  return KILN_CPU || (moves_whole(data + view.offset) && view.col_stride % LANES == 0 && view.col_bend == 0);
}

// A diagonal that is implied, or is its own mirror image, is handled apart from the rest.
INLINE bool has_special_diagonal(View view) { return view.flags & (VIEW_UNIT | VIEW_MIRRORED); }

INLINE View without_diagonal(View view) {
  if (view.lowest == view.diagonal)
    ++view.lowest;
  else
    --view.highest;
  return view;
}

typedef struct {
  Index start, stride;  // of the first column: the position of its row 0, and the distance to the next
  int bend, cols;
  Range stored;  // the band's rows in the first column
  Range rows;    // the rows in use
  Range whole;   // those of them that all PANEL columns store
} Panel;

INLINE Panel panel_at(View view, Range rows, Index col, Index end_col) {
  const Range stored = touched_rows(view, (Range){col, col + 1});
  const Range common = {stored.begin + PANEL - 1, col + PANEL <= end_col ? stored.end : -UNBOUNDED};
  const Index start = view.offset + col * view.col_stride + view.col_bend * (col * (col + 1) >> 1);
  return (Panel){start,
                 view.col_stride + view.col_bend * col,
                 view.col_bend,
                 nearby(end_col - col),
                 stored,
                 rows,
                 overlap(rows, common)};
}

// The position of row 0 of a column.
INLINE Index column_start(Panel panel, int col) {
  return panel.start + col * panel.stride + panel.bend * (col * (col + 1) / 2);
}

// Whether the patch whose lanes lie `gap` apart from `row` on touches no edge.
INLINE bool is_whole(Panel panel, Index row, int gap) {
  return panel.whole.begin <= row && row + (LANES - 1) * gap < panel.whole.end;
}

// The elements of a column that are stored and in use, as distances from `row`.
INLINE Span column_span(Panel panel, int col, Index row) {
  const Span stored = span_from(row, panel.stored), used = span_from(row, panel.rows);
  return (Span){max(stored.begin + col, used.begin), col < panel.cols ? min(stored.end + col, used.end) : 0};
}

#endif
