// Double GEMM on the fp64 tensor cores of sm_80. Each warp multiplies 32 x 32 of the tile in steps of 8 x 8 x 4.
#define GROUP (TILE_M * TILE_N / 32)
#define PADDING(along_k) 4  // a quarter warp then reads eight different chunks
#include "number_blocks.h"
#include "nvidia.h"

// A lane reads two neighbouring rows of each sixteen, and so ends with four neighbouring sums each way round.
#define READ ((Spread){4, 2, 16})
#define ROWS READ
#define COLS ((Spread){8, 4, 16})

_Static_assert(TILE_M % 32 == 0 && TILE_N % 32 == 0 && TILE_K % 4 == 0, "a warp's part must divide the tile");

INLINE int2 warp_corner(uint id) { return (int2)(id / WARP % (TILE_M / 32), id / WARP / (TILE_M / 32)) * 32; }
INLINE int2 first_sum(uint id) { return warp_corner(id) + (int2)(id % WARP / 4 * 2, id % 4 * 4); }

INLINE void multiply_blocks(double* sums, const __local uint4* a, const __local uint4* b) {
  const uint id = get_local_id(0);
  const int2 first = warp_corner(id) + (int)(id % WARP / 4 * 2);
  UNROLL
  for (int k = 0; k < TILE_K; k += 4) {
    double x[4], y[4];
    take(x, a, TILE_M, A_ALONG_K, first.x, k + id % 4, READ);
    take(y, b, TILE_N, B_ALONG_K, first.y, k + id % 4, READ);
    UNROLL
    for (int i = 0; i < 16; ++i) {
      const int row = i % 4, col = i / 8 * 4 + i / 4 % 2;
      __asm__ volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                       : "+d"(sums[4 * col + row]), "+d"(sums[4 * (col + 2) + row])
                       : "d"(x[row]), "d"(y[i / 4]));
    }
  }
}

#include "pipeline.h"
