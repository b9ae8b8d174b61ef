// Adds up the slices of each sliced tile, always in the same order, and updates C with the sum.
#include "task.h"

enum { group_size = KILN_CPU ? 1 : 256, packet = PACKET, in_flight = 8, kiln_groups_per_unit = KILN_CPU ? 1 : 4 };

// A group of one needs none, and PoCL 5 crashes on these.
INLINE void group_barrier(void) {
#if !KILN_CPU
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

INLINE NumberPacket plus(NumberPacket x, NumberPacket y) {
  UNROLL
  for (int i = 0; i < PACKET; ++i) x.at[i] += y.at[i];
  return x;
}

// Slices `first`, `first + step` and so on of one packet.
INLINE NumberPacket sum_of_slices(const __global Number* first_slice, Index tile_size, uint first, uint step,
                                  uint slices) {
  NumberPacket sum = {0};
  _Pragma("unroll 1") for (; first < slices; first += in_flight * step) {
    NumberPacket parts[in_flight] = {0};
    UNROLL
    for (uint i = 0; i < in_flight; ++i)
      if (first + i * step < slices)
        parts[i].bits = *(const __global uint4*)(first_slice + (first + i * step) * tile_size);
    UNROLL
    for (int i = 0; i < in_flight; ++i) sum = plus(sum, parts[i]);
  }
  return sum;
}

// Dimension 0 counts the sliced tiles, and the work-groups of dimension 1 share one. A work-group takes `width` packets
// at a time, and its work-items divide the slices of each among them.
__kernel __attribute__((reqd_work_group_size(group_size, 1, 1))) void gather(GEMM_ARGUMENTS, uint width) {
  __local NumberPacket shares[group_size];
  const uint id = get_local_id(0), end = product.tile_m * min(product.tile_n, product.n);
  const Result c = tile_task(GEMM_CALL, product.whole_tiles + get_group_id(0)).c;
  const Index tile_size = (Index)product.tile_m * product.tile_n;
  const __global Number* tile = workspace + product.partials + get_group_id(0) * product.slices * tile_size;
  for (uint start = get_group_id(1) * width * PACKET; start < end; start += get_num_groups(1) * width * PACKET) {
    const uint at = start + id % width * PACKET;
    const int row = at % product.tile_m, col = at / product.tile_m;
    const bool inside = row < c.rest.rows && col < c.rest.cols;
    NumberPacket sum = sum_of_slices(tile + at, tile_size, id / width, group_size / width, inside ? product.slices : 0);
    shares[id] = sum;
    group_barrier();
    if (inside && id < width) {
      for (uint other = id + width; other < group_size; other += width) sum = plus(sum, shares[other]);
      update_result(result_from(c, row, col), sum.at, (Spread){PACKET, PACKET, PACKET}, (Spread){1, 1, 1});
    }
    group_barrier();
  }
}
