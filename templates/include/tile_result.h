// C = alpha sums + beta C for the sums that one work-item holds in registers.
#ifndef KILN_TILE_RESULT_H
#define KILN_TILE_RESULT_H

#include "tile.h"

// Elements that move in one access. A template whose sums lie in other runs defines it first.
#ifndef PACKET
#define PACKET (16 / NUMBER_BYTES)
#endif

// Memory is read and written as bits, which compilers keep as one access.
#if PACKET * ELEMENT_BYTES == 16
typedef uint4 PacketBits;
#elif PACKET * ELEMENT_BYTES == 8
typedef uint2 PacketBits;
#else
typedef uint PacketBits;
#endif

typedef union {
  PacketBits bits;
  Element at[PACKET];
} Packet;

// Sixteen bytes of sums, or of a block in local memory.
typedef union {
  uint4 bits;
  Number at[16 / NUMBER_BYTES];
} NumberPacket;

INLINE Packet read_packet(const __global Element* first) { return (Packet){*(const __global PacketBits*)first}; }

// Whether every `stride`-th element from `first` starts at a multiple of `bytes`.
INLINE bool is_aligned(const __global Element* first, Index stride, int bytes) {
  return ((uint)(size_t)first | (uint)stride * (uint)sizeof(Element)) % bytes == 0;
}

// The rows or columns that a work-item holds: `count` in all, in runs of neighbours that start `stride` apart.
typedef struct {
  int count, run, stride;
} Spread;

INLINE int spread_at(Spread spread, int i) { return i / spread.run * spread.stride + i % spread.run; }

// Sums are held a column after another.
INLINE void clear_sums(Number* sums, Spread rows, Spread cols) {
  UNROLL
  for (int i = 0; i < rows.count * cols.count; ++i) sums[i] = from_real(0);
}

INLINE void add_outer_product(Number* sums, const Number* x, const Number* y, Spread rows, Spread cols) {
  UNROLL
  for (int j = 0; j < cols.count; ++j) {
    UNROLL
    for (int i = 0; i < rows.count; ++i) sums[j * rows.count + i] = times_plus(x[i], y[j], sums[j * rows.count + i]);
  }
}

// The part of an output from some corner on. Its rows are adjacent in memory.
typedef struct {
  __global Element* data;
  View view;
  Extent rest;
  Number alpha, beta;
} Result;

INLINE Result result_from(Result c, int row, int col) {
  c.view = moved(c.view, row, col);
  c.rest = (Extent){c.rest.rows - row, c.rest.cols - col};
  return c;
}

INLINE bool is_wide(Result c) { return IS_NARROW && (c.view.flags & VIEW_WIDE); }

// The rows [x, y) of a column that are to be written.
INLINE int2 written_rows(Result c, int col) {
  const int end = col < c.rest.cols ? min((Index)c.rest.rows, col + c.view.highest + 1) : 0;
  return (int2)(forgotten(max((Index)0, col + c.view.lowest)), forgotten(end));
}

// For a work-item none of whose packets is cut by an edge or a diagonal. A wide packet is a NumberPacket.
INLINE void update_packets(Result c, Number* sums, Spread rows, Spread cols, bool wide) {
  __global Number* wide_data = (__global Number*)c.data;
  if (!is_zero(c.beta)) {
    UNROLL
    for (int i = 0; i < rows.count * cols.count; i += PACKET) {
      const int row = spread_at(rows, i % rows.count), col = spread_at(cols, i / rows.count);
      const Index at = c.view.offset + col * c.view.col_stride + row;
      Packet old = {0};
      NumberPacket wide_old = {0};
      if (row < c.rest.rows && col < c.rest.cols) {
        if (wide)
          wide_old.bits = *(__global uint4*)(wide_data + at);
        else
          old = read_packet(c.data + at);
      }
      UNROLL
      for (int e = 0; e < PACKET; ++e) sums[i + e] += scaled(c.beta, wide ? wide_old.at[e] : to_number(old.at[e]));
    }
  }
  UNROLL
  for (int i = 0; i < rows.count * cols.count; i += PACKET) {
    const int row = spread_at(rows, i % rows.count), col = spread_at(cols, i / rows.count);
    const Index at = c.view.offset + col * c.view.col_stride + row;
    Packet packet;
    NumberPacket wide_packet;
    UNROLL
    for (int e = 0; e < PACKET; ++e) {
      if (wide)
        wide_packet.at[e] = sums[i + e];
      else
        packet.at[e] = to_element(sums[i + e]);
    }
    if (row >= c.rest.rows || col >= c.rest.cols) continue;
    if (wide)
      *(__global uint4*)(wide_data + at) = wide_packet.bits;
    else
      *(__global PacketBits*)(c.data + at) = packet.bits;
  }
}

// All reads come before the first write, or each would wait for the one before.
INLINE void update_edge(Result c, Number* sums, Spread rows, Spread cols, bool wide) {
  __global Number* wide_data = (__global Number*)c.data;
  if (!is_zero(c.beta)) {
    UNROLL
    for (int j = 0; j < cols.count; ++j) {
      const int2 written = written_rows(c, spread_at(cols, j));
      UNROLL
      for (int i = 0; i < rows.count; ++i) {
        const int row = spread_at(rows, i);
        const Index at = c.view.offset + spread_at(cols, j) * c.view.col_stride + row;
        Number old = from_real(0);
        if (written.x <= row && row < written.y) old = wide ? wide_data[at] : to_number(c.data[at]);
        sums[j * rows.count + i] += scaled(c.beta, old);
      }
    }
  }
  UNROLL
  for (int j = 0; j < cols.count; ++j) {
    const int2 written = written_rows(c, spread_at(cols, j));
    const int real_row = c.view.flags & VIEW_HERMITIAN ? spread_at(cols, j) + c.view.diagonal : -1;
    UNROLL
    for (int i = 0; i < rows.count; ++i) {
      const int row = spread_at(rows, i);
      const Index at = c.view.offset + spread_at(cols, j) * c.view.col_stride + row;
      const Number sum = sums[j * rows.count + i], x = row == real_row ? from_real(real_part(sum)) : sum;
      if (row < written.x || row >= written.y) continue;
      if (wide)
        wide_data[at] = x;
      else
        c.data[at] = to_element(x);
    }
  }
}

INLINE void update_stored(Result c, Number* sums, Spread rows, Spread cols, bool wide) {
  const Extent reach = {spread_at(rows, rows.count - 1) + 1, spread_at(cols, cols.count - 1) + 1};
  const int scale = wide ? 2 : 1;
  if (rows.run % PACKET == 0 && (c.rest.rows % PACKET == 0 || reach.rows <= c.rest.rows) &&
      !touches_diagonal(reach, c.view) &&
      is_aligned(c.data + scale * c.view.offset, scale * c.view.col_stride, scale * sizeof(Packet)))
    update_packets(c, sums, rows, cols, wide);
  else
    update_edge(c, sums, rows, cols, wide);
}

// Overwrites `sums`. Beta = 0 reads nothing.
INLINE void update_result(Result c, Number* sums, Spread rows, Spread cols) {
  UNROLL
  for (int i = 0; i < rows.count * cols.count; ++i) sums[i] = scaled(c.alpha, sums[i]);
  if (is_wide(c))
    update_stored(c, sums, rows, cols, true);
  else
    update_stored(c, sums, rows, cols, false);
}

INLINE void update_element(Result c, int row, int col, Number sum) {
  const Spread one = {1, 1, 1};
  sum = scaled(c.alpha, sum);
  update_edge(result_from(c, row, col), &sum, one, one, is_wide(c));
}

#endif
