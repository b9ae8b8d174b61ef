// GEMM for any GPU. Each work-item sums ITEM_M x ITEM_N elements of the tile by FMA.
#define ITEMS_DOWN (TILE_M / ITEM_M)
#define ITEMS_ACROSS (TILE_N / ITEM_N)
#define GROUP (ITEMS_DOWN * ITEMS_ACROSS)
#define PADDING(along_k) ((along_k) ? PACKET : 0)  // spreads the transposing writes over the banks
#include "number_blocks.h"

#define RUN(count) ((count) < PACKET ? (count) : PACKET)
#define ROWS ((Spread){ITEM_M, RUN(ITEM_M), RUN(ITEM_M) * ITEMS_DOWN})
#define COLS ((Spread){ITEM_N, RUN(ITEM_N), RUN(ITEM_N) * ITEMS_ACROSS})

_Static_assert(TILE_M % ITEM_M == 0 && TILE_N % ITEM_N == 0, "a work-item's share must divide the tile");
_Static_assert(ITEM_M % RUN(ITEM_M) == 0 && ITEM_N % RUN(ITEM_N) == 0, "a work-item's share must be whole packets");
_Static_assert(TILE_M* TILE_N* NUMBER_BYTES* GROUPS_PER_UNIT <= 128 * 1024,
               "the sums of a unit's work-groups must fit half of its registers");

INLINE int2 first_sum(uint id) { return (int2)(id % ITEMS_DOWN * RUN(ITEM_M), id / ITEMS_DOWN * RUN(ITEM_N)); }

INLINE void multiply_blocks(Number* sums, const __local uint4* a, const __local uint4* b) {
  const int2 first = first_sum(get_local_id(0));
  UNROLL
  for (int k = 0; k < TILE_K; ++k) {
    Number x[ITEM_M], y[ITEM_N];
    take(x, a, TILE_M, A_ALONG_K, first.x, k, ROWS);
    take(y, b, TILE_N, B_ALONG_K, first.y, k, COLS);
    add_outer_product(sums, x, y, ROWS, COLS);
  }
}

#include "pipeline.h"
