// The table of routines, in classic BLAS terms. Operands, typed cases and every library's arguments derive from it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/number.hpp"

namespace kiln::test {

// What a routine computes, whatever the storage of its matrix.
// clang-format off
enum class Operation {
  swap, copy, scal, scal_real, axpy, had, rot, rotm, rotg, rotmg, dot, sdsdot, dsdot, nrm2, asum, sum, find,
  gemv, trmv, trsv, ger, syr2,
  gemm, symm, syrk, syr2k, trmm, trsm,
  omatcopy, im2col, col2im, convgemm
};
// clang-format on

enum class Batching { none, strided, listed };

// One argument of the classic interface: a flag, a size, a scalar or an operand.
struct Parameter {
  enum Kind { flag, size, scalar, operand };
  Kind kind;
  std::string name;
  std::string shape;  // of an operand: a letter for each dimension, as `dimension` in operand.cpp reads them
  bool read = true;
  bool written = false;
  bool real = false;  // a scalar that is real even in a complex routine
};

struct Routine {
  std::string_view pattern;  // of the name: ? is the dtype's letter, and % that of a complex dtype's parts
  std::string_view dtypes;
  Operation operation;
  std::vector<Parameter> parameters;
  unsigned flags = 0;  // the structure and storage of the special matrix, or KILN_CONJUGATE for dotc and gerc
  Batching batching = Batching::none;
  kiln_extreme extreme = KILN_AMAX;

  std::string name(kiln_dtype dtype) const;
  std::vector<kiln_dtype> dtype_list() const;
  const Parameter* find(std::string_view parameter) const;
  bool has_matrix() const;
  // Whether it reduces vectors to one number.
  bool has_result() const { return find("r") != nullptr && find("r")->shape == "1"; }
  bool is_solve() const { return operation == Operation::trsv || operation == Operation::trsm; }
  bool is_triangular() const { return find("diag") != nullptr; }
};

const std::vector<Routine>& routines();

}  // namespace kiln::test
