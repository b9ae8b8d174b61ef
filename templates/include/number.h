// Arithmetic in the variant's dtype. An Element is what memory holds, and a Number is what kernels compute with:
// 16-bit elements widen to float, and complex ones are pairs of Real.
#ifndef KILN_NUMBER_H
#define KILN_NUMBER_H

#include "layout.h"

// UNROLL: given a plain `unroll`, PoCL's LLVM unrolls in part a loop whose count is known only after inlining, and the
// arrays that the loop indexes stay in memory. So do those of a loop that has a `break`.
// APART marks a function with a CPU's hot loops, since PoCL leaves in memory some of what a kernel's own loops carry.
// It is not static, or PoCL may give it another copy of a __local array than the kernel has.
#if KILN_CPU
#define UNROLL _Pragma("clang loop unroll(full)")
#define APART __attribute__((noinline))
#else
#define UNROLL _Pragma("unroll")
#define APART INLINE
#endif
#define NO_UNROLL _Pragma("nounroll")
#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

// The same value, in a way that the compiler cannot see. Whatever is derived from it is then computed on the spot,
// instead of being kept in registers from an earlier use or an outer loop.
INLINE int forgotten(int x) {
#ifdef __NVPTX__
  __asm__ volatile("mov.b32 %0, %0;" : "+r"(x));
#endif
  return x;
}

INLINE Index forgotten_index(Index x) {
#ifdef __NVPTX__
  __asm__ volatile("" : "+l"(x));
#endif
  return x;
}

#if DTYPE_F64 || DTYPE_C64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define REAL_BYTES 8
#else
#define REAL float
#define REAL_BYTES 4
#endif
typedef REAL Real;

#if DTYPE_C32 || DTYPE_C64
#define IS_COMPLEX 1
typedef JOIN(REAL, 2) Number;

INLINE Number from_parts(Real re, Real im) { return (Number)(re, im); }
INLINE Real real_part(Number x) { return x.x; }
INLINE Real imaginary_part(Number x) { return x.y; }
INLINE Number conjugate(Number x) { return (Number)(x.x, -x.y); }
INLINE Number times(Number a, Number b) { return (Number)(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x)); }
INLINE Number times_plus(Number a, Number b, Number c) {
  return (Number)(fma(-a.y, b.y, fma(a.x, b.x, c.x)), fma(a.y, b.x, fma(a.x, b.y, c.y)));
}

// Products and quotients of numbers between 1 / MODERATE and MODERATE are far from overflow and underflow.
#define MODERATE 0x1p40f
INLINE bool is_moderate(Number x) {
  const Real size = fabs(x.x) + fabs(x.y);
  return 1 / MODERATE <= size && size <= MODERATE;
}

INLINE Number moderate_quotient(Number a, Number b) {
  return b.y == 0 ? a / b.x : times(a, conjugate(b)) / fma(b.x, b.x, b.y * b.y);
}

// Other sizes are scaled by powers of two first, so that nothing overflows or underflows unless the quotient does.
INLINE Number quotient(Number a, Number b) {
  if (b.y == 0 || (is_moderate(a) && is_moderate(b))) return moderate_quotient(a, b);
  int a_exponent, b_exponent;
  frexp(fmax(fabs(a.x), fabs(a.y)), &a_exponent);
  frexp(fmax(fabs(b.x), fabs(b.y)), &b_exponent);
  return ldexp(moderate_quotient(ldexp(a, -a_exponent), ldexp(b, -b_exponent)), a_exponent - b_exponent);
}
#else
#define IS_COMPLEX 0
typedef Real Number;

INLINE Number from_parts(Real re, Real im) { return re; }
INLINE Real real_part(Number x) { return x; }
INLINE Real imaginary_part(Number x) { return 0; }
INLINE Number conjugate(Number x) { return x; }
INLINE Number times(Number a, Number b) { return a * b; }
INLINE Number times_plus(Number a, Number b, Number c) { return fma(a, b, c); }
INLINE Number quotient(Number a, Number b) { return a / b; }
#endif

#define NUMBER_BYTES (REAL_BYTES << IS_COMPLEX)

INLINE Number from_real(Real x) { return from_parts(x, 0); }
INLINE bool is_zero(Number x) { return real_part(x) == 0 && imaginary_part(x) == 0; }
INLINE bool is_finite(Number x) { return isfinite(real_part(x)) && isfinite(imaginary_part(x)); }
INLINE Number conjugate_if(bool condition, Number x) { return condition ? conjugate(x) : x; }

// A factor with no imaginary part scales each part by itself, so that Inf in one part makes no NaN in the other.
INLINE Number scaled(Number factor, Number x) {
  return imaginary_part(factor) == 0 ? real_part(factor) * x : times(factor, x);
}

#if DTYPE_F16 || DTYPE_BF16
#define IS_NARROW 1
#define ELEMENT_BYTES 2
#define ELEMENT_ONE ((Element)(DTYPE_F16 ? 0x3C00 : 0x3F80))
typedef ushort Element;
#else
#define IS_NARROW 0
#define ELEMENT_BYTES NUMBER_BYTES
#define ELEMENT_ONE from_real(1)
typedef Number Element;
#endif

// Rounding is to nearest even.
#if DTYPE_F16 && defined(__NVPTX__)
INLINE Number to_number(Element x) {
  float wide;
  __asm__("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x));
  return wide;
}
INLINE Element to_element(Number x) {
  ushort bits;
  __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}
#elif DTYPE_F16
INLINE Number to_number(Element x) { return vload_half(0, (const half*)&x); }
INLINE Element to_element(Number x) {
  ushort bits;
  vstore_half_rte(x, 0, (half*)&bits);
  return bits;
}
#elif DTYPE_BF16
INLINE Number to_number(Element x) { return as_float((uint)x << 16); }
// For a float or a vector of them, and its bits. NaN stays NaN.
#define BF16_BITS(x, bits) (((x) != (x) ? (bits) | 0x400000 : (bits) + 0x7FFF + ((bits) >> 16 & 1)) >> 16)
INLINE Element to_element(Number x) { return BF16_BITS(x, as_uint(x)); }
#else
INLINE Number to_number(Element x) { return x; }
INLINE Element to_element(Number x) { return x; }
#endif

#endif
