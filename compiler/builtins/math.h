// The math builtins whose libclc versions lose subnormal numbers.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define BUILTIN __attribute__((overloadable))

bool __clc_fp32_subnormals_supported(void) { return true; }
bool __clc_fp64_subnormals_supported(void) { return true; }

// LLVM turns these into the chip's instruction, or else into exact integer arithmetic.
BUILTIN float ldexp(float x, int n) { return __builtin_ldexpf(x, n); }
BUILTIN double ldexp(double x, int n) { return __builtin_ldexp(x, n); }

// OpenCL C has no templates, and a builtin needs a definition for each vector width.
#define LDEXP_VECTOR(type, width, ...)                                                          \
  BUILTIN type##width ldexp(type##width x, int##width n) { return (type##width)(__VA_ARGS__); } \
  BUILTIN type##width ldexp(type##width x, int n) { return ldexp(x, (int##width)n); }
#define LDEXP_VECTORS(type)                                     \
  LDEXP_VECTOR(type, 2, ldexp(x.lo, n.lo), ldexp(x.hi, n.hi))   \
  LDEXP_VECTOR(type, 3, ldexp(x.s01, n.s01), ldexp(x.s2, n.s2)) \
  LDEXP_VECTOR(type, 4, ldexp(x.lo, n.lo), ldexp(x.hi, n.hi))   \
  LDEXP_VECTOR(type, 8, ldexp(x.lo, n.lo), ldexp(x.hi, n.hi))   \
  LDEXP_VECTOR(type, 16, ldexp(x.lo, n.lo), ldexp(x.hi, n.hi))
LDEXP_VECTORS(float)
LDEXP_VECTORS(double)
