#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define ROW(expression, ...) *results++ = expression;

__kernel void in_float(__global float* results, __global const float* inputs, int rows) {
  const float x = inputs[3 * get_global_id(0)], y = inputs[3 * get_global_id(0) + 1];
  int n = inputs[3 * get_global_id(0) + 2], whole;
  float part;
  results += rows * get_global_id(0);
#include "functions.h"
}

__kernel void in_double(__global double* results, __global const double* inputs, int rows) {
  const double x = inputs[3 * get_global_id(0)], y = inputs[3 * get_global_id(0) + 1];
  int n = inputs[3 * get_global_id(0) + 2], whole;
  double part;
  results += rows * get_global_id(0);
#include "functions.h"
}
