// How a warp writes 16 columns of TILE_M 16-bit results. It rounds them into a tray in local memory, TRAY_ROWS at a
// time, and writes each column of that in one piece.
#ifndef KILN_NARROW_RESULT_H
#define KILN_NARROW_RESULT_H

#include "hopper.h"
#include "tile_result.h"

#define TRAY_ROWS (TILE_M % 128 == 0 && GROUPS_PER_UNIT == 1 ? 128 : 64)
#define TRAY_CHUNKS (TRAY_ROWS / 8 + 1)  // of a column; the odd count spreads columns over the banks
#define TRAY (16 * TRAY_CHUNKS * 4)

INLINE void fill_tray(__local uint4* tray, const float* sums, float alpha) {
  const uint lane = get_local_id(0) % WARP;
  UNROLL
  for (int i = 0; i < TRAY_ROWS / 16; ++i) {
    uint4 pairs;
    UNROLL
    for (int j = 0; j < 4; ++j) pairs[j] = round_to_pair(alpha * sums[8 * i + 2 * j], alpha * sums[8 * i + 2 * j + 1]);
    store_matrices(tray + lane % 16 * TRAY_CHUNKS + 2 * i + lane / 16, pairs);
  }
}

INLINE void empty_tray(__global Element* first, Index stride, Extent size, const __local uint4* tray) {
  const int lane = get_local_id(0) % WARP;
  if (is_aligned(first, stride, 16) && size.rows % 8 == 0) {
    UNROLL
    for (int i = 0; i < 2 * TRAY_ROWS; i += WARP) {
      const int col = (i + lane) / (TRAY_ROWS / 8u), chunk = (i + lane) % (TRAY_ROWS / 8u);
      const uint4 x = tray[col * TRAY_CHUNKS + chunk];
      if (col < size.cols && chunk * 8 < size.rows) ((__global uint4*)(first + col * stride))[chunk] = x;
    }
    return;
  }
  _Pragma("unroll 4") for (int col = 0; col < size.cols; ++col) {
    UNROLL
    for (int row = 0; row < TRAY_ROWS; row += WARP) {
      const Element x = ((const __local Element*)(tray + col * TRAY_CHUNKS))[row + lane];
      if (row + lane < size.rows) first[col * stride + row + lane] = x;
    }
  }
}

// C = alpha sums, for sums as wgmma leaves them.
INLINE void write_narrow(Result c, const float* sums, __local uint4* tray) {
  UNROLL
  for (int top = 0; top < TILE_M; top += TRAY_ROWS) {
    if (top >= c.rest.rows) return;
    sync_warp();
    fill_tray(tray, sums + top / 2, c.alpha);
    sync_warp();
    const Extent size = {min(c.rest.rows - top, TRAY_ROWS), min(c.rest.cols, 16)};
    empty_tray(c.data + c.view.offset + top, c.view.col_stride, size, tray);
  }
}

#endif
