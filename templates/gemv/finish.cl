// Finishes a product whose groups left their sums in the workspace. A group takes `vectors` Simds of outputs.
#define PANEL 1
#define ADDS_STRIPS 1
#include "finish.h"

enum { group_items = USUAL_GROUP, lanes = LANES };

__kernel __attribute__((reqd_work_group_size(USUAL_GROUP, 1, 1))) void finish(GEMV_ARGUMENTS, int vectors) {
  const Task task = task_of(problem, a, x, y, workspace);
  const Range outputs = piece_of(all_outputs(task), get_group_id(0), vectors * LANES);
#if KILN_CPU
  for (Index first = outputs.begin; first < outputs.end; first += LANES)
    write_outputs(task, first, add_up(task, first, 0, 1));
#else
  __local Simd shared[USUAL_GROUP];
  finish_together(task, outputs, vectors, USUAL_GROUP, shared);
#endif
}
