// Adds up the slices of each sliced tile, always in the same order, and updates C with the sum.
#include "task.h"

#define GROUP (KILN_CPU ? 1 : 128)

// What a work-group takes at a time.
enum { group_elements = GROUP * PACKET, kiln_groups_per_unit = KILN_CPU ? 1 : 4 };

// Dimension 0 counts the sliced tiles, and the work-groups of dimension 1 share one.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void gather(GEMM_ARGUMENTS) {
  const Result c = tile_task(GEMM_CALL, product.whole_tiles + get_group_id(0)).c;
  const Index size = (Index)product.tile_m * product.tile_n;
  const __global Number* slices = workspace + product.partials + get_group_id(0) * product.slices * size;
  const uint end = product.tile_m * c.rest.cols, step = get_num_groups(1) * group_elements;
  for (uint at = get_group_id(1) * group_elements + get_local_id(0) * PACKET; at < end; at += step) {
    const int row = at % product.tile_m, col = at / product.tile_m;
    if (row >= c.rest.rows) continue;
    NumberPacket sum = {0};
    _Pragma("unroll 16") for (uint slice = 0; slice < product.slices; ++slice) {
      const NumberPacket part = {*(const __global uint4*)(slices + slice * size + at)};
      UNROLL
      for (int i = 0; i < PACKET; ++i) sum.at[i] += part.at[i];
    }
    update_result(result_from(c, row, col), sum.at, (Spread){PACKET, PACKET, PACKET}, (Spread){1, 1, 1});
  }
}
