// start + x'y for float vectors, summed in double.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#include "access.h"
#include "operation.h"

#define GROUP USUAL_GROUP
#define VECTORS 4

enum {
  kiln_groups_per_unit = 2,
  step_size = GROUP * LANES * VECTORS,
  least_span = KILN_CPU ? 32768 : step_size,
  one_launch_size = KILN_CPU ? 8 * least_span : 4 * step_size,
  unit_groups = KILN_CPU ? 1 : 16
};

typedef double Partial;
typedef JOIN(double, WIDTH) Doubles;

typedef struct {
  Input x, y;
} Task;

INLINE Partial nothing(Task task) { return 0; }
INLINE Partial merge(Task task, Partial a, Partial b) { return a + b; }

#include "stages.h"

INLINE Doubles step_products(Task task, Index first, Range range, bool whole) {
  Simd x[VECTORS], y[VECTORS];
  UNROLL
  for (int v = 0; v < VECTORS; ++v) {
    const Index i = first + v * GROUP * LANES;
    x[v] = whole ? load_simd(task.x.first + i) : input_lanes(task.x, i, GROUP, range);
    y[v] = whole ? load_simd(task.y.first + i) : input_lanes(task.y, i, GROUP, range);
  }
  Doubles products = 0;
  UNROLL
  for (int v = 0; v < VECTORS; ++v)
    products = fma(JOIN(convert_double, WIDTH)(x[v]), JOIN(convert_double, WIDTH)(y[v]), products);
  return products;
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void reduce(
    Stage stage, const __global Element* x, const __global Element* y, __global uchar* result,
    __global uchar* workspace, __global uint* counter, double start, int result_bytes) {
  __local Partial shared[GROUP];
  const Task task = {input(x, stage.x), input(y, stage.y)};
  const Range range = piece_of((Range){0, stage.size}, get_group_id(0), stage.span);
  union {
    Doubles all;
    double at[WIDTH];
  } sums = {(Doubles)0};
  Index first = range.begin + get_local_id(0);
  if (KILN_CPU && task.x.stride == 1 && task.y.stride == 1) {
    for (; first + step_size <= range.end; first += step_size) sums.all += step_products(task, first, range, true);
  }
  for (; first < range.end; first += step_size) sums.all += step_products(task, first, range, false);
  Partial total = 0;
  UNROLL
  for (int i = 0; i < WIDTH; ++i) total += sums.at[i];
  if (!finish_stage(task, &total, shared, stage, workspace, counter)) return;
  if (result_bytes == 4) *(__global float*)(result + stage.result_offset) = start + total;
  if (result_bytes == 8) *(__global double*)(result + stage.result_offset) = start + total;
}
