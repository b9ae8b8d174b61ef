// The frame of a reduction. Each group of a first launch reduces `span` elements to a Partial. The last of them to
// finish merges those if there is a counter, and else the one group of a second launch does. The order never depends
// on timing. The includer defines Partial, Task, nothing() and merge().
#include "arrival.h"

enum { partial_bytes = sizeof(Partial) };

// Adds `count` partials to the work-items' own, and leaves the total in the first work-item.
INLINE void merge_all(Task task, Partial* own, __local Partial* shared, const __global Partial* partials, int count) {
  const int id = get_local_id(0);
  _Pragma("unroll 4") for (int i = id; i < count; i += GROUP)* own = merge(task, *own, partials[i]);
#if GROUP > 1
  // Two rounds of 16 cost fewer barriers than a tree.
  shared[id] = *own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < 16) {
    for (int i = id + 16; i < GROUP; i += 16) *own = merge(task, *own, shared[i]);
    shared[id] = *own;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id > 0) return;
  for (int i = 1; i < 16; ++i) *own = merge(task, *own, shared[i]);
#endif
}

// Returns true in the work-item that then holds the result.
INLINE bool finish_stage(Task task, Partial* own, __local Partial* shared, Stage stage, __global uchar* workspace,
                         __global uint* counter) {
  __global Partial* partials = (__global Partial*)(workspace + stage.partials_offset);
  const bool is_first = get_local_id(0) == 0;
  merge_all(task, own, shared, partials, stage.partial_count);
  if (get_num_groups(0) == 1) return is_first;
  if (is_first) partials[get_group_id(0)] = *own;
#if COUNTS_ARRIVALS
  if (counter && arrives_last(counter, get_num_groups(0), (__local uint*)(shared + GROUP - 1))) {
    *own = nothing(task);
    barrier(CLK_LOCAL_MEM_FENCE);
    merge_all(task, own, shared, partials, get_num_groups(0));
    return is_first;
  }
#endif
  return false;
}
