// A CPU's vector register, or a GPU's widest access, full of Numbers.
// Complex parts stay interleaved, as they are in memory.
#ifndef KILN_SIMD_H
#define KILN_SIMD_H

#include "number.h"

// Reals in a vector, as one token.
#if KILN_VECTOR_BYTES >= 16 * REAL_BYTES
#define WIDTH 16
#elif KILN_VECTOR_BYTES == 8 * REAL_BYTES
#define WIDTH 8
#elif KILN_VECTOR_BYTES == 4 * REAL_BYTES || REAL_BYTES == 4
#define WIDTH 4
#else
#define WIDTH 2
#endif

// Numbers in a vector.
#define LANES (WIDTH >> IS_COMPLEX)

typedef JOIN(REAL, WIDTH) Simd;

typedef union {
  Simd simd;
  Number at[LANES];
} Lanes;

// A cast to an under-aligned vector gives steadier code than vloadn.
typedef Simd __attribute__((aligned(REAL_BYTES))) UnalignedSimd;

INLINE Simd load_numbers(const __global Number* first) { return *(const __global UnalignedSimd*)first; }
INLINE void store_numbers(__global Number* first, Simd x) { *(__global UnalignedSimd*)first = x; }

// LANES elements as memory holds them.
#if IS_NARROW
typedef JOIN(ushort, WIDTH) Stored;
#else
typedef Simd Stored;
#endif
typedef Stored __attribute__((aligned(2))) UnalignedStored;

typedef union {
  Stored stored;
  Element at[LANES];
} StoredLanes;

INLINE Simd to_simd(Stored x) {
#if DTYPE_F16 && KILN_CPU
  return JOIN(vload_half, WIDTH)(0, (const half*)&x);
#elif DTYPE_F16
  const StoredLanes from = {x};
  Lanes to;
  UNROLL
  for (int i = 0; i < LANES; ++i) to.at[i] = to_number(from.at[i]);
  return to.simd;
#elif DTYPE_BF16
  return JOIN(as_float, WIDTH)(JOIN(convert_uint, WIDTH)(x) << 16);
#else
  return x;
#endif
}

INLINE Stored to_stored(Simd x) {
#if DTYPE_F16 && KILN_CPU
  Stored bits;
  JOIN(JOIN(vstore_half, WIDTH), _rte)(x, 0, (half*)&bits);
  return bits;
#elif DTYPE_F16
  const Lanes from = {x};
  StoredLanes to;
  UNROLL
  for (int i = 0; i < LANES; ++i) to.at[i] = to_element(from.at[i]);
  return to.stored;
#elif DTYPE_BF16
  return JOIN(convert_ushort, WIDTH)(BF16_BITS(x, JOIN(as_uint, WIDTH)(x)));
#else
  return x;
#endif
}

INLINE Simd load_simd(const __global Element* first) { return to_simd(*(const __global UnalignedStored*)first); }
INLINE void store_simd(__global Element* first, Simd x) { *(__global UnalignedStored*)first = to_stored(x); }

INLINE Simd conjugate_simd(Simd x) {
  if (IS_COMPLEX) x.odd = -x.odd;
  return x;
}

// Each complex lane times the imaginary unit.
INLINE Simd times_i(Simd x) {
  Simd turned;
  turned.even = -x.odd;
  turned.odd = x.even;
  return turned;
}

// As `scaled`, for each lane.
INLINE Simd scaled_simd(Number factor, Simd x) {
  const Simd product = real_part(factor) * x;
  return imaginary_part(factor) == 0 ? product : fma((Simd)imaginary_part(factor), times_i(x), product);
}

INLINE Simd conjugate_simd_if(bool condition, Simd x) { return condition ? conjugate_simd(x) : x; }

INLINE Simd broadcast(Number x) {
  Simd all = real_part(x);
  if (IS_COMPLEX) all.odd = imaginary_part(x);
  return all;
}

// Each complex lane with its parts exchanged.
INLINE Simd swap_parts(Simd x) {
  Simd swapped;
  swapped.even = x.odd;
  swapped.odd = x.even;
  return swapped;
}

// As `times_plus`, for each lane. It is fastest when several calls share `b`.
INLINE Simd times_plus_simd(Simd a, Simd b, Simd c) {
  if (!IS_COMPLEX) return fma(a, b, c);
  Simd real = b, imaginary = b;
  real.odd = b.even;
  imaginary.even = -b.odd;
  return fma(swap_parts(a), imaginary, fma(a, real, c));
}

// Adding minus zero keeps the sign of any product.
INLINE Simd times_simd(Simd a, Simd b) { return times_plus_simd(a, b, (Simd)-0.0f); }

INLINE Number sum_of_lanes(Simd x) {
#define FOLD(x) ((x).lo + (x).hi)
#if LANES == 16
  return FOLD(FOLD(FOLD(FOLD(x))));
#elif LANES == 8
  return FOLD(FOLD(FOLD(x)));
#elif LANES == 4
  return FOLD(FOLD(x));
#elif LANES == 2
  return FOLD(x);
#else
  return x;
#endif
}

// Every second lane of a and then of b, from `first` on. Written by parts, it compiles to one shuffle.
INLINE Simd every_second_lane(Simd a, Simd b, int first) {
  union {
    Simd simd;
    Real at[WIDTH];
  } from[2] = {{a}, {b}}, to = {a};
  UNROLL
  for (int i = 0; i < WIDTH; ++i) {
    const int part = (2 * (i >> IS_COMPLEX) + first) << IS_COMPLEX | (i & IS_COMPLEX);
    to.at[i] = from[part / WIDTH].at[part % WIDTH];
  }
  return to.simd;
}
INLINE Simd even_lanes(Simd a, Simd b) { return every_second_lane(a, b, 0); }
INLINE Simd odd_lanes(Simd a, Simd b) { return every_second_lane(a, b, 1); }

// Transposes LANES vectors. Each round deals the even lanes to the first half of them and the odd to the second.
INLINE void transpose_simd(Simd* x) {
  UNROLL
  for (int round = 1; round < LANES; round *= 2) {
    Simd dealt[LANES];
    UNROLL
    for (int i = 0; i < LANES / 2; ++i) {
      dealt[i] = even_lanes(x[2 * i], x[2 * i + 1]);
      dealt[i + LANES / 2] = odd_lanes(x[2 * i], x[2 * i + 1]);
    }
    UNROLL
    for (int i = 0; i < LANES; ++i) x[i] = dealt[i];
  }
}

// PoCL's prefetch() does nothing. The address need not be valid.
INLINE void prefetch_line(const __global void* address) {
#if defined(__x86_64__) || defined(__aarch64__)
  __builtin_prefetch((const void*)(size_t)address, 0, 3);
#endif
}

#endif
