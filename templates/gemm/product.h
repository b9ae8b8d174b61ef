// The calling contract of the gemm families. The planner includes this file too, so it is both OpenCL C and C++.
#ifndef KILN_PRODUCT_H
#define KILN_PRODUCT_H

#include "layout.h"

// Sizes stay below this, so that kernels can add and subtract them as int.
#define LARGEST_SIDE (1 << 28)

// C = alpha A B' + beta C for each item of a batch, cut into tasks. The first `whole_tiles` tasks each compute a tile
// of C. Every later tile is cut along k into `slices` tasks, whose sums go to workspace for gemm_gather to add up.
typedef struct {
  View a, b, c;  // m x k, n x k and m x n
  int m, n, k;
  int tile_m, tile_n;
  unsigned tile_rows, tile_cols;
  unsigned item_tiles;  // fewer than tile_rows * tile_cols when only a triangle of tiles is listed
  unsigned band;        // tiles are listed down bands of this many rows, so that running tasks share their inputs
  unsigned backwards;   // whether the list is reversed
  unsigned whole_tiles, slices, tasks;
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

INLINE Corner tile_corner(Product p, unsigned tile) {
  const unsigned item = tile / p.item_tiles, listed = tile - item * p.item_tiles;
  const unsigned index = p.backwards ? p.item_tiles - 1 - listed : listed;
  unsigned row, col;
  if (p.item_tiles < p.tile_rows * p.tile_cols) {
    // A short row of the triangle and a long one together always hold tile_rows + 1 tiles.
    const unsigned pair = index / (p.tile_rows + 1), place = index % (p.tile_rows + 1);
    const unsigned line = place <= pair ? pair : p.tile_rows - 1 - pair,
                   across = place <= pair ? place : place - pair - 1;
    row = p.c.lowest == 0 ? line : across;
    col = p.c.lowest == 0 ? across : line;
  } else {
    const unsigned top = index / (p.band * p.tile_cols) * p.band, place = index - top * p.tile_cols;
    const unsigned height = p.tile_rows - top < p.band ? p.tile_rows - top : p.band;
    row = top + place % height;
    col = place / height;
  }
  const Corner corner = {item, (int)row * p.tile_m, (int)col * p.tile_n};
  return corner;
}

#endif
