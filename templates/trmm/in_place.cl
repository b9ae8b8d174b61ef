// A triangular product in place, of any order, on any device. A work-group has a strip of B's columns, and replaces it
// a tile at a time, starting from the end that no other row needs.
#include "triangle.h"

#define SIDE (NUMBER_BYTES > 8 ? TILE / 2 : TILE)
#define GROUP (KILN_CPU ? 1 : SIDE * SIDE / 4)
#define SHARE (SIDE * SIDE / GROUP)

// It takes any order, but above `order` a gemm on a copy of B is faster.
enum { order = TILES_IN_ORDER * SIDE, columns = SIDE, any_order = 1 };

// A work-item's sums lie in runs along rows of the tile.
#define RUN (SHARE < SIDE ? SHARE : SIDE)

// Tiles are row-major, with one element of padding. `a` is the view from the corner of its tile.
INLINE void accumulate(Number* sums, LocalTile a_tile, LocalTile b_tile, View a, int depth) {
  for (int run = 0; run < SHARE / RUN; ++run) {
    const int first = get_local_id(0) * SHARE + run * RUN, row = first / SIDE, col = first % SIDE;
    const int begin = max((Index)0, row - a.highest), end = min((Index)depth, row - a.lowest + 1);
    for (int k = begin; k < end; ++k) {
      const Number factor = *local_element(a_tile, row, k);
      const bool one = IS_COMPLEX && (a.flags & VIEW_UNIT) && row - k == a.diagonal;
      UNROLL
      for (int j = 0; j < RUN; ++j) {
        const Number x = *local_element(b_tile, k, col + j), sum = sums[run * RUN + j];
        sums[run * RUN + j] = one ? sum + x : times_plus(factor, x, sum);
      }
    }
  }
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void apply(TRIANGLE_ARGUMENTS) {
  __local Number a_memory[SIDE * (SIDE + 1)], b_memory[SIDE * (SIDE + 1)];
  const LocalTile a_tile = {a_memory, SIDE + 1, 1}, b_tile = {b_memory, SIDE + 1, 1};
  const Extent tile = {SIDE, SIDE};
  const Index col = get_group_id(0) * SIDE;
  const int cols = min(n - col, (Index)SIDE), last = (m - 1) / SIDE * SIDE;
  const View triangle = own_item(a), strip = moved(own_item(b), 0, col);

  for (int done = 0; done <= last; done += SIDE) {
    const int top = is_lower(a) ? last - done : done, first = is_lower(a) ? 0 : top;
    Number sums[SHARE];
    for (int i = 0; i < SHARE; ++i) sums[i] = from_real(0);
    for (int k = first; k <= first + last - done; k += SIDE) {
      load_tile(a_tile, a_data, moved(triangle, top, k), tile, (Extent){m - top, m - k});
      load_tile(b_tile, b_data, moved(strip, k, 0), tile, (Extent){m - k, cols});
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      accumulate(sums, a_tile, b_tile, moved(triangle, top, k), min(SIDE, m - k));
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < SHARE; ++i) {
      const int at = get_local_id(0) * SHARE + i;
      *local_element(b_tile, at / SIDE, at % SIDE) = scaled(alpha, sums[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    store_tile(b_data, moved(strip, top, 0), b_tile, tile, (Extent){m - top, cols});
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
