// Neighbouring work-items take neighbouring elements, a step at a time.
#include "task.h"

// Simds of each operand that a work-item has in flight when they move whole. Otherwise it has DEPTH.
#define VECTORS (IS_NARROW ? 2 * DEPTH : DEPTH)

enum {
  kiln_groups_per_unit = 1024 / GROUP,
  step_size = GROUP * LANES * VECTORS,
  least_span = step_size,
  unit_groups = 1 << 20
};

INLINE Stored load(const __global Element* data, Index stride, Index i, int rest, bool whole) {
  if (whole) return load_whole(data + i);
  stride = forgotten_index(stride);
  return load_spread(data + i * stride, stride, GROUP, (Span){0, rest});
}

INLINE void store(__global Element* data, Index stride, Index i, int rest, bool whole, Stored x) {
  if (whole) return store_whole(data + i, x);
  stride = forgotten_index(stride);
  store_spread(data + i * stride, stride, GROUP, (Span){0, rest}, x);
}

// Every load of x and y comes before the first store, so that they are all in flight together.
INLINE void update_step(Task task, Range range, bool whole) {
  const int vectors = whole ? VECTORS : DEPTH, own = get_local_id(0) * (whole ? LANES : 1);
  const int length = range.end - range.begin, rest = length - own;
  const bool has_x = reads_x(task), has_y = reads_y(task), changes_x = writes_x(task);
  Stored x[VECTORS], y[VECTORS];
  UNROLL
  for (int v = 0; v < vectors; ++v) {
    const int skipped = v * GROUP * LANES;
    if (!whole && v > 0 && skipped >= length) break;
    x[v] = has_x ? load(task.x, task.x_stride, range.begin + own + skipped, rest - skipped, whole) : (Stored)0;
    y[v] = has_y ? load(task.y, task.y_stride, range.begin + own + skipped, rest - skipped, whole) : (Stored)0;
  }
  UNROLL
  for (int v = 0; v < vectors; ++v) {
    const int skipped = v * GROUP * LANES;
    if (!whole && v > 0 && skipped >= length) break;
    const Index i = range.begin + own + skipped;
    apply(task, &x[v], &y[v], reads_z(task) ? load(task.z, task.z_stride, i, rest - skipped, whole) : (Stored)0);
    store(task.y, task.y_stride, i, rest - skipped, whole, y[v]);
    if (changes_x) store(task.x, task.x_stride, i, rest - skipped, whole, x[v]);
  }
}

INLINE void update_range(Task task, Range rest, bool in_order) {
  const bool adjacent = task.x_stride == 1 && task.y_stride == 1 && task.z_stride == 1;
  if (adjacent && moves_whole(task.x) && moves_whole(task.y) && moves_whole(task.z)) {
    for (; rest.begin + step_size <= rest.end; rest.begin += step_size) update_step(task, rest, true);
  }
  // A write between gaps is quick only while the cache still holds what was read there, so fewer are in flight.
  const int length = in_order ? 1 : GROUP * LANES * (adjacent || !reads_y(task) ? DEPTH : 1);
  for (; rest.begin < rest.end; rest.begin += length) update_step(task, piece_of(rest, 0, length), false);
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void update(UPDATE_ARGUMENTS) {
  Task task;
  if (find_task(problem, x, y, z, batch, &task)) update_range(task, task.range, problem.in_order);
}
