// GEMM for devices whose texture path is the fast one. `stage` copies an operand into an image, one image row for each
// k; `multiply` reads both straight into registers, with no local memory.
#include "task.h"
#include "tile_image.h"

enum { tile_m = TILE_M, tile_n = TILE_N, stage_rows = 64, stage_depth = 16 };

#define ITEMS_DOWN (TILE_M / ITEM_M)
#define ITEMS_ACROSS (TILE_N / ITEM_N)

_Static_assert(TILE_M % ITEM_M == 0 && TILE_N % ITEM_N == 0, "a work-item's share must divide the tile");
_Static_assert(ITEM_M % PIXEL_NUMBERS == 0 && ITEM_N % PIXEL_NUMBERS == 0, "a work-item's share must be whole pixels");

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void stage(View view, int rows, int depth,
                                                                    const __global Element* data,
                                                                    __write_only image2d_t image) {
  const int row = get_group_id(0) * stage_rows, k = get_group_id(1) * stage_depth;
  const Extent tile = {min((int)stage_rows, rows - row), min((int)stage_depth, depth - k)};
  global_to_image(image, (ImageTile){row / PIXEL_NUMBERS, k, 1, true}, data, moved(view, row, k), tile);
}

// Past the operand's last row it reads the last pixel again; those sums are not written.
INLINE void take(Number* share, __read_only image2d_t image, int first, int rows, int k, Spread spread) {
  UNROLL
  for (int i = 0; i < spread.count; i += PIXEL_NUMBERS) {
    const Pixel pixel = read_pixel(image, (int2)(min(first + spread_at(spread, i), rows - 1) / PIXEL_NUMBERS, k));
    UNROLL
    for (int e = 0; e < PIXEL_NUMBERS; ++e) share[i + e] = pixel.at[e];
  }
}

__kernel __attribute__((reqd_work_group_size(ITEMS_DOWN * ITEMS_ACROSS, 1, 1))) void multiply(
    Product product, Number alpha, Number beta, __read_only image2d_t a, __read_only image2d_t b, __global Element* c) {
  const Spread rows = {ITEM_M, PIXEL_NUMBERS, PIXEL_NUMBERS * ITEMS_DOWN};
  const Spread cols = {ITEM_N, PIXEL_NUMBERS, PIXEL_NUMBERS * ITEMS_ACROSS};
  const int row = get_local_id(0) % ITEMS_DOWN * rows.run, col = get_local_id(0) / ITEMS_DOWN * cols.run;
  const Corner corner = tile_corner(product, get_group_id(0));
  const Task task = tile_task((Call){product, alpha, beta, 0, 0, c, 0, 0, 0}, get_group_id(0));

  Number sums[ITEM_M * ITEM_N];
  clear_sums(sums, rows, cols);
  for (int k = 0; k < task.depth; ++k) {
    Number x[ITEM_M], y[ITEM_N];
    take(x, a, corner.row + row, product.m, k, rows);
    take(y, b, corner.col + col, product.n, k, cols);
    add_outer_product(sums, x, y, rows, cols);
  }
  update_result(result_from(task.c, row, col), sums, rows, cols);
}
