// Element-by-element updates of vectors. A group takes `span` elements, a step at a time.
#include "access.h"
#include "operation.h"

typedef JOIN(REAL, 2) Real2;
typedef JOIN(REAL, 4) Real4;

#define VECTORS (IS_NARROW && !KILN_CPU ? 2 * DEPTH : DEPTH)

enum {
  step_size = GROUP * LANES * VECTORS,
  least_span = KILN_CPU ? 65536 / sizeof(Element) : step_size,
  unit_groups = KILN_CPU ? 1 : 1 << 20
};

typedef struct {
  Index x_offset, y_offset;
  Number alpha __attribute__((aligned(16)));
} BatchItem;

typedef struct {
  int operation;
  Number alpha, beta;
  Real4 rotation;  // by columns
  __global Element *x, *y;
  const __global Element* z;
  Index x_stride, y_stride, z_stride;
} Task;

INLINE void apply(Task task, Stored* stored_x, Stored* stored_y, Stored z) {
  const Stored old_x = *stored_x, old_y = *stored_y;
  const Simd x = to_simd(old_x), y = to_simd(old_y), alpha = broadcast(task.alpha);
  Simd result = 0;
  switch (task.operation) {
    case UPDATE_COPY:
    case UPDATE_SWAP:
      *stored_x = old_y;
      *stored_y = old_x;
      return;
    case UPDATE_SCALE: result = times_simd(y, alpha); break;
    case UPDATE_SCALE_PARTS: result = real_part(task.alpha) * y; break;
    case UPDATE_AXPY: result = times_plus_simd(x, alpha, y); break;
    case UPDATE_PRODUCT:
      result = times_plus_simd(scaled_simd(task.alpha, x), to_simd(z), scaled_simd(task.beta, y));
      break;
    case UPDATE_ROTATE:
      *stored_x = to_stored(fma((Simd)task.rotation.s0, x, task.rotation.s2 * y));
      result = fma((Simd)task.rotation.s1, x, task.rotation.s3 * y);
      break;
  }
  *stored_y = to_stored(result);
}

INLINE Stored load(const __global Element* data, Index stride, Index i, Range range, bool whole) {
  return whole ? load_whole(data + i) : load_spread(data + i * stride, stride, GROUP, (Span){0, nearby(range.end - i)});
}

INLINE void store(__global Element* data, Index stride, Index i, Range range, bool whole, Stored x) {
  if (whole) return store_whole(data + i, x);
  store_spread(data + i * stride, stride, GROUP, (Span){0, nearby(range.end - i)}, x);
}

// Every load comes before the first store, so that they are all in flight together.
INLINE void update_step(Task task, Range range, bool whole) {
  const Index first = range.begin + get_local_id(0) * (whole ? LANES : 1);
  const bool reads_y = task.operation > UPDATE_COPY && !(task.operation == UPDATE_PRODUCT && is_zero(task.beta));
  const bool writes_x = task.operation == UPDATE_SWAP || task.operation == UPDATE_ROTATE;
  Stored x[VECTORS], y[VECTORS], z[VECTORS];
  UNROLL
  for (int v = 0; v < VECTORS; ++v) {
    const Index i = first + v * GROUP * LANES;
    x[v] = task.x ? load(task.x, task.x_stride, i, range, whole) : (Stored)0;
    y[v] = reads_y ? load(task.y, task.y_stride, i, range, whole) : (Stored)0;
    z[v] = task.z ? load(task.z, task.z_stride, i, range, whole) : (Stored)0;
  }
  UNROLL
  for (int v = 0; v < VECTORS; ++v) {
    const Index i = first + v * GROUP * LANES;
    apply(task, &x[v], &y[v], z[v]);
    store(task.y, task.y_stride, i, range, whole, y[v]);
    if (writes_x) store(task.x, task.x_stride, i, range, whole, x[v]);
  }
}

// Returns false if the parameters stand for the identity.
INLINE bool read_rotation(const __global Element* parameters, Real4* rotation) {
  const Real flag = real_part(to_number(parameters[0]));
  if (flag == -2) return false;
  *rotation = (Real4)(1, -1, 1, 1);
  if (flag != 0) rotation->s03 = (Real2)(real_part(to_number(parameters[1])), real_part(to_number(parameters[4])));
  if (flag <= 0) rotation->s12 = (Real2)(real_part(to_number(parameters[2])), real_part(to_number(parameters[3])));
  return true;
}

// An operand that the operation does not use is null. With `batch`, each item has `pieces` groups. With `in_order`, one
// group takes the elements one by one, as an output with a stride of zero needs.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void update(
    int operation, Index size, Index span, uint pieces, int in_order, Number alpha, Number beta, __global Element* x,
    Run x_run, __global Element* y, Run y_run, const __global Element* z, Run z_run, const __global BatchItem* batch) {
  uint piece = get_group_id(0);
  if (batch) {
    const BatchItem item = batch[piece / pieces];
    piece %= pieces;
    alpha = item.alpha;
    x_run.offset += item.x_offset;
    y_run.offset += item.y_offset;
    if (is_zero(alpha)) return;
  }
  const Real4 rotation = (Real4)(real_part(alpha), -real_part(beta), real_part(beta), real_part(alpha));
  Task task = {operation,        alpha,        beta,         rotation,    x + x_run.offset, y + y_run.offset,
               z + z_run.offset, x_run.stride, y_run.stride, z_run.stride};
  if (operation == UPDATE_ROTATE_BY_Z) {
    if (!read_rotation(task.z, &task.rotation)) return;
    task.operation = UPDATE_ROTATE;
    task.z = 0;
  }

  Range rest = piece_of((Range){0, size}, piece, span);
  const bool adjacent = task.x_stride == 1 && task.y_stride == 1 && task.z_stride == 1;
  if (adjacent && moves_whole(task.x) && moves_whole(task.y) && moves_whole(task.z)) {
    for (; rest.begin + step_size <= rest.end; rest.begin += step_size) update_step(task, rest, true);
  }
  const int length = in_order ? 1 : step_size;
  for (; rest.begin < rest.end; rest.begin += length) update_step(task, piece_of(rest, 0, length), false);
}
