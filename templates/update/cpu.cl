// A core takes its elements a Simd at a time where they lie close together, and else one by one.
#include "masked.h"
#include "task.h"

enum { step_size = 64 / ELEMENT_BYTES, least_span = 262144 / ELEMENT_BYTES, unit_groups = 1 };

// Which lanes of a Simd move.
typedef enum { ALL, MASKED, FIRST } Access;

INLINE Stored load(const __global Element* first, Access access, Integers mask) {
  if (access == FIRST) return load_spread(first, 0, 1, (Span){0, 1});
  if (access == MASKED) prefetch_line(first + PREFETCH_DISTANCE);
  return access == ALL ? load_whole(first) : load_masked(first, mask);
}

INLINE void store(__global Element* first, Access access, Integers mask, Stored x) {
  if (access == FIRST) return store_spread(first, 0, 1, (Span){0, 1}, x);
  return access == ALL ? store_whole(first, x) : store_masked(first, mask, x);
}

// The Simds that begin with element i.
INLINE void update_lanes(Task task, Index i, Access access, Integers mask) {
  __global Element *x_first = task.x + i * task.x_stride, *y_first = task.y + i * task.y_stride;
  Stored x = reads_x(task) ? load(x_first, access, mask) : (Stored)0;
  Stored y = reads_y(task) ? load(y_first, access, mask) : (Stored)0;
  apply(task, &x, &y, reads_z(task) ? load(task.z + i * task.z_stride, access, mask) : (Stored)0);
  store(y_first, access, mask, y);
  if (writes_x(task)) store(x_first, access, mask, x);
}

// The first elements go apart, so that no later store to y straddles two cache lines.
INLINE void update_adjacent(Task task, Range range) {
  task.x_stride = task.y_stride = task.z_stride = 1;
  const int head = min((Index)(-(size_t)(task.y + range.begin) / ELEMENT_BYTES % LANES), range.end - range.begin);
  if (head > 0) update_lanes(task, range.begin, MASKED, first_lanes(head));
  Index i = range.begin + head;
  _Pragma("unroll 2") for (; i + LANES <= range.end; i += LANES) update_lanes(task, i, ALL, -1);
  if (i < range.end) update_lanes(task, i, MASKED, first_lanes(range.end - i));
}

INLINE void update_range(Task task) {
  const Index stride = task.y_stride;
  const bool alike = (!reads_x(task) || task.x_stride == stride) && (!reads_z(task) || task.z_stride == stride);
  if (alike && stride == 1) return update_adjacent(task, task.range);
  Index i = task.range.begin;
  const Comb comb = comb_for(alike ? stride : 0);
  for (; comb.count > 0 && i + comb.count <= task.range.end; i += comb.count) update_lanes(task, i, MASKED, comb.mask);
  _Pragma("unroll 2") for (; i < task.range.end; ++i) update_lanes(task, i, FIRST, 0);
}

// Choosing the operation takes a core as long as doing it, so each gets loops of its own.
APART void update_by_operation(Task task) {
  const int chosen = task.operation;
  UNROLL
  for (int operation = UPDATE_ZERO; operation <= UPDATE_ROTATE; ++operation) {
    task.operation = operation;
    if (operation == chosen) update_range(task);
  }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void update(UPDATE_ARGUMENTS) {
  Task task;
  if (find_task(problem, x, y, z, batch, &task)) update_by_operation(task);
}
