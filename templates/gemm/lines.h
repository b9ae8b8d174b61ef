// The rows of A or B that a task multiplies, read with little enough arithmetic for a GPU's inner loop.
// Nothing is read through the panel of a mirrored view. One of its strides is 1, and the other fits a uint.
#ifndef KILN_LINES_H
#define KILN_LINES_H

#include "task.h"

// Whether neighbours in k are neighbours in memory.
#define A_ALONG_K A_ORDER_ROW
#define B_ALONG_K B_ORDER_COL

typedef struct {
  const __global Element* first;
  uint row_stride, k_stride;
  int rows, depth;
  int lowest, highest;  // memory is read when lowest <= row - k <= highest
  int unit;             // row - k along a unit diagonal, or out of reach
  bool conjugate;
} Panel;

INLINE Panel make_panel(const __global Element* data, View view, int rows, int depth, bool along_k) {
  const Index far = 2 * LARGEST_SIDE;
  const int unit = view.flags & VIEW_UNIT ? view.diagonal : 3 * LARGEST_SIDE;
  const int lowest = max(view.lowest, -far), highest = min(view.highest, far);
  return (Panel){data + view.offset,
                 along_k ? view.row_stride : 1,
                 along_k ? 1 : view.col_stride,
                 rows,
                 depth,
                 lowest + (lowest == unit),
                 highest - (highest == unit),
                 unit,
                 IS_COMPLEX && (view.flags & VIEW_CONJUGATE)};
}

INLINE Panel a_panel(Call call, Task task) {
  return make_panel(call.a, task.a, task.c.rest.rows, task.depth, A_ALONG_K);
}
INLINE Panel b_panel(Call call, Task task) {
  return make_panel(call.b, task.b, task.c.rest.cols, task.depth, B_ALONG_K);
}

INLINE const __global Element* panel_at(Panel panel, uint row, uint k) {
  return panel.first + (ulong)row * panel.row_stride + (ulong)k * panel.k_stride;
}

INLINE Panel moved_panel(Panel panel, int row, int k) {
  panel.first = panel_at(panel, row, k);
  panel.rows -= row, panel.depth -= k;
  panel.lowest -= row - k, panel.highest -= row - k, panel.unit -= row - k;
  return panel;
}

// The panel from some row on. A work-item whose rows lie past the edge gets the first rows instead, which are as quick
// to read as any; its sums are never written.
INLINE Panel panel_from(Panel panel, int row) { return moved_panel(panel, row < panel.rows ? row : 0, 0); }

// The columns from which a block has some property, in a form that is quick to test.
typedef struct {
  int first;
  uint count;
} Starts;

INLINE bool starts_at(Starts starts, int k) { return (uint)(k - starts.first) < starts.count; }

// Blocks that stay clear of a triangle's diagonal.
INLINE Starts plain_blocks(Panel panel, int rows, int depth) {
  const int first = max(rows - 1 - panel.highest, 0);
  return (Starts){first, max(2 - depth - panel.lowest - first, 0)};
}

// Blocks that stay clear of the edges as well. There are none unless `wanted`.
INLINE Starts whole_blocks(Panel panel, int rows, int depth, bool wanted) {
  const Starts plain = plain_blocks(panel, rows, depth);
  const uint count = min(plain.count, (uint)max(panel.depth - depth + 1 - plain.first, 0));
  return (Starts){plain.first, forgotten(wanted && rows <= panel.rows ? count : 0)};
}

INLINE uint line_stride(Panel panel, bool along_k) { return along_k ? panel.row_stride : panel.k_stride; }

// Whether each packet of `count` elements is wholly before the last row or wholly past it.
INLINE bool has_uncut_packets(Panel panel, int rows, bool along_k, int count) {
  return along_k || rows <= panel.rows || panel.rows % count == 0;
}

INLINE bool has_aligned_packets(Panel panel, bool along_k, int count) {
  return count == 1 || is_aligned(panel.first, line_stride(panel, along_k), count * ELEMENT_BYTES);
}

INLINE bool has_whole_packets(Panel panel, int rows, bool along_k, int count) {
  return has_aligned_packets(panel, along_k, count) && has_uncut_packets(panel, rows, along_k, count);
}

// Blocks that can be read in packets.
INLINE Starts packet_blocks(Panel panel, int rows, int depth, bool along_k, int count) {
  const bool uncut = has_uncut_packets(panel, rows, along_k, count);
  panel.rows = rows;
  return whole_blocks(panel, rows, depth, uncut);
}

INLINE bool is_within(int2 range, int i) { return range.x <= i && i < range.y; }

// A row or column of a panel, from some element on.
typedef struct {
  const __global Element* first;
  uint stride;
  int2 read;  // the elements that are read from memory
  int unit;   // the one on a unit diagonal, or -1
} Line;

INLINE Line panel_line(Panel panel, int row, int k, bool along_k) {
  const int room = along_k ? panel.depth - k : panel.rows - row, shift = row - k;
  const bool inside = along_k ? row < panel.rows : k < panel.depth;
  const int begin = along_k ? shift - panel.highest : panel.lowest - shift;
  const int last = along_k ? shift - panel.lowest : panel.highest - shift;
  const int unit = along_k ? shift - panel.unit : panel.unit - shift;
  return (Line){panel_at(panel, row, k), along_k ? panel.k_stride : panel.row_stride,
                (int2)(begin, inside ? min(room, last + 1) : 0), inside && unit < room ? unit : -1};
}

INLINE bool is_present(Line line, int i) { return is_within(line.read, i) || i == line.unit; }

// Reads the spread's elements, with zeros outside the operand; `whole` promises that there are none. The values are not
// yet conjugated, so that nothing waits for the loads.
INLINE void read_line(Element* to, Line line, Spread spread, bool whole) {
  const uint begin = whole ? 0 : forgotten(line.read.x), length = max(line.read.y - line.read.x, 0);
  const uint stride = __builtin_constant_p(line.stride) ? line.stride : forgotten(line.stride);
  const __global Element* next = line.first;
  UNROLL
  for (int i = 0; i < spread.count; ++i) {
    to[i] = (Element)0;
    if (whole || spread_at(spread, i) - begin < length) to[i] = *next;
    next += (ulong)(spread_at(spread, i + 1) - spread_at(spread, i)) * stride;
  }
  if (whole || (uint)line.unit > spread_at(spread, spread.count - 1)) return;
  const int unit = forgotten(line.unit);
  UNROLL
  for (int i = 0; i < spread.count; ++i) to[i] = spread_at(spread, i) == unit ? ELEMENT_ONE : to[i];
}

#endif
