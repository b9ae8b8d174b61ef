// Blocks of A as bf16 pieces, laid out for wgmma, for a pattern that has defined REAL_ROWS, and BLOCK_SPACE as
// their address space.
//
// A complex block is a real one of twice the size: the rows (re, -im) and then (im, re), to multiply (re, im) of B.
#ifndef KILN_SPLIT_BLOCK_H
#define KILN_SPLIT_BLOCK_H

#define PACKET 2
#include "bf16_split.h"
#include "hopper.h"
#include "lines.h"

#define REAL_DEPTH 32
#define BLOCK_ROWS (REAL_ROWS >> IS_COMPLEX)
#define BLOCK_DEPTH (REAL_DEPTH >> IS_COMPLEX)
#define A_SHARE (BLOCK_ROWS * BLOCK_DEPTH / WARP_GROUP)

_Static_assert(REAL_ROWS == 128 || (REAL_ROWS == 64 && !IS_COMPLEX), "a work-item's share must be whole runs");

// A piece is cores of 8 x 8, as [k / 8][row / 8]. A core holds eight runs of eight: along k if A's memory runs along
// its rows, and the other way round, because a work-item gathers each run across A's stride.
typedef struct {
  uint4 runs[PIECES][REAL_DEPTH / 8][REAL_ROWS];
} Block;

// wgmma gives a work-item the k's 2t, 2t + 1, 2t + 8 and 2t + 9 of sixteen. Both operands renumber them 4t to 4t + 3,
// so that they are one load.
INLINE int memory_k(int k) { return (k & 17) | (k & 6) << 1 | (k & 8) >> 2; }

// What a work-item of a warp group reads of each block.
typedef struct {
  Panel panel;
  int2 origin;  // the row and k of its first element, as wgmma counts them
  Starts whole;
} SourceOfA;

INLINE SourceOfA source_of_a(Panel a) {
  const uint id = get_local_id(0) % WARP_GROUP;
  const int2 origin = A_ALONG_K ? (int2)(id / BLOCK_DEPTH * A_SHARE, id % BLOCK_DEPTH)
                                : (int2)(id % BLOCK_ROWS, id / BLOCK_ROWS * A_SHARE);
  const Panel own = panel_from(a, origin.x);
  return (SourceOfA){own, origin, whole_blocks(own, A_ALONG_K ? A_SHARE : 1, BLOCK_DEPTH, true)};
}

typedef struct {
  Number at[A_SHARE];
} ShareOfA;

// Eight k's, as wgmma counts them, are four pairs in memory. Longer shares are whole sixteens, and are read in order.
#define IN_PAIRS (!A_ALONG_K && A_SHARE == 8)
#define A_SPREAD (IN_PAIRS ? (Spread){8, 2, 4} : (Spread){A_SHARE, 1, 1})

INLINE ShareOfA fetch_a(SourceOfA a, int k) {
  const Line line = panel_line(a.panel, 0, k + memory_k(a.origin.y), !A_ALONG_K);
  ShareOfA share;
  if (starts_at(a.whole, k))
    read_line(share.at, line, A_SPREAD, true);
  else
    read_line(share.at, line, A_SPREAD, false);
  return share;
}

INLINE void put_run(BLOCK_SPACE Block* block, int2 at, Split split) {
  const uint row = at.x, k = at.y;
  UNROLL
  for (int piece = 0; piece < PIECES; ++piece)
    block->runs[piece][k / 8][A_ALONG_K ? row + k % 8 : row] = split.piece[piece];
}

// If a share's pieces are inexact, its last run is marked, and that shows in every warp that multiplies the block.
INLINE void put_a(BLOCK_SPACE Block* block, SourceOfA a, ShareOfA share) {
  uint residue = 0;
  UNROLL
  for (int first = 0; first < A_SHARE; first += 8) {
    Number run[8];
    UNROLL
    for (int i = 0; i < 8; ++i) run[i] = share.at[A_ALONG_K || IN_PAIRS ? first + i : memory_k(first + i)];
    const int2 at = a.origin + (A_ALONG_K ? (int2)(first, 0) : (int2)(0, first));
    const Split re = split_parts(run, false, false, &residue);
    if (IS_COMPLEX) {
      const Split im = split_parts(run, true, a.panel.conjugate, &residue);
      put_run(block, at + (int2)(BLOCK_ROWS, 0), im);
      put_run(block, at + (int2)(0, BLOCK_DEPTH), negated(im));
      put_run(block, at + (int2)(BLOCK_ROWS, BLOCK_DEPTH), re);
    }
    put_run(block, at, first + 8 == A_SHARE ? marked(re, residue) : re);
  }
}

#endif
