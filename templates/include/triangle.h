// The calling contract of the trsm and trmm families: a triangular A of order m acts from the left, in place, on
// alpha B, which is m x n. Dimension 0 of the grid counts strips of `columns` columns, and dimension 1 the batch.
// Each variant states `order`, the size of block at which the planner stops halving.
#ifndef KILN_TRIANGLE_H
#define KILN_TRIANGLE_H

#include "tile.h"

// A 16-bit solve, whose pattern has defined SOLVES, acts on alpha B - S. S holds in float what the rows of earlier
// blocks contribute, and is zero if `sums_data` is null. Its rows are contiguous, and padded to 32 elements.
#if IS_NARROW && defined(SOLVES)
#include "substitution.h"
#define TAKES_SUMS 1
#define SUMS_ARGUMENTS , View sums, const __global Number *sums_data
#else
#define TAKES_SUMS 0
#define SUMS_ARGUMENTS
#endif

#define TRIANGLE_ARGUMENTS                                                               \
  View a, View b, int m, Index n, Number alpha, const __global Element *restrict a_data, \
      __global Element *b_data SUMS_ARGUMENTS

// This work-group's item of the batch.
INLINE View own_item(View view) {
  view.offset += get_group_id(1) * view.batch_stride;
  view.row_bend = view.col_bend = 0;  // never packed here, and this tells the compiler
  return view;
}

INLINE bool is_lower(View a) { return a.lowest == 0; }

// The largest power of two, up to `limit` and 512, for which FITS(order) holds.
#define FITTING(limit, size) ((size) <= (limit) && FITS(size))
#define FITTING_ORDER(limit)   \
  (FITTING(limit, 512)   ? 512 \
   : FITTING(limit, 256) ? 256 \
   : FITTING(limit, 128) ? 128 \
   : FITTING(limit, 64)  ? 64  \
   : FITTING(limit, 32)  ? 32  \
                         : 16)

#endif
