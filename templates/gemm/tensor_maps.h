// Lets the copy engine fill stages, which frees the instruction slots and the power that a copy for each chunk takes.
//
// An OpenCL host cannot see device addresses, so each work-group writes tensor maps of its own into workspace. The
// planner takes another variant unless there is room for them, both operands are general and aligned, and the batch
// is strided.
#ifndef KILN_TENSOR_MAPS_H
#define KILN_TENSOR_MAPS_H

#include "stage.h"

#define STAGING_REGISTERS 40
#define STAGING_ARRIVALS (WARP_GROUP / WARP)
#define TAKES_TRIANGLES 0
#define MAP_BYTES 128

enum { group_bytes = WARP_GROUP / WARP * MAP_BYTES };

// The engine takes three times as long to fill a line with zeros as to copy it, so the rows past an edge are left as
// they are; their sums are never written. Each staging warp has a map: 0 and 1 for the whole blocks of A and B, and 2
// and 3 for those at the edge.
INLINE uint staging_warp(void) { return warp_uniform(get_local_id(0) / WARP - MULTIPLIERS * WARP_GROUP / WARP); }

INLINE __global char* own_map(Call call, uint warp) {
  return (__global char*)call.workspace + call.p.prepared + get_group_id(0) * group_bytes + warp * MAP_BYTES;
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
    SET_FIELD(FIELD_32("box_dim") ", 0", "n"(LINE));
    SET_FIELD(FIELD_32("box_dim") ", 1", "r"(along_k ? box_rows : LINE));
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

// `drafts` is free again after the work-group's next barrier.
INLINE void write_maps(Call call, __local uint* drafts) {
  const uint warp = staging_warp();
  if (warp >= WARP_GROUP / WARP) return;
  const Product p = call.p;
  const bool is_a = warp % 2 == 0;
  const uint rows = is_a ? p.m : p.n, edge = is_a ? (p.m - 1u) % TILE_M + 1 : (p.n - 1u) % TILE_N + 1;
  write_map(own_map(call, warp), drafts + warp * WARP, is_a ? call.a : call.b, is_a ? p.a : p.b, rows, p.k,
            warp >= 2 ? edge
            : is_a    ? TILE_M
                      : TILE_N,
            is_a ? A_ALONG_K : B_ALONG_K);
}

#define BEFORE_ROLES(call, stages) write_maps(call, (__local uint*)(stages))

// `at` is the block's row, k and item. Arrives at the barrier, and keeps its phase open until the block is there.
INLINE void copy_block(const __global char* map, uint to, int3 at, int rows, bool along_k, uint barrier) {
  mbarrier_expect(barrier, (along_k ? rows : (rows + LINE - 1) & -LINE) * 128);
  _Pragma("unroll 1") for (int row = 0; row < rows; row += along_k ? rows : LINE) {
    __asm__ volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], [%5];" ::
            "r"(to + row * 128),
        "l"(map), "r"(along_k ? at.y : at.x + row), "r"(along_k ? at.x : at.y), "r"(at.z), "r"(barrier)
        : "memory");
  }
}

INLINE void stage_task(Call call, uint index, __local Stage* stages, Ring* ring) {
  const uint warp = staging_warp();
  const bool is_a = warp % 2 == 0;
  const Task task = task_at(call, index, tile_k);
  const int rows = is_a ? task.c.rest.rows : task.c.rest.cols, first = is_a ? task.corner.row : task.corner.col;
  const int item = (is_a ? call.p.a : call.p.b).batch_stride == 0 ? 0 : task.corner.item;
  const bool copies = (rows < (is_a ? TILE_M : TILE_N)) == (warp >= 2) && get_local_id(0) % WARP == 0;
  // A warp that has nothing to copy still arrives, and keeps its lanes in step, so that none can fall a lap behind.
  _Pragma("unroll 1") for (int k = task.k; k < task.k + task.depth; k += LINE) {
    const uint to = local_address(is_a ? stages[ring->stage].a : stages[ring->stage].b);
    wait_until_empty(*ring);
    sync_warp();
    if (copies)
      copy_block(own_map(call, warp), to, (int3)(first, k, item), rows, is_a ? A_ALONG_K : B_ALONG_K,
                 full_barrier(*ring));
    else if (get_local_id(0) % WARP == 0)
      mbarrier_arrive(full_barrier(*ring));
    *ring = next_stage(*ring);
  }
}

#endif
