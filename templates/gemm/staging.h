// Fills stages by asynchronous copies that every staging work-item makes. It takes any operands.
#ifndef KILN_STAGING_H
#define KILN_STAGING_H

#include "stage.h"

#define STAGING_REGISTERS (IS_NARROW ? 80 : 56)
#define STAGING_ARRIVALS (WARP_GROUP / WARP)

_Static_assert(TILE_M % 16 == 0 && TILE_N % 16 == 0, "each work-item must have whole chunks to copy");

typedef union {
  uint4 bits;
  Element at[CHUNK];
} Chunk;

// The row and k at which the i-th run of `length` elements starts, before swizzling.
INLINE int2 run_place(uint i, uint length, bool along_k) {
  const uint line = i * length / LINE, across = i * length % LINE;
  return along_k ? (int2)(line, across) : (int2)(line / LINE * LINE + across, line % LINE);
}

// A work-item's share of an operand's blocks: a run from each of several lines. One warp alone is slow at arithmetic,
// so all that blocks have in common is worked out once.
typedef struct {
  Panel own;  // from the first run on
  uint to;    // of that run, in bytes from a block's start
} Feed;

INLINE Feed make_feed(Panel panel, int length, bool along_k) {
  const int2 at = run_place((uint)forgotten(get_local_id(0)) % WARP_GROUP, length, along_k);
  const uint to = chunk_index(at.x, at.y, along_k) * 16 + (uint)(along_k ? at.y : at.x) % CHUNK * ELEMENT_BYTES;
  panel = moved_panel(panel, at.x, at.y);
  panel.first = (const __global Element*)forgotten_index((Index)panel.first);
  return (Feed){panel, forgotten(to)};
}

typedef struct {
  uint to;
  const __global Element* from;
  int count;  // of its elements that lie within the operand
} Copy;

INLINE Copy copy_at(uint block, Feed feed, int k, int i, int length, bool along_k, bool uncut) {
  const int2 at = run_place(i * WARP_GROUP, length, along_k), rest = (int2)(feed.own.rows, feed.own.depth - k);
  const int2 along = along_k ? at.yx : at, room = along_k ? rest.yx : rest;
  const int count = uncut ? (at.x < rest.x ? length : 0) : along.y < room.y ? clamp(room.x - along.x, 0, length) : 0;
  const __global Element* from =
      panel_at(feed.own, 0, k) + (ulong)(uint)along.y * line_stride(feed.own, along_k) + along.x;
  return (Copy){block + feed.to + i * WARP_GROUP * length * ELEMENT_BYTES, from, count};
}

// What lies past an edge is zero, so that sums there raise no doubt.
INLINE void copy_runs(uint block, Feed feed, int rows, int k, int length, bool along_k, bool uncut) {
  UNROLL
  for (int i = 0; i < rows * LINE / length / WARP_GROUP; ++i) {
    const Copy copy = copy_at(block, feed, k, i, length, along_k, uncut);
    if (uncut || length == 1)
      copy_async(copy.to, copy.from, length * ELEMENT_BYTES, copy.count > 0);
    else
      copy_async_part(copy.to, copy.from, copy.count * ELEMENT_BYTES);
  }
}

// The five aligned words that hold a chunk of 16-bit elements at any address. A word may reach one element outside
// the operand, but never outside its allocation.
typedef struct {
  uint at[5];
} Words;

INLINE int skipped_elements(Copy copy) { return (uint)(size_t)copy.from / 2 % 2; }

INLINE Words read_words(Copy copy) {
  const int skipped = skipped_elements(copy), end = copy.count > 0 ? copy.count + skipped : 0;
  Words words;
  UNROLL
  for (int i = 0; i < 5; ++i) words.at[i] = 2 * i < end ? ((const __global uint*)(copy.from - skipped))[i] : 0;
  return words;
}

INLINE void put_words(Copy copy, Words words) {
  uint4 chunk;
  UNROLL
  for (int i = 0; i < 4; ++i) {
    const uint pair = upsample(words.at[i + 1], words.at[i]) >> skipped_elements(copy) * 16;
    chunk[i] = copy.count >= 2 * i + 2 ? pair : copy.count == 2 * i + 1 ? pair & 0xFFFF : 0;
  }
  *(__local uint4*)(size_t)copy.to = chunk;
}

// For unaligned 16-bit lines, of which a work-item has four chunks in each LINE rows.
INLINE void shift_runs(uint block, Feed feed, int rows, int k, bool along_k) {
  _Pragma("unroll 1") for (int row = 0; row < rows; row += LINE) {
    const Feed part = {moved_panel(feed.own, forgotten(row), 0), feed.to + row * 128};
    Words words[4];
    UNROLL
    for (int i = 0; i < 4; ++i) words[i] = read_words(copy_at(block, part, k, i, CHUNK, along_k, false));
    UNROLL
    for (int i = 0; i < 4; ++i) put_words(copy_at(block, part, k, i, CHUNK, along_k, false), words[i]);
  }
}

INLINE void stage_diagonal_block(__local uint4* block, Panel panel, int rows, int k, bool along_k) {
  const int2 origin = run_place((uint)forgotten(get_local_id(0)) % WARP_GROUP, CHUNK, along_k);
  __local uint4* to = block + chunk_index(origin.x, origin.y, along_k);
  _Pragma("unroll 2") for (int i = 0; i < 8 * rows; i += WARP_GROUP) {
    const int2 at = origin + run_place(i, CHUNK, along_k);
    Chunk chunk;
    read_line(chunk.at, panel_line(panel, at.x, k + at.y, along_k), (Spread){CHUNK, 1, 1}, false);
    to[i] = chunk.bits;
  }
}

INLINE void stage_any_block(__local uint4* block, Panel panel, int rows, int k, bool along_k, bool triangular) {
  if (triangular && !starts_at(plain_blocks(panel, rows, LINE), k))
    return stage_diagonal_block(block, panel, rows, k, along_k);
  // Or else what each copy makes of these would be kept in registers.
  panel.rows = forgotten(panel.rows);
  if (along_k) panel.row_stride = forgotten(panel.row_stride);
  if (!along_k) panel.k_stride = forgotten(panel.k_stride);
  const uint to = local_address(block);
  if (has_aligned_packets(panel, along_k, CHUNK))
    copy_runs(to, make_feed(panel, CHUNK, along_k), rows, k, CHUNK, along_k, false);
  else if (IS_NARROW)
    shift_runs(to, make_feed(panel, CHUNK, along_k), rows, k, along_k);
  else
    copy_runs(to, make_feed(panel, 1, along_k), rows, k, 1, along_k, false);
}

INLINE void hand_over(Ring* ring) {
  mbarrier_await_copies(full_barrier(*ring));
  warp_arrive(full_barrier(*ring));
  *ring = next_stage(*ring);
}

// Stages general blocks for as long as no run is cut, and returns the k that it has come to.
INLINE int stage_uncut_blocks(Panel a, Panel b, __local Stage* stages, Ring* ring, int length) {
  const Feed a_feed = make_feed(a, length, A_ALONG_K), b_feed = make_feed(b, length, B_ALONG_K);
  int k = 0;
  _Pragma("unroll 1") for (; k + tile_k <= a.depth; k += tile_k) {
    wait_until_empty(*ring);
    copy_runs(local_address(stages[ring->stage].a), a_feed, TILE_M, forgotten(k), length, A_ALONG_K, true);
    copy_runs(local_address(stages[ring->stage].b), b_feed, TILE_N, forgotten(k), length, B_ALONG_K, true);
    hand_over(ring);
  }
  return k;
}

INLINE void stage_task(Call call, uint index, __local Stage* stages, Ring* ring) {
  const Task task = task_at(call, index, tile_k);
  const Panel a = a_panel(call, task), b = b_panel(call, task);
  const bool triangular = call.p.triangular_input;
  int k = 0;
  if (!triangular && has_whole_packets(a, TILE_M, A_ALONG_K, CHUNK) && has_whole_packets(b, TILE_N, B_ALONG_K, CHUNK))
    k = stage_uncut_blocks(a, b, stages, ring, CHUNK);
  else if (!triangular && CHUNK == 2)
    k = stage_uncut_blocks(a, b, stages, ring, 1);
  _Pragma("unroll 1") for (; k < task.depth; k += tile_k) {
    wait_until_empty(*ring);
    stage_any_block(stages[ring->stage].a, a, TILE_M, k, A_ALONG_K, triangular);
    stage_any_block(stages[ring->stage].b, b, TILE_N, k, B_ALONG_K, triangular);
    hand_over(ring);
  }
}

#endif
