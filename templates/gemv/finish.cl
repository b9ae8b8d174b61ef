// Adds up the sums that the groups of a product left in the workspace, always in the same order, and updates y.
#define PANEL 1
#include "task.h"

// A group takes `vectors` Simds of outputs. On a GPU, that is a power of two, and the work-items of each share its
// sums.
enum { group_items = USUAL_GROUP, lanes = LANES };

INLINE Simd load_sums(const __global Number* first) { return *(const __global Simd*)first; }

INLINE Simd add_up(Task task, Index first, int sharer, int sharers) {
  const Division division = task.division;
  Simd sums = 0;
  _Pragma("unroll 4") for (Index chunk = sharer; chunk < division.chunks; chunk += sharers) sums +=
      load_sums(chunk_sum(task, chunk, first));
  if (division.reach == 0) return sums;
  const Index place = first + division.lead;
  const Index begin = place < division.reach ? 0 : (place - division.reach) / division.block + 1;
  const Index end = min(place, division.outputs - 1) / division.block + 1;
  _Pragma("unroll 4") for (Index strip = begin + sharer; strip < end; strip += sharers) sums +=
      load_sums(strip_sum(task, strip, first));
  return sums;
}

__kernel __attribute__((reqd_work_group_size(USUAL_GROUP, 1, 1))) void finish(GEMV_ARGUMENTS, int vectors) {
  const Task task = task_of(problem, a, x, y, workspace);
  const Range outputs = piece_of(all_outputs(task), get_group_id(0), vectors * LANES);
#if KILN_CPU
  for (Index first = outputs.begin; first < outputs.end; first += LANES)
    write_outputs(task, first, add_up(task, first, 0, 1));
#else
  __local Simd shared[USUAL_GROUP];
  const int id = get_local_id(0);
  const Index first = outputs.begin + id % vectors * LANES;
  shared[id] = first < outputs.end ? add_up(task, first, id / vectors, USUAL_GROUP / vectors) : (Simd)0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int rest = USUAL_GROUP / 2; rest >= vectors; rest /= 2) {
    if (id < rest) shared[id] += shared[id + rest];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = id; i < outputs.end - outputs.begin; i += USUAL_GROUP)
    write_output(task, outputs.begin + i, ((__local Number*)shared)[i]);
#endif
}
