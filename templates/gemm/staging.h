// Stages blocks of A and B unchanged, by asynchronous copies, for a pattern that has defined TILE_M and TILE_N.
//
// A block is lines of 128 bytes that run as the operand's memory does: one for each row if that is along k, and else
// one for each k of each LINE rows. The 16-byte chunks of a line are swizzled by its number, as wgmma expects, which
// also lets a warp read across lines without bank conflicts.
#ifndef KILN_STAGING_H
#define KILN_STAGING_H

#include "hopper.h"
#include "lines.h"

#define CHUNK (16 / ELEMENT_BYTES)
#define LINE (8 * CHUNK)
#define STAGING_REGISTERS 56
#define STAGING_ARRIVALS (WARP_GROUP / WARP)

enum { tile_m = TILE_M, tile_n = TILE_N, tile_k = LINE };

_Static_assert(TILE_M % LINE == 0 && TILE_N % LINE == 0, "lines must divide the tile");

typedef union {
  uint4 bits;
  Element at[CHUNK];
} Chunk;

typedef struct {
  uint4 a[8 * TILE_M], b[8 * TILE_N];
} Stage;

// The index in a block of the chunk that holds an element.
INLINE uint chunk_index(uint row, uint k, bool along_k) {
  const uint line = along_k ? row : row / LINE * LINE + k, chunk = (along_k ? k : row % LINE) / CHUNK;
  return line * 8 + (chunk ^ line % 8);
}

// The row and k at which the i-th chunk starts, before swizzling.
INLINE int2 chunk_place(uint i, bool along_k) {
  const uint line = i / 8, across = i % 8 * CHUNK;
  return along_k ? (int2)(line, across) : (int2)(line / LINE * LINE + across, line % LINE);
}

// `whole` promises that no chunk is cut by an edge. What lies past one is zero, so that sums there raise no doubt.
INLINE void copy_chunks(__local uint4* to, Panel panel, int rows, int k, bool along_k, int2 origin, bool aligned,
                        bool whole) {
  const __global Element* first = panel_at(panel, origin.x, k + origin.y);
  const uint stride = forgotten(line_stride(panel, along_k));
  const int2 rest = (int2)(forgotten(panel.rows), panel.depth - k) - origin;
  UNROLL
  for (int i = 0; i < 8 * rows; i += WARP_GROUP) {
    const int2 at = chunk_place(i, along_k), along = along_k ? at.yx : at, room = along_k ? rest.yx : rest;
    const __global Element* from = first + (ulong)along.y * stride + along.x;
    const int count = whole ? (at.x < rest.x ? CHUNK : 0) : along.y < room.y ? clamp(room.x - along.x, 0, CHUNK) : 0;
    if (aligned) {
      copy_async_16(local_address(to + i), from, count * ELEMENT_BYTES);
    } else {
      UNROLL
      for (int e = 0; e < 2; ++e) copy_async_8(local_address(to + i) + 8 * e, from + e, e < count ? 8 : 0);
    }
  }
}

INLINE void stage_block(__local uint4* block, Panel panel, Starts whole, int rows, int k, bool along_k) {
  const int2 origin = chunk_place(get_local_id(0) % WARP_GROUP, along_k);
  __local uint4* to = block + chunk_index(origin.x, origin.y, along_k);
  const bool aligned = is_aligned(panel.first, line_stride(panel, along_k), 16);
  if (starts_at(whole, k)) {
    if (aligned) return copy_chunks(to, panel, rows, k, along_k, origin, true, true);
    if (ELEMENT_BYTES == 8) return copy_chunks(to, panel, rows, k, along_k, origin, false, true);
  } else if (starts_at(plain_blocks(panel, rows, LINE), k)) {
    if (aligned) return copy_chunks(to, panel, rows, k, along_k, origin, true, false);
    if (ELEMENT_BYTES == 8) return copy_chunks(to, panel, rows, k, along_k, origin, false, false);
  }
  _Pragma("unroll 2") for (int i = 0; i < 8 * rows; i += WARP_GROUP) {
    const int2 at = origin + chunk_place(i, along_k);
    Chunk chunk;
    read_line(chunk.at, panel_line(panel, at.x, k + at.y, along_k), (Spread){CHUNK, 1, 1}, false);
    to[i] = chunk.bits;
  }
}

#if IS_NARROW
#include "tensor_maps.h"
#endif

INLINE void stage_task(Call call, uint index, __local Stage* stages, Ring* ring) {
  const Task task = task_at(call, index, tile_k);
#if IS_NARROW
  if (has_maps(call)) return stage_through_maps(call, task, stages, ring);
#endif
  const Panel a = a_panel(call, task), b = b_panel(call, task);
  const Starts a_whole = packet_blocks(a, TILE_M, LINE, A_ALONG_K, CHUNK);
  const Starts b_whole = packet_blocks(b, TILE_N, LINE, B_ALONG_K, CHUNK);
  _Pragma("unroll 1") for (int k = 0; k < task.depth; k += tile_k) {
    wait_until_empty(*ring);
    stage_block(stages[ring->stage].a, a, a_whole, TILE_M, k, A_ALONG_K);
    stage_block(stages[ring->stage].b, b, b_whole, TILE_N, k, B_ALONG_K);
    mbarrier_await_copies(full_barrier(*ring));
    warp_arrive(full_barrier(*ring));
    *ring = next_stage(*ring);
  }
}

#endif
