// Operands as planners see them: checked, and with layout and transposition folded into strides.
#pragma once

#include <kiln/blas.h>

#include <algorithm>
#include <array>
#include <complex>
#include <cstddef>

#include "layout.h"

namespace kiln::blas {

struct DtypeTraits {
  const char* name;
  Index size;         // of an element, in bytes
  kiln_dtype number;  // what kernels compute in
  kiln_dtype real;    // of one part
};

inline constexpr std::array<DtypeTraits, 8> dtype_table{{{"f32", 4, KILN_F32, KILN_F32},
                                                         {"f64", 8, KILN_F64, KILN_F64},
                                                         {"c32", 8, KILN_C32, KILN_F32},
                                                         {"c64", 16, KILN_C64, KILN_F64},
                                                         {"f16", 2, KILN_F32, KILN_F16},
                                                         {"bf16", 2, KILN_F32, KILN_BF16},
                                                         {"u32", 4, KILN_U32, KILN_U32},
                                                         {"u64", 8, KILN_U64, KILN_U64}}};

constexpr const DtypeTraits& traits(kiln_dtype dtype) { return dtype_table[dtype]; }
constexpr bool is_complex(kiln_dtype dtype) { return traits(dtype).real != dtype; }
constexpr bool is_narrow(kiln_dtype dtype) { return traits(dtype).number != dtype; }

// A value already rounded to the type that kernels compute in, so that tests for 0 and 1 agree with theirs.
using Scalar = std::complex<double>;

// A Scalar as a kernel argument: the bytes of the template's Number.
struct Number {
  Number(kiln_dtype dtype, Scalar value);
  std::array<std::byte, 16> bytes{};
  std::size_t size;
};

// Memory that a launch names. What the plan asks for does not exist until the plan runs.
struct Buffer {
  enum class Source { caller, workspace, counters, table, image };
  cl_mem memory = nullptr;
  Source source = Source::caller;
  int index = 0;  // among the plan's tables or images
  bool operator==(const Buffer&) const = default;
};

struct Vector {
  Buffer buffer;
  kiln_dtype dtype;
  Index size;
  Run run;
  bool conjugate = false;

  Vector part(Index first, Index count) const {
    return {buffer, dtype, count, {run.offset + first * run.stride, run.stride}, conjugate};
  }

  Vector reversed() const { return {buffer, dtype, size, {part(size - 1, 1).run.offset, -run.stride}, conjugate}; }
};

// Strides with every element stored.
constexpr View general_view(Index offset, Index row_stride, Index col_stride, Index batch_stride = 0) {
  return {offset, row_stride, col_stride, batch_stride, -UNBOUNDED, UNBOUNDED, 0, 0, 0, 0};
}

// One matrix, or a strided batch of them.
struct Matrix {
  Buffer buffer;
  kiln_dtype dtype;
  Index rows, cols;
  View view;
  Index batch = 1;

  bool empty() const { return rows == 0 || cols == 0 || batch == 0; }
  bool is_mirrored() const { return (view.flags & VIEW_MIRRORED) != 0; }
  bool is_general() const { return view.lowest == -UNBOUNDED && view.highest == UNBOUNDED; }
  // Or banded: what is not stored is zero.
  bool is_triangular() const { return !is_general() && !is_mirrored(); }
  // Whether nothing above the diagonal is stored.
  bool is_lower() const { return view.lowest == view.diagonal; }

  Matrix transposed() const { return {buffer, dtype, cols, rows, ::transposed(view), batch}; }

  Matrix conjugated() const {
    Matrix result = *this;
    if (is_complex(dtype)) result.view.flags ^= VIEW_CONJUGATE;
    return result;
  }

  // A block that lies wholly in the stored band, off a diagonal with a meaning of its own, is a general matrix.
  Matrix block(Index row, Index col, Index block_rows, Index block_cols) const {
    View part = moved(view, row, col);
    const bool stored = part.lowest <= 1 - block_cols && block_rows - 1 <= part.highest;
    const bool crosses_diagonal = -block_cols < part.diagonal && part.diagonal < block_rows;
    if (is_general() || (stored && !crosses_diagonal)) {
      part.lowest = -UNBOUNDED, part.highest = UNBOUNDED, part.diagonal = 0;
      part.flags &= VIEW_CONJUGATE | VIEW_WIDE;
    }
    return {buffer, dtype, block_rows, block_cols, part, batch};
  }

  Matrix items(Index first, Index count) const {
    Matrix result = *this;
    result.view.offset += first * view.batch_stride;
    result.batch = count;
    return result;
  }
};

}  // namespace kiln::blas
