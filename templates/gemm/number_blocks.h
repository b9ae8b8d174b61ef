// Blocks of Numbers in local memory, as [k][row], for a pattern that has defined PADDING.
#ifndef KILN_NUMBER_BLOCKS_H
#define KILN_NUMBER_BLOCKS_H

#include "packets.h"

#define PITCH(rows, along_k) ((rows) + PADDING(along_k))
#define BLOCK_CHUNKS(rows, along_k) (TILE_K * PITCH(rows, along_k) / PACKET)

INLINE void put(__local uint4* block, const Packet* packets, Panel panel, int rows, bool along_k) {
  UNROLL
  for (int i = 0; i < PACKETS(rows); ++i) {
    if (!has_packet(i, rows)) continue;
    const int2 at = packet_place(get_local_id(0), i, rows, along_k);
    __local Number* to = (__local Number*)block + at.y * PITCH(rows, along_k) + at.x;
    const Packet fetched = arrived(packets[i]);
    NumberPacket packet;
    UNROLL
    for (int e = 0; e < PACKET; ++e) {
      packet.at[e] = conjugate_if(panel.conjugate, to_number(fetched.at[e]));
      if (along_k) to[e * PITCH(rows, along_k)] = packet.at[e];
    }
    if (!along_k) *(__local uint4*)to = packet.bits;
  }
}

// Reads a work-item's rows of one k, from `row` on.
INLINE void take(Number* share, const __local uint4* block, int rows, bool along_k, int row, int k, Spread spread) {
  UNROLL
  for (int i = 0; i < spread.count; i += spread.run) {
    const __local Number* run = (const __local Number*)block + k * PITCH(rows, along_k) + row + spread_at(spread, i);
    NumberPacket packet;
    if (spread.run == PACKET) packet.bits = *(const __local uint4*)run;
    UNROLL
    for (int e = 0; e < spread.run; ++e) share[i + e] = spread.run == PACKET ? packet.at[e] : run[e];
  }
}

#endif
