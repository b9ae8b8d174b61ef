// OpenCL C has no templates, and a builtin needs a definition for each vector width.
#pragma once
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define BUILTIN __attribute__((overloadable))

#define EACH_WIDTH(DEFINE, ...) \
  DEFINE(2, __VA_ARGS__) DEFINE(3, __VA_ARGS__) DEFINE(4, __VA_ARGS__) DEFINE(8, __VA_ARGS__) DEFINE(16, __VA_ARGS__)

#define UNARY(width, type, name)                       \
  BUILTIN type##width name(type##width x) {            \
    for (int i = 0; i < width; ++i) x[i] = name(x[i]); \
    return x;                                          \
  }

#define BINARY(width, type, second_type, name)                    \
  BUILTIN type##width name(type##width x, second_type##width y) { \
    for (int i = 0; i < width; ++i) x[i] = name(x[i], y[i]);      \
    return x;                                                     \
  }
