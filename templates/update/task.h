// What the forms of the element-by-element update share. A group takes `span` elements.
#include "access.h"
#include "operation.h"

// An operand that the operation does not use is null, and so is `batch` for a single update.
#define UPDATE_ARGUMENTS                                                                      \
  UpdateProblem problem, __global Element *x, __global Element *y, const __global Element *z, \
      const __global UpdateItem *batch

typedef JOIN(REAL, 2) Real2;
typedef JOIN(REAL, 4) Real4;

typedef struct {
  int operation;
  Number alpha, beta;
  Real4 rotation;  // by columns
  __global Element *x, *y;
  const __global Element* z;
  Index x_stride, y_stride, z_stride;
  Range range;
} Task;

INLINE bool reads_x(Task task) {
  return task.operation != UPDATE_ZERO && task.operation != UPDATE_SCALE && task.operation != UPDATE_SCALE_PARTS;
}
INLINE bool reads_y(Task task) {
  return task.operation > UPDATE_COPY && !(task.operation == UPDATE_PRODUCT && is_zero(task.beta));
}
INLINE bool reads_z(Task task) { return task.operation == UPDATE_PRODUCT; }
INLINE bool writes_x(Task task) { return task.operation == UPDATE_SWAP || task.operation == UPDATE_ROTATE; }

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

// Returns false if the parameters stand for the identity.
INLINE bool read_rotation(const __global Element* parameters, Real4* rotation) {
  const Real flag = real_part(to_number(parameters[0]));
  if (flag == -2) return false;
  *rotation = (Real4)(1, -1, 1, 1);
  if (flag != 0) rotation->s03 = (Real2)(real_part(to_number(parameters[1])), real_part(to_number(parameters[4])));
  if (flag <= 0) rotation->s12 = (Real2)(real_part(to_number(parameters[2])), real_part(to_number(parameters[3])));
  return true;
}

// Returns false if this group has nothing to do.
INLINE bool find_task(UPDATE_ARGUMENTS, Task* task) {
  const uint number = batch ? (uint)get_group_id(0) / problem.pieces : 0;
  const Number alpha = batch ? batch[number].alpha.value : problem.alpha.value, beta = problem.beta.value;
  if (batch && is_zero(alpha)) return false;
  *task = (Task){.operation = problem.operation,
                 .alpha = alpha,
                 .beta = beta,
                 .rotation = (Real4)(real_part(alpha), -real_part(beta), real_part(beta), real_part(alpha)),
                 .x = x + problem.x.offset + (batch ? batch[number].x_offset : 0),
                 .y = y + problem.y.offset + (batch ? batch[number].y_offset : 0),
                 .z = z + problem.z.offset,
                 .x_stride = problem.x.stride,
                 .y_stride = problem.y.stride,
                 .z_stride = problem.z.stride};
  if (task->operation == UPDATE_ROTATE_BY_Z) {
    if (!read_rotation(task->z, &task->rotation)) return false;
    task->operation = UPDATE_ROTATE;
    task->z = 0;
  }
  task->range = piece_of((Range){0, problem.size}, get_group_id(0) - number * problem.pieces, problem.span);
  return true;
}
