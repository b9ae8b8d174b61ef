// The calling contract of the gemm families. The planner includes this file too, so it is both OpenCL C and C++.
#ifndef KILN_PRODUCT_H
#define KILN_PRODUCT_H

#include "layout.h"

// Sizes stay below this, so that kernels can add and subtract them as int.
#define LARGEST_SIDE (1 << 28)

// Of each sliced tile, if the warps that compute it also add up its slices.
#define TILE_COUNTERS 16

// Divides by multiplying. A GPU takes a tenth of a microsecond to divide, and all of a task waits for its place.
typedef struct {
  unsigned multiplier, shift;
} Reciprocal;

// The count is below 2^31.
INLINE unsigned divided(unsigned count, Reciprocal by) { return (Index)count * by.multiplier >> by.shift; }

// C = alpha A B' + beta C for each item of a batch, cut into tasks. The first `whole_tiles` tasks each compute a tile
// of C. Every later tile is cut along k into `slices` tasks, whose sums go to workspace to be added up.
typedef struct {
  View a, b, c;  // m x k, n x k and m x n
  int m, n, k;
  int tile_m, tile_n;
  unsigned tile_rows, tile_cols;
  unsigned item_tiles;  // fewer than tile_rows * tile_cols when only a triangle of tiles is listed
  unsigned band;        // tiles are listed down bands of this many rows, so that running tasks share their inputs
  unsigned backwards;   // whether the list is reversed
  unsigned whole_tiles, slices, tasks;
  unsigned short structured, triangular_input;  // whether any operand is not general, and whether A or B has zeros
  Reciprocal by_item_tiles, by_band_tiles, by_band, by_last_band, by_slices;
  Index partials;  // where the slices' sums start in workspace: a column-major tile each, in the order of the tasks
  Index prepared;  // where what the variant prepares for itself starts in workspace, in bytes, or -1
} Product;

// What sets one item of an irregular batch apart. The scalars are the bytes of a Number.
typedef struct {
  Index alpha[2], beta[2];
  Index a, b, c, padding;
} Item;

typedef struct {
  unsigned item;
  int row, col;
} Corner;

// A lower triangle is listed in whole squares of the tile's longer side, and then the ragged rows below them in full.
typedef struct {
  unsigned tile_m, tile_n, side, order, parts;  // `order` squares lie along the diagonal, of `parts` tiles each
  unsigned in_squares, cols, tiles;
} TriangleList;

// An upper triangle is listed as its transpose.
INLINE TriangleList triangle_list(Product p) {
  const unsigned tile_m = p.c.lowest == 0 ? p.tile_m : p.tile_n, tile_n = p.c.lowest == 0 ? p.tile_n : p.tile_m;
  const unsigned rows = p.c.lowest == 0 ? p.tile_rows : p.tile_cols, cols = p.c.lowest == 0 ? p.tile_cols : p.tile_rows;
  const unsigned side = tile_m > tile_n ? tile_m : tile_n, order = p.m / side;
  const unsigned parts = side / (tile_m + tile_n - side), in_squares = order * (order + 1) / 2 * parts;
  const TriangleList list = {tile_m, tile_n,     side, order,
                             parts,  in_squares, cols, in_squares + (rows - order * side / tile_m) * cols};
  return list;
}

INLINE Corner corner_in_triangle(Product p, unsigned item, unsigned index) {
  const TriangleList list = triangle_list(p);
  unsigned row, col;
  if (index < list.in_squares) {
    // A short line of squares and a long one together always hold order + 1.
    const unsigned square = index / list.parts, part = index % list.parts;
    const unsigned pair = square / (list.order + 1), place = square % (list.order + 1);
    row =
        (place <= pair ? pair : list.order - 1 - pair) * list.side + (list.tile_m < list.side ? part * list.tile_m : 0);
    col = (place <= pair ? place : place - pair - 1) * list.side + (list.tile_n < list.side ? part * list.tile_n : 0);
  } else {
    row = list.order * list.side + (index - list.in_squares) / list.cols * list.tile_m;
    col = (index - list.in_squares) % list.cols * list.tile_n;
  }
  const Corner corner = {item, (int)(p.c.lowest == 0 ? row : col), (int)(p.c.lowest == 0 ? col : row)};
  return corner;
}

INLINE Corner tile_corner(Product p, unsigned tile) {
  const unsigned item = divided(tile, p.by_item_tiles), listed = tile - item * p.item_tiles;
  const unsigned index = p.backwards ? p.item_tiles - 1 - listed : listed;
  if (RARELY(p.item_tiles < p.tile_rows * p.tile_cols)) return corner_in_triangle(p, item, index);
  const unsigned top = divided(index, p.by_band_tiles) * p.band, place = index - top * p.tile_cols;
  const bool is_last = p.tile_rows - top < p.band;
  const unsigned col = is_last ? divided(place, p.by_last_band) : divided(place, p.by_band);
  const unsigned row = top + place - col * (is_last ? p.tile_rows - top : p.band);
  const Corner corner = {item, (int)row * p.tile_m, (int)col * p.tile_n};
  return corner;
}

#endif
