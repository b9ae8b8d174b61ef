// The dtypes as data: their properties, and conversion between their bytes and one wide host type.
#pragma once

#include <kiln/blas.h>

#include <complex>
#include <cstddef>
#include <cstdint>

namespace kiln::test {

using Index = std::int64_t;
// Holds any value of any dtype exactly.
using Number = std::complex<double>;

struct Dtype {
  char letter;  // as in a BLAS name; b is bf16
  std::size_t bytes;
  kiln_dtype real;     // of one part
  kiln_dtype compute;  // of scalars and sums
  int digits;          // of the significand, in bits
  int min_exponent;    // the least normal number is 2^min_exponent
  int max_exponent;    // the largest number is just under 2^max_exponent
};

const Dtype& about(kiln_dtype dtype);
inline bool is_complex(kiln_dtype dtype) { return about(dtype).real != dtype; }
inline bool is_finite(Number value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

Number load(kiln_dtype dtype, const void* from);
// Rounds to nearest. A real dtype drops the imaginary part.
void store(kiln_dtype dtype, Number value, void* to);
Number rounded(kiln_dtype dtype, Number value);
// Writes a signalling NaN. It spoils any result that reads it, and any arithmetic written back changes its bits.
void store_guard(kiln_dtype dtype, void* to);

}  // namespace kiln::test
