// The multiplying warp groups of the split patterns, for stages of BLOCKS blocks of A.
//
// Each loads 64 columns of B and splits them in registers. To wgmma, B is therefore the left operand and the sums are
// C's transpose. Sums leave the tensor cores after every stage and are added up in float, which keeps truncation small.
#ifndef KILN_SPLIT_MULTIPLY_H
#define KILN_SPLIT_MULTIPLY_H

#include "split_block.h"
#include "warp_result.h"

enum {
  tile_m = BLOCK_ROWS,
  tile_n = TILE_N,
  tile_k = BLOCKS * BLOCK_DEPTH,
  slice_cost = (tile_k << 15) / (REAL_ROWS * TILE_N),
};

#define MULTIPLIERS (TILE_N / 64)
#define SUMS (REAL_ROWS / 2)
#define TRAY (8 * TRAY_PITCH(tile_m))
#define TAKING_TURNS (MULTIPLIERS == 2)
#define STEPS (BLOCKS * REAL_DEPTH / 16)

typedef struct {
  Block blocks[BLOCKS];
} Stage;

// A work-item holds two neighbouring columns of B, and four of each sixteen k's.
#define B_DEPTH (tile_k / 4)
#define B_SPREAD ((Spread){B_DEPTH, 4, 16})

typedef struct {
  Number at[2][B_DEPTH];
} ShareOfB;

typedef struct {
  Panel panel;
  int k;  // the first in a stage
  Starts whole, aligned;
} SourceOfB;

INLINE SourceOfB source_of_b(Panel b) {
  const uint id = get_local_id(0);
  const Panel own = panel_from(b, id / 4 * 2);
  const bool aligned = is_aligned(own.first, line_stride(own, B_ALONG_K), B_ALONG_K ? 16 : sizeof(Packet));
  return (SourceOfB){own, id % 4 * 4, whole_blocks(own, 2, tile_k, true), whole_blocks(own, 2, tile_k, aligned)};
}

INLINE ShareOfB fetch_aligned_b(SourceOfB b, int k) {
  const __global Element* first = panel_at(b.panel, 0, k + b.k);
  const uint stride = forgotten(line_stride(b.panel, B_ALONG_K));
  ShareOfB share;
  const int count = B_ALONG_K ? 16 / NUMBER_BYTES : 2;
  UNROLL
  for (int i = 0; i < 2 * B_DEPTH; i += count) {
    const int col = B_ALONG_K ? i / B_DEPTH : 0, at = B_ALONG_K ? i % B_DEPTH : i / 2,
              k_offset = spread_at(B_SPREAD, at);
    const __global Element* from =
        B_ALONG_K ? first + (ulong)col * stride + k_offset : first + (ulong)k_offset * stride;
    const float4 x = load_floats(from, count << IS_COMPLEX);
    UNROLL
    for (int e = 0; e < count; ++e)
      share.at[B_ALONG_K ? col : e][B_ALONG_K ? at + e : at] = from_parts(x[e << IS_COMPLEX], x[e << IS_COMPLEX | 1]);
  }
  return share;
}

INLINE ShareOfB fetch_b_by_elements(SourceOfB b, int k, bool whole) {
  ShareOfB share;
  UNROLL
  for (int col = 0; col < 2; ++col) read_line(share.at[col], panel_line(b.panel, col, k + b.k, true), B_SPREAD, whole);
  return share;
}

INLINE ShareOfB fetch_b(SourceOfB b, int k) {
  if (starts_at(b.aligned, k)) return fetch_aligned_b(b, k);
  k = forgotten(k);
  return starts_at(b.whole, k) ? fetch_b_by_elements(b, k, true) : fetch_b_by_elements(b, k, false);
}

// wgmma's registers for one step of sixteen real k's.
INLINE Split split_b(ShareOfB share, int step, bool conjugate, uint* residue) {
  Number x[8];
  UNROLL
  for (int i = 0; i < 8; ++i) x[i] = share.at[i / 2 % 2][(step >> IS_COMPLEX) * 4 + i / 4 * 2 + i % 2];
  return split_parts(x, IS_COMPLEX && step % 2, conjugate, residue);
}

INLINE void wgmma(float* sums, uint4 left, ulong right, bool accumulate) {
  __asm__ volatile("{ .reg .pred p; setp.ne.b32 p, %[accumulate], 0;" WGMMA_TEXT(
                       REAL_ROWS) ", {%[x], %[y], %[z], %[w]}, %[right], p, 1, 1, %[transpose]; }"
                   : WGMMA_SUMS(REAL_ROWS, sums)
                   : [x] "r"(left.x), [y] "r"(left.y), [z] "r"(left.z), [w] "r"(left.w), [right] "l"(right),
                     [accumulate] "r"((int)accumulate), [transpose] "n"(A_ALONG_K));
}

// `a` is the stage's address over 16.
INLINE void start_stage(float* sums, const Split* b, uint a) {
  wgmma_begin();
  UNROLL
  for (int i = 0; i < TERMS * STEPS; ++i) {
    const int2 pieces = term_pieces(i / STEPS);
    const int step = i % STEPS, core_column = (step / 2 * PIECES + pieces.x) * (REAL_DEPTH / 8) + step % 2 * 2;
    wgmma(sums, b[step].piece[pieces.y], wgmma_descriptor(a + core_column * REAL_ROWS, 16 * REAL_ROWS, 128, false),
          i > 0);
  }
  wgmma_commit();
}

// The warp groups take turns at the tensor cores, so that one adds and splits while the other multiplies.
INLINE void multiply_task(Call call, uint index, const __local Stage* stages, Ring* ring, __local Number* tray) {
  const uint id = get_local_id(0), group = warp_uniform(id / WARP_GROUP);
  const Task task = task_at(call, index, tile_k);
  const SourceOfB b = source_of_b(b_panel(call, task));
  float totals[SUMS] = {0}, stage_sums[SUMS];
  uint residue = 0;
  ShareOfB share = fetch_b(b, 0);
  const Pending pending = pending_task(task, index, tile_k);
  _Pragma("unroll 1") for (int k = 0; k < b.panel.depth; k += tile_k) {
    Split steps[STEPS];
    UNROLL
    for (int step = 0; step < STEPS; ++step) steps[step] = split_b(share, step, b.panel.conjugate, &residue);
    if (k + tile_k < b.panel.depth) share = fetch_b(b, k + tile_k);
    wait_until_full(*ring);
    if (TAKING_TURNS) wait_for_turn(group);
    start_stage(stage_sums, steps, local_address(stages) / 16 + ring->stage * (uint)(sizeof(Stage) / 16));
    if (TAKING_TURNS) pass_turn(group);
    WGMMA_WAIT(0);
    wgmma_settle(stage_sums, SUMS);
    if (id % WARP == 0) mbarrier_arrive(empty_barrier(*ring));
    *ring = next_stage(*ring);
    UNROLL
    for (int i = 0; i < SUMS; ++i) totals[i] += stage_sums[i];
  }

  const Spread rows = {tile_m / 4, 2, 8}, cols = {2, 2, 2};
  Number sums[tile_m / 2];
  UNROLL
  for (int i = 0; i < tile_m / 2; ++i) {
    const int row = i % rows.count, at = row / 2 * 4 + i / rows.count * 2 + row % 2;
    sums[i] = from_parts(totals[at], totals[at + IS_COMPLEX * SUMS / 2]);
  }
  const bool doubt = warp_any(is_inexact(residue) || split_in_doubt(totals, SUMS, call.p.k));
  const WarpPart part = {(int2)(0, id / WARP * 16), rows, cols, id % 4 * 2, id % WARP / 4, 8, 2};
  finish_warp_part(call, pending, doubt, sums, part, tray);
}

#endif
