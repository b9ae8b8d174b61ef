#pragma once

#include <bit>

#include "any_number.h"
#include "plan.hpp"

namespace kiln::blas {

// `count` pieces of `length`, the last of which may be shorter.
struct Pieces {
  Index count, length;
};

// Cuts `size` into at most `most` even pieces, whose length is a multiple of `granule`. There is always one.
inline Pieces cut(Index size, Index most, Index granule) {
  const Index length = round_up(divide_up(std::max<Index>(size, 1), std::max<Index>(most, 1)), granule);
  return {std::max<Index>(divide_up(size, length), 1), length};
}

// Shares a vector among the groups of a variant that states `step_size`, `least_span` and `unit_groups`.
inline Pieces cut_vector(const Plan& plan, Variant variant, Index size, Index batch = 1) {
  const Index wanted = divide_up(plan.machine().compute_units * variant.constant("unit_groups"), batch);
  return cut(size, std::min(wanted, divide_up(size, variant.constant("least_span"))), variant.constant("step_size"));
}

inline Index power_of_two_above(Index least) { return std::bit_ceil<std::uint64_t>(std::max<Index>(least, 1)); }

inline int shift_of(Index power_of_two) { return std::countr_zero<std::uint64_t>(power_of_two); }

inline AnyNumber any_number(kiln_dtype dtype, Scalar value) { return {Number(dtype, value).bytes}; }

// Every operand has contiguous columns, or else contiguous rows.
inline bool has_contiguous_columns(const Matrix& a) { return a.view.row_stride == 1 && a.view.row_bend == 0; }

}  // namespace kiln::blas
