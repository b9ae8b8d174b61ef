// A stage that holds blocks of A and B unchanged, for a pattern that has defined TILE_M and TILE_N.
//
// A block is lines of 128 bytes that run as the operand's memory does: one for each row if that is along k, and else
// one for each k of each LINE rows. The 16-byte chunks of a line are swizzled by its number, as wgmma expects, which
// also lets a warp read across lines without bank conflicts.
#ifndef KILN_STAGE_H
#define KILN_STAGE_H

#include "hopper.h"
#include "lines.h"

#define CHUNK (16 / ELEMENT_BYTES)
#define LINE (8 * CHUNK)

enum { tile_m = TILE_M, tile_n = TILE_N, tile_k = LINE };

_Static_assert(TILE_M % LINE == 0 && TILE_N % LINE == 0, "lines must divide the tile");

typedef struct {
  uint4 a[8 * TILE_M], b[8 * TILE_N];
} Stage;

// The index in a block of the chunk that holds an element.
INLINE uint chunk_index(uint row, uint k, bool along_k) {
  const uint line = along_k ? row : row / LINE * LINE + k, chunk = (along_k ? k : row % LINE) / CHUNK;
  return line * 8 + (chunk ^ line % 8);
}

#endif
