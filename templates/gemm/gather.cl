// Adds up the slices of each sliced tile, always in the same order, and updates C with the sum.
#include "task.h"

enum { group_elements = KILN_CPU ? 1024 : 128 };

#define GROUP (KILN_CPU ? 1 : group_elements)

// Dimension 0 counts the sliced tiles, and dimension 1 the parts of one.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void gather(GEMM_ARGUMENTS) {
  const Result c = tile_task(GEMM_CALL, product.whole_tiles + get_group_id(0)).c;
  const Index size = (Index)product.tile_m * product.tile_n;
  const __global Number* slices = partials + product.partials + get_group_id(0) * product.slices * size;
  for (uint i = get_local_id(0); i < group_elements; i += GROUP) {
    const uint at = get_group_id(1) * group_elements + i;
    const int row = at % product.tile_m, col = at / product.tile_m;
    if (row >= c.rest.rows || col >= c.rest.cols) continue;
    Number sum = from_real(0);
    _Pragma("unroll 8") for (uint slice = 0; slice < product.slices; ++slice) sum += slices[slice * size + at];
    update_element(c, row, col, sum);
  }
}
