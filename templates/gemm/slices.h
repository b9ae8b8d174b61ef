// Lets the warp that is last to finish its part of a sliced tile add up the slices, so that no launch need gather them.
// Sums lie in workspace in the order in which the warps hold them, and are always added in the order of the slices.
#ifndef KILN_SLICES_H
#define KILN_SLICES_H

#include "arrival.h"
#include "task.h"

// A unit would take longer to read the slices of a large tile than a launch does.
#if COUNTS_ARRIVALS && (!defined(TILE_M) || TILE_M * TILE_N * NUMBER_BYTES <= 65536) && \
    (!defined(GROUP) || (GROUP % WARP == 0 && GROUP <= WARP * TILE_COUNTERS))
#define ADDS_SLICES 1

// A work-item loads this many bytes of sums at once, from several slices if it holds few.
enum { slice_bytes_in_flight = 128 };

// The whole warp calls this. Returns whether it was the last, and its sums are then the totals.
INLINE bool add_slices(Call call, uint index, Number* sums, int count) {
  const Product p = call.p;
  const uint id = forgotten(get_local_id(0)), slice = index - p.whole_tiles, tile = divided(slice, p.by_slices);
  const uint tile_size = p.tile_m * p.tile_n;
  __global Number* first = call.workspace + p.partials + id / WARP * WARP * count + id % WARP;
  UNROLL
  for (int i = 0; i < count; ++i) (first + (ulong)slice * tile_size)[WARP * i] = sums[i];
  if (!warp_arrives_last(call.counters + tile * TILE_COUNTERS + id / WARP, p.slices)) return false;

  const int together = clamp(slice_bytes_in_flight / (count * NUMBER_BYTES), 1, 16);
  first += (ulong)(tile * p.slices) * tile_size;
  UNROLL
  for (int i = 0; i < count; ++i) sums[i] = from_real(0);
  _Pragma("unroll 1") for (int left = p.slices; left > 0; left -= together, first += (ulong)together * tile_size) {
    UNROLL
    for (int i = 0; i < together * count; ++i) {
      const int other = i / count;
      sums[i % count] +=
          other == 0 || other < left ? (first + (ulong)other * tile_size)[i % count * WARP] : from_real(0);
    }
  }
  return true;
}
#else
#define ADDS_SLICES 0
#endif

#endif
