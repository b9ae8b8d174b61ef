// Element-by-element updates of vectors. A group takes `span` elements, a step at a time.
#include "access.h"
#include "operation.h"

typedef JOIN(REAL, 2) Real2;
typedef JOIN(REAL, 4) Real4;

// Simds of each operand that a work-item has in flight, when they move whole and when they do not.
#define VECTORS (IS_NARROW && !KILN_CPU ? 2 * DEPTH : DEPTH)
#define SPREAD_VECTORS (KILN_CPU ? 1 : DEPTH)

enum {
  kiln_groups_per_unit = 1024 / GROUP,
  step_size = GROUP * LANES * VECTORS,
  least_span = KILN_CPU ? 65536 / sizeof(Element) : step_size,
  unit_groups = KILN_CPU ? 1 : 1 << 20
};

typedef struct {
  int operation;
  Number alpha, beta;
  Real4 rotation;  // by columns
  __global Element *x, *y;
  const __global Element* z;
  Index x_stride, y_stride, z_stride;
} Task;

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

// Every load of x and y comes before the first store, so that they are all in flight together.
INLINE void update_step(Task task, Range range, bool whole) {
  const int vectors = whole ? VECTORS : SPREAD_VECTORS, own = KILN_CPU ? 0 : get_local_id(0) * (whole ? LANES : 1);
  const int length = KILN_CPU ? 1 : range.end - range.begin, rest = length - own;
  const bool reads_x =
      task.operation != UPDATE_ZERO && task.operation != UPDATE_SCALE && task.operation != UPDATE_SCALE_PARTS;
  const bool reads_y = task.operation > UPDATE_COPY && !(task.operation == UPDATE_PRODUCT && is_zero(task.beta));
  const bool writes_x = task.operation == UPDATE_SWAP || task.operation == UPDATE_ROTATE;
  Stored x[VECTORS], y[VECTORS];
  UNROLL
  for (int v = 0; v < vectors; ++v) {
    const int skipped = v * GROUP * LANES;
    if (!whole && v > 0 && skipped >= length) break;
    x[v] = reads_x ? load(task.x, task.x_stride, range.begin + own + skipped, rest - skipped, whole) : (Stored)0;
    y[v] = reads_y ? load(task.y, task.y_stride, range.begin + own + skipped, rest - skipped, whole) : (Stored)0;
  }
  UNROLL
  for (int v = 0; v < vectors; ++v) {
    const int skipped = v * GROUP * LANES;
    if (!whole && v > 0 && skipped >= length) break;
    const Index i = range.begin + own + skipped;
    apply(task, &x[v], &y[v],
          task.operation == UPDATE_PRODUCT ? load(task.z, task.z_stride, i, rest - skipped, whole) : (Stored)0);
    store(task.y, task.y_stride, i, rest - skipped, whole, y[v]);
    if (writes_x) store(task.x, task.x_stride, i, rest - skipped, whole, x[v]);
  }
}

// What does not move whole goes one element at a time on a CPU, which is faster than gathering lanes.
INLINE void update_range(Task task, Range rest, bool in_order) {
  const bool adjacent = task.x_stride == 1 && task.y_stride == 1 && task.z_stride == 1;
  if (adjacent && moves_whole(task.x) && moves_whole(task.y) && moves_whole(task.z)) {
    for (; rest.begin + step_size <= rest.end; rest.begin += step_size) update_step(task, rest, true);
  }
  const int length = in_order || KILN_CPU ? 1 : GROUP * LANES * SPREAD_VECTORS;
  for (; rest.begin < rest.end; rest.begin += length) update_step(task, piece_of(rest, 0, length), false);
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

// An operand that the operation does not use is null, and so is `batch` for a single update.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void update(UpdateProblem problem, __global Element* x,
                                                                        __global Element* y, const __global Element* z,
                                                                        const __global UpdateItem* batch) {
  const uint number = batch ? (uint)get_group_id(0) / problem.pieces : 0;
  const Number alpha = batch ? batch[number].alpha.value : problem.alpha.value, beta = problem.beta.value;
  if (batch && is_zero(alpha)) return;
  Task task = {.operation = problem.operation,
               .alpha = alpha,
               .beta = beta,
               .rotation = (Real4)(real_part(alpha), -real_part(beta), real_part(beta), real_part(alpha)),
               .x = x + problem.x.offset + (batch ? batch[number].x_offset : 0),
               .y = y + problem.y.offset + (batch ? batch[number].y_offset : 0),
               .z = z + problem.z.offset,
               .x_stride = problem.x.stride,
               .y_stride = problem.y.stride,
               .z_stride = problem.z.stride};
  if (task.operation == UPDATE_ROTATE_BY_Z) {
    if (!read_rotation(task.z, &task.rotation)) return;
    task.operation = UPDATE_ROTATE;
    task.z = 0;
  }

  const Range range = piece_of((Range){0, problem.size}, get_group_id(0) - number * problem.pieces, problem.span);
#if KILN_CPU
  // Choosing the operation takes a core as long as doing it, so each gets loops of its own.
  const int chosen = task.operation;
  UNROLL
  for (int operation = UPDATE_ZERO; operation <= UPDATE_ROTATE; ++operation) {
    task.operation = operation;
    if (operation == chosen) update_range(task, range, problem.in_order);
  }
#else
  update_range(task, range, problem.in_order);
#endif
}
