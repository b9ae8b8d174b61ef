// The parameters of plane rotations, with the results that reference BLAS defines.
#include "access.h"

#if IS_COMPLEX
INLINE int exponent_of(Number x) {
  int exponent;
  frexp(fmax(fabs(x.x), fabs(x.y)), &exponent);
  return exponent;
}

// Sizes and directions are found apart from the powers of two, so that only a result can overflow or underflow.
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void rotg(__global Element* a, Index a_at, __global Element* b,
                                                                  Index b_at, __global Real* c, Index c_at,
                                                                  __global Element* s, Index s_at) {
  const Number f = a[a_at], g = b[b_at];
  if (is_zero(g)) {
    c[c_at] = 1;
    s[s_at] = 0;
    return;
  }
  const int f_exponent = exponent_of(f), exponent = is_zero(f) ? exponent_of(g) : max(f_exponent, exponent_of(g));
  const Number f_unit = ldexp(f, -f_exponent), g_scaled = ldexp(g, -exponent);
  const Real f_size = hypot(f_unit.x, f_unit.y);
  const Real length = hypot(ldexp(f_size, f_exponent - exponent), hypot(g_scaled.x, g_scaled.y));
  const Number direction = is_zero(f) ? from_real(1) : f_unit / f_size;
  c[c_at] = ldexp(f_size / length, f_exponent - exponent);
  s[s_at] = times(direction, conjugate(g_scaled) / length);
  a[a_at] = ldexp(direction * length, exponent);
}
#else
__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void rotg(__global Element* a, Index a_at, __global Element* b,
                                                                  Index b_at, __global Element* c, Index c_at,
                                                                  __global Element* s, Index s_at) {
  const Real f = to_number(a[a_at]), g = to_number(b[b_at]);
  Real r = f, z = 0, cosine = 1, sine = 0;
  if (g != 0 && f == 0) {
    r = g, z = 1, cosine = 0, sine = 1;
  } else if (g != 0) {
    const bool f_leads = fabs(f) > fabs(g);
    int exponent;
    frexp(f_leads ? f : g, &exponent);
    const Real x = ldexp(f, -exponent), y = ldexp(g, -exponent),
               length = copysign(sqrt(fma(x, x, y * y)), f_leads ? f : g);
    r = ldexp(length, exponent), cosine = x / length, sine = y / length;
    z = f_leads ? sine : cosine != 0 ? 1 / cosine : 1;
  }
  a[a_at] = to_element(r);
  b[b_at] = to_element(z);
  c[c_at] = to_element(cosine);
  s[s_at] = to_element(sine);
}

// The flag says which entries of H are implied: none at -1, the diagonal at 0, and the others at 1.
typedef struct {
  Real flag, h11, h21, h12, h22, d1, d2, x1;
} Modified;

INLINE Modified eliminate(Real d1, Real d2, Real x1, Real y1) {
  const Modified failed = {-1, 0, 0, 0, 0, 0, 0, 0};
  if (d1 < 0) return failed;
  const Real p1 = d1 * x1, p2 = d2 * y1, q1 = p1 * x1, q2 = p2 * y1;
  if (fabs(q1) > fabs(q2)) {
    const Real h21 = -y1 / x1, h12 = p2 / p1, u = 1 - h12 * h21;
    return u > 0 ? (Modified){0, 1, h21, h12, 1, d1 / u, d2 / u, x1 * u} : failed;
  }
  if (q2 < 0) return failed;
  const Real h11 = p1 / p2, h22 = x1 / y1, u = 1 + h11 * h22;
  return (Modified){1, h11, -1, 1, h22, d2 / u, d1 / u, y1 * u};
}

// Brings a weight between 2^-24 and 2^24, and returns the factor that makes up for it in its row of H.
INLINE Real rescale(Real* weight) {
  Real factor = 1;
  while (*weight != 0 && isfinite(*weight) && (fabs(*weight) <= 0x1p-24f || fabs(*weight) >= 0x1p24f)) {
    const Real change = fabs(*weight) < 1 ? 0x1p-12f : 0x1p12f;
    *weight /= change * change;
    factor *= change;
  }
  return factor;
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void rotmg(__global Element* d1, Index d1_at,
                                                                   __global Element* d2, Index d2_at,
                                                                   __global Element* x1, Index x1_at,
                                                                   const __global Element* y1, Index y1_at,
                                                                   __global Element* parameters, Index parameters_at) {
  __global Element* h = parameters + parameters_at;
  if (!(to_number(d1[d1_at]) < 0) && to_number(d2[d2_at]) * to_number(y1[y1_at]) == 0) {
    h[0] = to_element(-2);
    return;
  }
  Modified m = eliminate(to_number(d1[d1_at]), to_number(d2[d2_at]), to_number(x1[x1_at]), to_number(y1[y1_at]));
  const Real first = rescale(&m.d1), second = rescale(&m.d2);
  if (first != 1 || second != 1) m.flag = -1;
  h[0] = to_element(m.flag);
  if (m.flag != 0) h[1] = to_element(m.h11 * first), h[4] = to_element(m.h22 * second);
  if (m.flag != 1) h[2] = to_element(m.h21 * second), h[3] = to_element(m.h12 * first);
  d1[d1_at] = to_element(m.d1);
  d2[d2_at] = to_element(m.d2);
  x1[x1_at] = to_element(m.x1 * first);
}
#endif
