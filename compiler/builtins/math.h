// The math builtins whose libclc versions lose subnormal numbers, exceed OpenCL's error bounds or read past a table.
#include "overload.h"

bool __clc_fp32_subnormals_supported(void) { return true; }
bool __clc_fp64_subnormals_supported(void) { return true; }

// Declaring one overload of a builtin hides Clang's others, so those of libclc that are called here are named again.
BUILTIN double exp(double x);
BUILTIN double erfc(double x);
BUILTIN double fmod(double x, double y);
BUILTIN double remainder(double x, double y);
BUILTIN double remquo(double x, double y, __private int* quotient);

// LLVM turns these into the chip's instruction, or else into exact integer arithmetic.
BUILTIN float ldexp(float x, int n) { return __builtin_ldexpf(x, n); }
BUILTIN double ldexp(double x, int n) { return __builtin_ldexp(x, n); }

// e^r * 2^n, for |r| <= ln(2) / 2 and |n| <= 250.
static float scaled_exp(float r, int n) {
  float sum = 1.0f / 5040;
  const float coefficients[] = {1.0f / 720, 1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1, 1};
  for (int i = 0; i < 7; ++i) sum = fma(sum, r, coefficients[i]);
  return sum * as_float((127 + n / 2) << 23) * as_float((127 + n - n / 2) << 23);
}

BUILTIN float exp(float x) {
  const float ln2_high = 0x1.62e4p-1f, ln2_low = 0x1.7f7d1cp-20f;
  const float bounded = clamp(x, -110.0f, 90.0f), n = rint(bounded * M_LOG2E_F);
  return isnan(x) ? x : scaled_exp(fma(-n, ln2_low, fma(-n, ln2_high, bounded)), n);
}

BUILTIN float exp2(float x) {
  const float bounded = clamp(x, -160.0f, 130.0f), n = rint(bounded);
  return isnan(x) ? x : scaled_exp((bounded - n) * M_LN2_F, n);
}

// Beyond this e^x overflows, though e^x / 2 may not.
#define LARGEST_EXPONENT 709

BUILTIN double cosh(double x) {
  const bool large = fabs(x) > LARGEST_EXPONENT;
  const double power = exp(large ? fabs(x) / 2 : fabs(x));
  return large ? power / 2 * power : power / 2 + 0.5 / power;
}

BUILTIN double sinh(double x) {
  if (fabs(x) > LARGEST_EXPONENT) return copysign(cosh(x), x);
  const double less_one = expm1(fabs(x));
  return copysign((less_one + less_one / (less_one + 1)) / 2, x);
}

// Two factors of gamma(x) for x > 0, which do not overflow while 1 / gamma(x) can be represented.
static double2 gamma_factors(double x) {
  double product = 1;
  int steps = 0;
  for (; x + steps < 12; ++steps) product *= x + steps;
  const double z = fmin(x + steps, 200.0), rounded_away = steps > 0 ? x - (z - steps) : 0;
  // Stirling's series, with the Bernoulli numbers B(2k) / (2k (2k - 1)).
  const double terms[] = {1.0 / 156, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12};
  double series = 0;
  for (int i = 0; i < 7; ++i) series = series / (z * z) + terms[i];
  const double root_of_two_pi = 2.5066282746310005024, power = pow(z, z / 2 - 0.25);
  return (double2)(root_of_two_pi * exp(series / z + rounded_away * log(z)) * (power / exp(z)), power / product);
}

BUILTIN double tgamma(double x) {
  if (fabs(x) < 0x1p-54 || isnan(x)) return 1 / x;
  if (x < 0 && x == floor(x)) return NAN;
  const double2 factors = gamma_factors(fabs(x));
  return x > 0 ? factors.x * factors.y : -M_PI / (x * sinpi(x)) / factors.x / factors.y;
}

// No float is subnormal as a double.
BUILTIN float tgamma(float x) { return tgamma((double)x); }
BUILTIN float erfc(float x) { return erfc((double)x); }
BUILTIN float fmod(float x, float y) { return fmod((double)x, (double)y); }
BUILTIN float remainder(float x, float y) { return remainder((double)x, (double)y); }

#define REMQUO(space)                                           \
  BUILTIN float remquo(float x, float y, space int* quotient) { \
    int whole;                                                  \
    const float rest = remquo((double)x, (double)y, &whole);    \
    *quotient = whole;                                          \
    return rest;                                                \
  }                                                             \
  EACH_WIDTH(REMQUO_VECTOR, space)
#define REMQUO_VECTOR(width, space)                                                         \
  BUILTIN float##width remquo(float##width x, float##width y, space int##width* quotient) { \
    for (int i = 0; i < width; ++i) x[i] = remquo(x[i], y[i], (space int*)quotient + i);    \
    return x;                                                                               \
  }
REMQUO(__private)
REMQUO(__local)
REMQUO(__global)

#define LDEXP(width, type)        \
  BINARY(width, type, int, ldexp) \
  BUILTIN type##width ldexp(type##width x, int n) { return ldexp(x, (int##width)n); }
EACH_WIDTH(LDEXP, float)
EACH_WIDTH(LDEXP, double)
EACH_WIDTH(UNARY, float, exp)
EACH_WIDTH(UNARY, float, exp2)
EACH_WIDTH(UNARY, float, erfc)
EACH_WIDTH(UNARY, float, tgamma)
EACH_WIDTH(UNARY, double, tgamma)
EACH_WIDTH(UNARY, double, cosh)
EACH_WIDTH(UNARY, double, sinh)
EACH_WIDTH(BINARY, float, float, fmod)
EACH_WIDTH(BINARY, float, float, remainder)
