// Lets the copy engine stage blocks, which frees the instruction slots and the power that a copy for each chunk takes.
//
// An OpenCL host cannot see device addresses, so each work-group writes tensor maps of its own into workspace. The
// planner gives it room only if both operands are aligned and the batch is strided.
#ifndef KILN_TENSOR_MAPS_H
#define KILN_TENSOR_MAPS_H

#include "hopper.h"
#include "lines.h"

#define MAP_BYTES 128
#define MAP_LINE 64  // elements in 128 bytes

enum { group_bytes = 2 * MAP_BYTES };

INLINE bool has_maps(Call call) { return call.p.prepared >= 0; }

INLINE __global char* own_map(Call call, int operand) {
  return (__global char*)call.workspace + call.p.prepared + get_group_id(0) * group_bytes + operand * MAP_BYTES;
}

#define SET_FIELD(field, value) __asm__ volatile("tensormap.replace.tile." field ", %1;" ::"r"(map), value : "memory")
#define FIELD_32(name) name ".shared::cta.b1024.b32 [%0]"
#define FIELD_64(name) name ".shared::cta.b1024.b64 [%0]"

// The dimensions are: along memory, across it, and the batch. A whole warp calls this.
INLINE void write_map(__global char* to, __local uint* draft, const __global Element* data, View view, int rows, int k,
                      int box_rows, bool along_k) {
  const uint map = local_address(draft), lane = get_local_id(0) % WARP;
  const Index line_bytes = (along_k ? view.row_stride : view.col_stride) * ELEMENT_BYTES;
  draft[lane] = 0;
  sync_warp();
  if (lane == 0) {
    SET_FIELD(FIELD_64("global_address"), "l"(data + view.offset));
    SET_FIELD(FIELD_32("rank"), "n"(3 - 1));
    SET_FIELD(FIELD_32("elemtype"), "n"(1));      // 16-bit integers
    SET_FIELD(FIELD_32("swizzle_mode"), "n"(3));  // 128 bytes
    SET_FIELD(FIELD_32("global_dim") ", 0", "r"(along_k ? k : rows));
    SET_FIELD(FIELD_32("global_dim") ", 1", "r"(along_k ? rows : k));
    SET_FIELD(FIELD_32("global_dim") ", 2", "r"(view.batch_stride == 0 ? 1 : INT_MAX));
    SET_FIELD(FIELD_64("global_stride") ", 0", "l"(line_bytes));
    SET_FIELD(FIELD_64("global_stride") ", 1", "l"(view.batch_stride * ELEMENT_BYTES));
    SET_FIELD(FIELD_32("box_dim") ", 0", "n"(MAP_LINE));
    SET_FIELD(FIELD_32("box_dim") ", 1", "r"(along_k ? box_rows : MAP_LINE));
    SET_FIELD(FIELD_32("box_dim") ", 2", "n"(1));
    SET_FIELD(FIELD_32("element_stride") ", 0", "n"(1));
    SET_FIELD(FIELD_32("element_stride") ", 1", "n"(1));
    SET_FIELD(FIELD_32("element_stride") ", 2", "n"(1));
  }
  sync_warp();
  __asm__ volatile(
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;"
      "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(to),
      "r"(map)
      : "memory");
}

// Staging warp 0 serves A, and warp 1 serves B. `drafts` is free again after the work-group's next barrier.
INLINE void write_maps(Call call, __local uint* drafts) {
  const uint warp = get_local_id(0) / WARP - 2 * WARP_GROUP / WARP;
  if (!has_maps(call)) return;
  if (warp == 0) write_map(own_map(call, 0), drafts, call.a, call.p.a, call.p.m, call.p.k, TILE_M, A_ALONG_K);
  if (warp == 1) write_map(own_map(call, 1), drafts + WARP, call.b, call.p.b, call.p.n, call.p.k, TILE_N, B_ALONG_K);
}

// `at` is the block's row, k and item. Arrives at the barrier, and keeps its phase open until the block is there.
INLINE void copy_block(const __global char* map, uint to, int3 at, int rows, bool along_k, uint barrier) {
  mbarrier_expect(barrier, rows * 128);
  UNROLL
  for (int row = 0; row < rows; row += along_k ? rows : MAP_LINE) {
    __asm__ volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], [%5];" ::
            "r"(to + row * 128),
        "l"(map), "r"(along_k ? at.y : at.x + row), "r"(along_k ? at.x : at.y), "r"(at.z), "r"(barrier)
        : "memory");
  }
}

// The other two warps only arrive, so that the barriers count the same with and without maps.
INLINE void stage_through_maps(Call call, Task task, __local Stage* stages, Ring* ring) {
  const uint warp = get_local_id(0) % WARP_GROUP / WARP;
  if (get_local_id(0) % WARP != 0) return;
  const int a_item = call.p.a.batch_stride == 0 ? 0 : task.corner.item,
            b_item = call.p.b.batch_stride == 0 ? 0 : task.corner.item;
  _Pragma("unroll 1") for (int k = task.k; k < task.k + task.depth; k += MAP_LINE) {
    const uint a = local_address(stages[ring->stage].a), b = local_address(stages[ring->stage].b),
               full = full_barrier(*ring);
    wait_until_empty(*ring);
    if (warp == 0)
      copy_block(own_map(call, 0), a, (int3)(task.corner.row, k, a_item), TILE_M, A_ALONG_K, full);
    else if (warp == 1)
      copy_block(own_map(call, 1), b, (int3)(task.corner.col, k, b_item), TILE_N, B_ALONG_K, full);
    else
      mbarrier_arrive(full);
    *ring = next_stage(*ring);
  }
}

#define BEFORE_ROLES(call, stages) write_maps(call, (__local uint*)(stages))

#endif
