// The frame of a reduction. Each group of a first launch reduces `span` elements to a Partial, and the one group of a
// second launch merges those. A first launch of one group needs no second. The order never depends on timing.
// The includer defines Partial, Task and merge().

enum { partial_bytes = sizeof(Partial) };

// Adds the partials of the first launch to each work-item's own, then merges those. Returns true in the work-item that
// then holds the result.
INLINE bool finish_stage(Task task, Partial* own, __local Partial* shared, Stage stage, __global uchar* workspace) {
  __global Partial* partials = (__global Partial*)(workspace + stage.partials_offset);
  const int id = get_local_id(0);
  _Pragma("unroll 4") for (int i = id; i < stage.partial_count; i += GROUP)* own = merge(task, *own, partials[i]);
#if GROUP > 1
  // Two rounds of 16 cost fewer barriers than a tree.
  shared[id] = *own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < 16) {
    for (int i = id + 16; i < GROUP; i += 16) *own = merge(task, *own, shared[i]);
    shared[id] = *own;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id > 0) return false;
  for (int i = 1; i < 16; ++i) *own = merge(task, *own, shared[i]);
#endif
  if (get_num_groups(0) == 1) return true;
  partials[get_group_id(0)] = *own;
  return false;
}
