// y = alpha A x + beta y. The form says how A lies in memory:
//   col       its columns are contiguous
//   row       its rows are contiguous
//   mirrored  it is symmetric or Hermitian with contiguous columns, and each block of outputs reads all that it needs
//   once      the same matrices, but each element is read once and serves two outputs
#include "division.h"
#include "panel.h"

#define GEMV_ARGUMENTS                                                                            \
  GemvProblem problem, const __global Element *a, const __global Element *x, __global Element *y, \
      __global Number *workspace

typedef struct {
  Division division;
  Number alpha, beta;
  const __global Element* a;
  View view;
  Input x;
  __global Element* y;
  Index y_stride;
  __global Number* workspace;
} Task;

INLINE Task task_of(GEMV_ARGUMENTS) {
  return (Task){problem.division,    problem.alpha.value,  problem.beta.value, a,        problem.a,
                input(x, problem.x), y + problem.y.offset, problem.y.stride,   workspace};
}

// Whether products are conjugated when a stored column is scaled by an element of x, and when it is multiplied by x.
// Kernels conjugate x and the sums instead of A.
INLINE bool conjugates_down(View view) { return IS_COMPLEX && (view.flags & VIEW_CONJUGATE); }
INLINE bool conjugates_across(View view) {
  return conjugates_down(view) != (IS_COMPLEX && (view.flags & VIEW_HERMITIAN));
}

// The elements that kernels sweep over.
INLINE View swept(View view) { return has_special_diagonal(view) ? without_diagonal(view) : view; }

INLINE Range all_outputs(Task task) { return (Range){0, task.division.outputs}; }
INLINE Range all_terms(Task task) { return (Range){0, task.division.depth}; }

// A chunk of the terms in `range`. It begins at a multiple of LANES.
INLINE Range chunk_of(Task task, Index chunk, Range range) {
  range = overlap(range, all_terms(task));
  range.begin = lane_floor(range.begin);
  return piece_of(range, chunk, task.division.span);
}

INLINE Range strip_rows(Task task, Index strip) {
  const Index begin = strip * task.division.block - task.division.lead;
  return (Range){begin, begin + task.division.reach};
}

INLINE __global Number* strip_sum(Task task, Index strip, Index row) {
  return task.workspace + task.division.strip_sums + strip * task.division.reach + row - strip_rows(task, strip).begin;
}

INLINE __global Number* chunk_sum(Task task, Index chunk, Index output) {
  return task.workspace + task.division.chunk_sums + chunk * task.division.pitch + output;
}

// Of x it reads only the element on the diagonal, so x may be y.
INLINE void write_output(Task task, Index i, Number sum) {
  const Index col = i - task.view.diagonal;
  if (has_special_diagonal(task.view) && 0 <= col && col < task.division.depth)
    sum += scaled(element(task.a, task.view, i, col), input_at(task.x, col));
  __global Element* y = task.y + i * task.y_stride;
  sum = scaled(task.alpha, sum);
  *y = to_element(is_zero(task.beta) ? sum : sum + scaled(task.beta, to_number(*y)));
}

INLINE void write_outputs(Task task, Index first, Simd sums) {
  __global Element* y = task.y + first;
  if (!has_special_diagonal(task.view) && task.y_stride == 1 && first + LANES <= task.division.outputs &&
      moves_whole(y)) {
    sums = scaled_simd(task.alpha, sums);
    return store_whole(y, to_stored(is_zero(task.beta) ? sums : sums + scaled_simd(task.beta, to_simd(load_whole(y)))));
  }
  const Lanes lanes = {sums};
  for (int i = 0; i < LANES && first + i < task.division.outputs; ++i) write_output(task, first + i, lanes.at[i]);
}
