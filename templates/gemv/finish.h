// Adds up the sums that the groups of a product left in the workspace, always in the same order, and updates y.
// The includer says whether it ADDS_STRIPS, which the form `once` leaves.
#ifndef KILN_GEMV_FINISH_H
#define KILN_GEMV_FINISH_H

#include "task.h"

INLINE Simd load_sums(const __global Number* first) { return *(const __global Simd*)first; }

INLINE Simd add_up(Task task, Index first, int sharer, int sharers) {
  const Division division = task.division;
  Simd sums = 0;
  _Pragma("unroll 8") for (Index chunk = sharer; chunk < division.chunks; chunk += sharers) sums +=
      load_sums(chunk_sum(task, chunk, first));
  if (!ADDS_STRIPS || division.reach == 0) return sums;
  const Index place = first + division.lead;
  const Index begin = place < division.reach ? 0 : (place - division.reach) / division.block + 1;
  const Index end = min(place, division.outputs - 1) / division.block + 1;
  _Pragma("unroll 4") for (Index strip = begin + sharer; strip < end; strip += sharers) sums +=
      load_sums(strip_sum(task, strip, first));
  return sums;
}

// For a GPU's `group` work-items and up to `vectors` Simds of outputs, a power of two. Those of each Simd share its
// sums.
INLINE void finish_together(Task task, Range outputs, uint vectors, int group, __local Simd* shared) {
  const int id = get_local_id(0), shift = 31 - clz(vectors);
  const Index first = outputs.begin + (id & (vectors - 1)) * LANES;
  shared[id] = first < outputs.end ? add_up(task, first, id >> shift, group >> shift) : (Simd)0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int rest = group / 2; rest >= vectors; rest /= 2) {
    if (id < rest) shared[id] += shared[id + rest];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = id; i < outputs.end - outputs.begin; i += group)
    write_output(task, outputs.begin + i, ((__local Number*)shared)[i]);
}

#endif
