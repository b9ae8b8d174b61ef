// GEMM for any GPU. A work-group keeps two blocks of each operand in local memory, and fetches the next into registers
// while it multiplies the present one. Each work-item sums ITEM_M x ITEM_N elements of the tile.
#include "panel.h"

enum {
  tile_m = TILE_M,
  tile_n = TILE_N,
  tile_k = TILE_K,
  kiln_groups_per_unit = GROUPS_PER_UNIT,
  slice_cost = 4 * TILE_K + 64,
};

#define ITEMS_DOWN (TILE_M / ITEM_M)
#define ITEMS_ACROSS (TILE_N / ITEM_N)
#define GROUP (ITEMS_DOWN * ITEMS_ACROSS)
#define RUN(count) ((count) < PACKET ? (count) : PACKET)
// One packet of padding spreads the transposing writes over the banks.
#define PITCH(rows) ((rows) + PACKET)
#define PACKETS(rows) (((rows) * TILE_K / PACKET + GROUP - 1) / GROUP)

_Static_assert(TILE_M % ITEM_M == 0 && TILE_N % ITEM_N == 0, "a work-item's share must divide the tile");
_Static_assert(ITEM_M % RUN(ITEM_M) == 0 && ITEM_N % RUN(ITEM_N) == 0, "a work-item's share must be whole packets");
_Static_assert(TILE_M % PACKET == 0 && TILE_N % PACKET == 0 && TILE_K % PACKET == 0, "packets must divide the tile");

typedef union {
  uint4 bits;
  Number at[PACKET];
} LocalPacket;

// The row and k at which a work-item's i-th packet of a block starts.
INLINE int2 packet_place(uint id, int i, int rows, bool along_k) {
  const uint index = id + i * GROUP, line = (along_k ? TILE_K : rows) / PACKET;
  const int2 at = (int2)(index % line * PACKET, index / line);
  return along_k ? at.yx : at;
}

INLINE bool has_packet(int i, int rows) {
  return (i + 1) * GROUP * PACKET <= rows * TILE_K || (get_local_id(0) + i * GROUP) * PACKET < rows * TILE_K;
}

INLINE void fetch(Packet* packets, Panel panel, int k, int rows, bool along_k) {
  const bool whole = is_whole_block(panel, rows, TILE_K, k);
  const bool aligned = is_aligned(panel.first, line_stride(panel, along_k), sizeof(Packet));
  if (whole && aligned) {
    UNROLL
    for (int i = 0; i < PACKETS(rows); ++i) {
      const int2 at = packet_place(get_local_id(0), i, rows, along_k);
      if (has_packet(i, rows)) packets[i] = read_packet(panel_at(panel, at.x, k + at.y));
    }
  } else {
    UNROLL
    for (int i = 0; i < PACKETS(rows); ++i) {
      const int2 at = packet_place(forgotten(get_local_id(0)), i, rows, along_k);
      const Line line = panel_line(panel, at.x, k + at.y, along_k);
      if (has_packet(i, rows)) read_line(packets[i].at, line, (Spread){PACKET, 1, 1}, false);
    }
  }
}

INLINE void put(__local Number* block, const Packet* packets, Panel panel, int rows, bool along_k) {
  UNROLL
  for (int i = 0; i < PACKETS(rows); ++i) {
    if (!has_packet(i, rows)) continue;
    const int2 at = packet_place(get_local_id(0), i, rows, along_k);
    __local Number* to = block + at.y * PITCH(rows) + at.x;
    LocalPacket packet;
    UNROLL
    for (int e = 0; e < PACKET; ++e) {
      packet.at[e] = conjugate_if(panel.conjugate, to_number(packets[i].at[e]));
      if (along_k) to[e * PITCH(rows)] = packet.at[e];
    }
    if (!along_k) *(__local uint4*)to = packet.bits;
  }
}

INLINE void take(Number* share, const __local Number* first, Spread spread) {
  UNROLL
  for (int i = 0; i < spread.count; i += spread.run) {
    const __local Number* run = first + spread_at(spread, i);
    LocalPacket packet;
    if (spread.run == PACKET) packet.bits = *(const __local uint4*)run;
    UNROLL
    for (int e = 0; e < spread.run; ++e) share[i + e] = spread.run == PACKET ? packet.at[e] : run[e];
  }
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void multiply(GEMM_ARGUMENTS) {
  __local Number a_blocks[2][TILE_K * PITCH(TILE_M)] __attribute__((aligned(16)));
  __local Number b_blocks[2][TILE_K * PITCH(TILE_N)] __attribute__((aligned(16)));
  const Spread rows = {ITEM_M, RUN(ITEM_M), RUN(ITEM_M) * ITEMS_DOWN};
  const Spread cols = {ITEM_N, RUN(ITEM_N), RUN(ITEM_N) * ITEMS_ACROSS};
  const int row = (uint)get_local_id(0) % ITEMS_DOWN * rows.run, col = (uint)get_local_id(0) / ITEMS_DOWN * cols.run;
  const Task task = task_at(GEMM_CALL, get_group_id(0), TILE_K);
  const Panel a = a_panel(GEMM_CALL, task), b = b_panel(GEMM_CALL, task);

  Number sums[ITEM_M * ITEM_N];
  clear_sums(sums, rows, cols);
  Packet a_next[PACKETS(TILE_M)], b_next[PACKETS(TILE_N)];
  fetch(a_next, a, 0, TILE_M, A_ALONG_K);
  fetch(b_next, b, 0, TILE_N, B_ALONG_K);
  for (int k = 0, side = 0; k < task.depth; k += TILE_K, side ^= 1) {
    put(a_blocks[side], a_next, a, TILE_M, A_ALONG_K);
    put(b_blocks[side], b_next, b, TILE_N, B_ALONG_K);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (k + TILE_K < task.depth) {
      fetch(a_next, a, k + TILE_K, TILE_M, A_ALONG_K);
      fetch(b_next, b, k + TILE_K, TILE_N, B_ALONG_K);
    }
    UNROLL
    for (int step = 0; step < TILE_K; ++step) {
      Number x[ITEM_M], y[ITEM_N];
      take(x, a_blocks[side] + step * PITCH(TILE_M) + row, rows);
      take(y, b_blocks[side] + step * PITCH(TILE_N) + col, cols);
      add_outer_product(sums, x, y, rows, cols);
    }
  }
  const Task again = task_at(GEMM_CALL, forgotten(get_group_id(0)), TILE_K);
  finish_task(GEMM_CALL, again, multiplied_a_zero(again, sums, ITEM_M * ITEM_N), sums, row, col, rows, cols);
}
