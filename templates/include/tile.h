// Copies that a whole work-group makes between global and local memory, and what they need to know of a tile.
// Sizes may be constants or run-time values. To transpose a side, pass its transposed view. The caller places barriers.
#ifndef KILN_TILE_H
#define KILN_TILE_H

#include "view.h"

typedef struct {
  int rows, cols;
} Extent;

typedef struct {
  __local Number* data;
  int row_stride, col_stride;
} LocalTile;

INLINE LocalTile transposed_local(LocalTile tile) { return (LocalTile){tile.data, tile.col_stride, tile.row_stride}; }

INLINE __local Number* local_element(LocalTile tile, int row, int col) {
  return tile.data + row * tile.row_stride + col * tile.col_stride;
}

// Whether a tile whose corner is the view's (0, 0) reaches past a matrix of `rest` rows and columns from there.
INLINE bool touches_edge(Extent tile, Extent rest) { return tile.rows > rest.rows || tile.cols > rest.cols; }

// Whether such a tile holds anything but plain stored elements.
INLINE bool touches_diagonal(Extent tile, View view) {
  const bool special =
      (view.flags & (VIEW_UNIT | VIEW_HERMITIAN)) && -tile.cols < view.diagonal && view.diagonal < tile.rows;
  return special || view.lowest > 1 - tile.cols || view.highest < tile.rows - 1;
}

INLINE bool stores_nothing(Extent tile, View view) { return view.lowest >= tile.rows || view.highest <= -tile.cols; }

// Work-items take a tile's elements in turn: for (i = first_share(); i < count; i += share_step()).
INLINE int first_share(void) {
  return get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
}
INLINE int share_step(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

// The row and column of a tile's i-th element, in the order that gives neighbouring work-items neighbouring addresses.
INLINE int2 share_place(Extent tile, View view, int i) {
  return abs(view.row_stride) <= abs(view.col_stride) ? (int2)(i % tile.rows, i / tile.rows)
                                                      : (int2)(i / tile.cols, i % tile.cols);
}

INLINE void zero_tile(LocalTile to, Extent tile) {
  for (int i = first_share(); i < tile.rows * tile.cols; i += share_step())
    *local_element(to, i % tile.rows, i / tile.rows) = from_real(0);
}

// Fills the whole tile: with the view's values, whatever its structure, and with zeros past `rest`.
INLINE void load_tile(LocalTile to, const __global Element* data, View from, Extent tile, Extent rest) {
  const bool plain = !touches_edge(tile, rest) && !touches_diagonal(tile, from);
  for (int i = first_share(); i < tile.rows * tile.cols; i += share_step()) {
    const int2 at = share_place(tile, from, i);
    Number x = from_real(0);
    if (plain)
      x = conjugate_if(from.flags & VIEW_CONJUGATE, to_number(data[position(from, at.x, at.y)]));
    else if (at.x < rest.rows && at.y < rest.cols)
      x = element(data, from, at.x, at.y);
    *local_element(to, at.x, at.y) = x;
  }
}

// Writes the part of the tile that lies within `rest` and that the view stores.
INLINE void store_tile(__global Element* data, View to, LocalTile from, Extent tile, Extent rest) {
  for (int i = first_share(); i < tile.rows * tile.cols; i += share_step()) {
    const int2 at = share_place(tile, to, i);
    if (at.x < rest.rows && at.y < rest.cols) set_element(data, to, at.x, at.y, *local_element(from, at.x, at.y));
  }
}

#endif
