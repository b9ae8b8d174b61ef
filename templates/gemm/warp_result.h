// How a warp of a Hopper pattern writes its part of a tile.
//
// Tensor instructions leave a lane short runs of many columns. Unless the columns start on sectors of 32 bytes, storing
// those fills sectors in part, which takes several times as long. So the warp passes its sums through a tray in
// local memory, and writes each column in one piece.
#ifndef KILN_WARP_RESULT_H
#define KILN_WARP_RESULT_H

#include "finish.h"
#include "nvidia.h"

typedef struct {
  int2 corner;        // of the warp's part, in the tile
  Spread rows, cols;  // that a lane holds
  int row, slot;      // the lane's first row, and which of the lanes' first columns is its own
  int slots, slot_stride;
} WarpPart;

#define TRAY_PITCH(height) ((height) + 32 / NUMBER_BYTES)

// For a part that touches no diagonal. `columns` holds the lane's rows, 32 apart, of one column after another.
INLINE void update_columns(Result c, Number* columns, int rows, int cols) {
  __global Element* first = c.data + c.view.offset;
  UNROLL
  for (int i = 0; i < rows * cols; ++i) columns[i] = scaled(c.alpha, columns[i]);
  UNROLL
  for (int pass = 0; pass < 2; ++pass) {
    if (pass == 0 && is_zero(c.beta)) continue;
    const uint stride = forgotten(c.view.col_stride);
    const int width = forgotten(c.rest.cols);
    UNROLL
    for (int i = 0; i < rows * cols; ++i) {
      const int row = i % rows * WARP, col = i / rows;
      __global Element* at = first + (ulong)col * stride + row;
      const bool inside = row < c.rest.rows && col < width;
      if (pass == 0) columns[i] += scaled(c.beta, inside ? *at : from_real(0));
      if (pass == 1 && inside) *at = columns[i];
    }
  }
}

INLINE void update_through_tray(Result c, const Number* sums, WarpPart part, __local Number* tray) {
  const int lane = get_local_id(0) % WARP, rows = part.rows.count / part.slots, pitch = TRAY_PITCH(rows * WARP);
  Number columns[LONGEST_SPREAD];
  UNROLL
  for (int j = 0; j < part.cols.count; ++j) {
    sync_warp();
    UNROLL
    for (int i = 0; i < part.rows.count; ++i)
      tray[part.slot * pitch + part.row + spread_at(part.rows, i)] = sums[j * part.rows.count + i];
    sync_warp();
    UNROLL
    for (int i = 0; i < part.slots * rows; ++i) {
      const int slot = i / rows, col = slot * part.slot_stride + spread_at(part.cols, j);
      columns[col * rows + i % rows] = tray[slot * pitch + lane + i % rows * WARP];
    }
  }
  update_columns(result_from(c, lane, 0), columns, rows, part.slots * part.cols.count);
}

// As finish_task. The tray holds `slots` columns of the part.
INLINE void finish_warp_part(Call call, Pending pending, bool doubt, Number* sums, WarpPart part,
                             __local Number* tray) {
  const int2 first = part.corner + (int2)(part.row, part.slot * part.slot_stride);
  Result c;
  if (!settle_sums(call, pending, doubt, sums, first, part.rows, part.cols, &c)) return;
  const bool fits = part.rows.count >= part.slots && c.view.col_stride <= UINT_MAX;
  // Eight lanes with a packet each write a whole line as it is.
  const bool writes_lines =
      part.rows.run * NUMBER_BYTES == 16 && is_aligned(c.data + c.view.offset, c.view.col_stride, 32);
  if (fits && !writes_lines && !touches_diagonal(c.rest, c.view))
    update_through_tray(result_from(c, part.corner.x, part.corner.y), sums, part, tray);
  else
    update_result(result_from(c, first.x, first.y), sums, part.rows, part.cols);
}

#endif
