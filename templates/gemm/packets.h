// Fetches blocks of A and B into registers, for a pattern that has defined GROUP and TILE_K.
#ifndef KILN_PACKETS_H
#define KILN_PACKETS_H

#include "lines.h"

// How many packets of a block a work-item holds.
#define PACKETS(rows) (((rows) * TILE_K / PACKET + GROUP - 1) / GROUP)

_Static_assert(TILE_M % PACKET == 0 && TILE_N % PACKET == 0 && TILE_K % PACKET == 0, "packets must divide the tile");
_Static_assert(GROUP* PACKET % (A_ALONG_K ? TILE_K : TILE_M) == 0 &&
                   GROUP * PACKET % (B_ALONG_K ? TILE_K : TILE_N) == 0,
               "a packet for each work-item must be whole lines of a block");

// The row and k at which a work-item's i-th packet of a block starts.
INLINE int2 packet_place(uint id, int i, int rows, bool along_k) {
  const uint index = id + i * GROUP, line = (along_k ? TILE_K : rows) / PACKET;
  const int2 at = (int2)(index % line * PACKET, index / line);
  return along_k ? at.yx : at;
}

INLINE bool has_packet(int i, int rows) {
  return (i + 1) * GROUP * PACKET <= rows * TILE_K || (get_local_id(0) + i * GROUP) * PACKET < rows * TILE_K;
}

// A panel, and the blocks of it that need no checks.
typedef struct {
  Panel panel;
  Starts uncut;
  const __global Element* first;  // this work-item's first packet
  int rows;                       // of the panel, from that packet on
} Source;

INLINE Source make_source(Panel panel, int rows, bool along_k) {
  const int2 at = packet_place(get_local_id(0), 0, rows, along_k);
  return (Source){panel, packet_blocks(panel, rows, TILE_K, along_k, PACKET), panel_at(panel, at.x, at.y),
                  panel.rows - at.x};
}

// The bits as they are now. Without this, LLVM takes 16-bit elements apart, and waits for them, as they are loaded.
INLINE Packet arrived(Packet packet) {
#if IS_NARROW && defined(__NVPTX__)
  packet.bits = (uint2)(forgotten(packet.bits.x), forgotten(packet.bits.y));
#endif
  return packet;
}

// Packets past the last row stay zero.
INLINE void fetch_uncut(Packet* packets, Source source, int k, int rows, bool along_k, bool aligned) {
  const uint stride = forgotten(line_stride(source.panel, along_k));
  const __global Element* first = source.first + (ulong)(uint)forgotten(k) * (along_k ? 1 : stride);
  UNROLL
  for (int i = 0; i < PACKETS(rows); ++i) {
    const int2 at = packet_place(0, i, rows, along_k);
    const __global Element* from = first + (ulong)(along_k ? at.x : at.y) * stride;
    if (!has_packet(i, rows) || at.x >= source.rows) continue;
    if (aligned) {
      packets[i] = read_packet(from);
    } else {
      Packet packet;
      UNROLL
      for (int e = 0; e < PACKET; ++e) packet.at[e] = from[e];
      packets[i] = arrived(packet);
    }
  }
}

INLINE void fetch(Packet* packets, Source source, int k, int rows, bool along_k) {
  const Panel panel = source.panel;
  if (starts_at(source.uncut, k)) {
    if (has_aligned_packets(panel, along_k, PACKET))
      fetch_uncut(packets, source, k, rows, along_k, true);
    else
      fetch_uncut(packets, source, k, rows, along_k, false);
  } else {
    UNROLL
    for (int i = 0; i < PACKETS(rows); ++i) {
      const int2 at = packet_place(forgotten(get_local_id(0)), i, rows, along_k);
      const Line line = panel_line(panel, at.x, k + at.y, along_k);
      Packet packet = {0};
      if (has_packet(i, rows)) read_line(packet.at, line, (Spread){PACKET, 1, 1}, false);
      packets[i] = arrived(packet);
    }
  }
}

// For an operand that is general or mirrored. Like the others, it leaves conjugating the whole to `put`.
INLINE void fetch_elements(Packet* packets, const __global Element* data, View view, Extent size, int k, int rows,
                           bool along_k) {
  const Index shift = view.diagonal;
  const bool mirrored = view.flags & VIEW_MIRRORED, hermitian = IS_COMPLEX && (view.flags & VIEW_HERMITIAN);
  UNROLL
  for (int i = 0; i < PACKETS(rows) * PACKET; ++i) {
    const int2 at = packet_place(forgotten(get_local_id(0)), i / PACKET, rows, along_k) +
                    (along_k ? (int2)(0, k + i % PACKET) : (int2)(i % PACKET, k));
    const bool image = mirrored && !is_stored(view, at.x, at.y);
    Element x = 0;
    if (has_packet(i / PACKET, rows) && at.x < size.rows && at.y < size.cols)
      x = data[strided_position(view, image ? at.y + shift : at.x, image ? at.x - shift : at.y)];
#if IS_COMPLEX
    if (hermitian) x.y = at.x - at.y == shift ? 0 : image ? -x.y : x.y;
#endif
    packets[i / PACKET].at[i % PACKET] = x;
  }
}

#endif
