// The classic BLAS routines in terms of Kiln's descriptors, for every dtype and every drop-in.
#pragma once

#include <utility>

#include "call.hpp"

namespace kiln::compat {

// Describing operands.

constexpr unsigned flags(auto... options) { return (static_cast<unsigned>(options) | ...); }

constexpr bool is_zero(kiln_scalar value) { return value.re == 0 && value.im == 0; }
constexpr Access factor_of(kiln_scalar alpha) { return is_zero(alpha) ? Access::none : Access::read; }
constexpr Access scaled_by(kiln_scalar beta) { return is_zero(beta) ? Access::write : Access::update; }

// The complex form of a symmetric level 2 routine is Hermitian.
inline unsigned self_adjoint(const Call& call) { return is_complex(call.dtype) ? KILN_HERMITIAN : KILN_SYMMETRIC; }

struct Form {
  unsigned flags = 0;
  Index below = 0, above = 0;
};

inline Form band(unsigned flags, Index k) { return {flags | KILN_BANDED, k, k}; }

inline Operand stored(const Call& call, char name, Access access, Array array, Index rows, Index cols, Form form) {
  const auto buffer = static_cast<cl_mem>(array.memory);
  return {name,
          access,
          array.position,
          {buffer, call.dtype, rows, cols, array.step, array.offset, form.flags, form.below, form.above}};
}

// A matrix that is rows x cols once transposed as the flags say.
inline Operand applied(const Call& call, char name, Access access, Array array, Index rows, Index cols,
                       unsigned flags) {
  if (flags & KILN_TRANSPOSE) std::swap(rows, cols);
  return stored(call, name, access, array, rows, cols, {flags});
}

inline Operand vector(const Call& call, char name, Access access, Array array, Index n, unsigned flags = 0) {
  return stored(call, name, access, array, 1, n, {flags});
}

inline Operand slot(const Call& call, Access access, Array array, kiln_dtype dtype, Index count = 1) {
  Operand operand = stored(call, 'r', access, array, count, 1, {});
  operand.matrix.dtype = dtype;
  return operand;
}

// For scal, asum and iamax, reference BLAS takes a vector as empty unless its increment is positive.
inline Operand forward_vector(const Call& call, Access access, Vector x, Index n) {
  return vector(call, 'x', access, x, x.step > 0 ? n : 0);
}

// Level 1.

inline int swap(Call& call, Index n, Vector x, Vector y) {
  return call.run(kiln_swap, vector(call, 'x', Access::update, x, n), vector(call, 'y', Access::update, y, n));
}

inline int copy(Call& call, Index n, Vector x, Vector y) {
  return call.run(kiln_copy, vector(call, 'x', Access::read, x, n), vector(call, 'y', Access::write, y, n));
}

inline int scal(Call& call, Index n, kiln_scalar alpha, Vector x) {
  return call.run(kiln_scal, alpha, forward_vector(call, Access::update, x, n));
}

inline int scal_real(Call& call, Index n, double alpha, Vector x) {
  return call.run(kiln_scal_real, alpha, forward_vector(call, Access::update, x, n));
}

inline int axpy(Call& call, Index n, kiln_scalar alpha, Vector x, Vector y) {
  return call.run(kiln_axpy, alpha, vector(call, 'x', factor_of(alpha), x, n), vector(call, 'y', Access::update, y, n));
}

inline int rot(Call& call, Index n, Vector x, Vector y, double c, double s) {
  return call.run(kiln_rot, vector(call, 'x', Access::update, x, n), vector(call, 'y', Access::update, y, n), c, s);
}

inline int rotm(Call& call, Index n, Vector x, Vector y, Slot parameters) {
  return call.run(kiln_rotm, vector(call, 'x', Access::update, x, n), vector(call, 'y', Access::update, y, n),
                  slot(call, Access::read, parameters, call.dtype, 5));
}

inline int rotg(Call& call, Slot a, Slot b, Slot c, Slot s) {
  const Access b_access = is_complex(call.dtype) ? Access::read : Access::update;
  return call.run(kiln_rotg, slot(call, Access::update, a, call.dtype), slot(call, b_access, b, call.dtype),
                  slot(call, Access::write, c, real_of(call.dtype)), slot(call, Access::write, s, call.dtype));
}

inline int rotmg(Call& call, Slot d1, Slot d2, Slot x1, Slot y1, Slot parameters) {
  return call.run(kiln_rotmg, slot(call, Access::update, d1, call.dtype), slot(call, Access::update, d2, call.dtype),
                  slot(call, Access::update, x1, call.dtype), slot(call, Access::read, y1, call.dtype),
                  slot(call, Access::update, parameters, call.dtype, 5));
}

template <unsigned x_flags>
int dot_with(Call& call, Index n, Result result, Vector x, Vector y) {
  return call.run(kiln_dot, vector(call, 'x', Access::read, x, n, x_flags), vector(call, 'y', Access::read, y, n),
                  slot(call, Access::write, result, call.dtype));
}
constexpr auto dot = dot_with<0>;
constexpr auto dotc = dot_with<KILN_CONJUGATE>;

inline int nrm2(Call& call, Index n, Result result, Vector x) {
  return call.run(kiln_nrm2, vector(call, 'x', Access::read, x, n),
                  slot(call, Access::write, result, real_of(call.dtype)));
}

inline int asum(Call& call, Index n, Result result, Vector x) {
  return call.run(kiln_asum, forward_vector(call, Access::read, x, n),
                  slot(call, Access::write, result, real_of(call.dtype)));
}

template <kiln_extreme extreme>
int find(Call& call, Index n, Result result, Vector x) {
  return call.run(kiln_find, extreme, forward_vector(call, Access::read, x, n), call.first_index,
                  slot(call, Access::write, result, KILN_U32));
}

// Level 2. Dense, banded and packed routines differ only in the form of A.

inline int multiply_vector(Call& call, Form form, Index m, Index n, kiln_scalar alpha, Array a, Vector x,
                           kiln_scalar beta, Vector y) {
  const bool transposed = form.flags & KILN_TRANSPOSE;
  return call.run(kiln_gemv, alpha, stored(call, 'a', factor_of(alpha), a, m, n, form),
                  vector(call, 'x', factor_of(alpha), x, transposed ? m : n), beta,
                  vector(call, 'y', Access::update, y, transposed ? n : m));
}

inline int gemv(Call& call, Layout layout, Transpose transpose, Index m, Index n, kiln_scalar alpha, Matrix a, Vector x,
                kiln_scalar beta, Vector y) {
  return multiply_vector(call, {flags(layout, transpose)}, m, n, alpha, a, x, beta, y);
}

inline int gbmv(Call& call, Layout layout, Transpose transpose, Index m, Index n, Index below, Index above,
                kiln_scalar alpha, Matrix a, Vector x, kiln_scalar beta, Vector y) {
  return multiply_vector(call, {flags(layout, transpose, KILN_BANDED), below, above}, m, n, alpha, a, x, beta, y);
}

// Storage is Matrix or Packed.
template <class Storage>
constexpr unsigned storage_flag = std::is_same_v<Storage, Packed> ? KILN_PACKED : 0;

template <class Storage>
int mirrored_vector_product(Call& call, Layout layout, Triangle triangle, Index n, kiln_scalar alpha, Storage a,
                            Vector x, kiln_scalar beta, Vector y) {
  const Form form{flags(layout, triangle, self_adjoint(call), storage_flag<Storage>)};
  return multiply_vector(call, form, n, n, alpha, a, x, beta, y);
}
constexpr auto symv = mirrored_vector_product<Matrix>;
constexpr auto spmv = mirrored_vector_product<Packed>;

inline int sbmv(Call& call, Layout layout, Triangle triangle, Index n, Index k, kiln_scalar alpha, Matrix a, Vector x,
                kiln_scalar beta, Vector y) {
  return multiply_vector(call, band(flags(layout, triangle, self_adjoint(call)), k), n, n, alpha, a, x, beta, y);
}

// `routine` is kiln_trmv or kiln_trsv.
template <auto routine, class Storage>
int triangular(Call& call, Layout layout, Triangle triangle, Transpose transpose, Diagonal diagonal, Index n, Storage a,
               Vector x) {
  const Form form{flags(layout, triangle, transpose, diagonal, storage_flag<Storage>)};
  return call.run(routine, stored(call, 'a', Access::read, a, n, n, form), vector(call, 'x', Access::update, x, n));
}

template <auto routine>
int triangular_band(Call& call, Layout layout, Triangle triangle, Transpose transpose, Diagonal diagonal, Index n,
                    Index k, Matrix a, Vector x) {
  const Form form = band(flags(layout, triangle, transpose, diagonal), k);
  return call.run(routine, stored(call, 'a', Access::read, a, n, n, form), vector(call, 'x', Access::update, x, n));
}

constexpr auto trmv = triangular<kiln_trmv, Matrix>;
constexpr auto trsv = triangular<kiln_trsv, Matrix>;
constexpr auto tpmv = triangular<kiln_trmv, Packed>;
constexpr auto tpsv = triangular<kiln_trsv, Packed>;
constexpr auto tbmv = triangular_band<kiln_trmv>;
constexpr auto tbsv = triangular_band<kiln_trsv>;

template <unsigned y_flags>
int ger_with(Call& call, Layout layout, Index m, Index n, kiln_scalar alpha, Vector x, Vector y, Matrix a) {
  return call.run(kiln_ger, alpha, vector(call, 'x', factor_of(alpha), x, m),
                  vector(call, 'y', factor_of(alpha), y, n, y_flags),
                  stored(call, 'a', Access::update, a, m, n, {flags(layout)}));
}
constexpr auto ger = ger_with<0>;
constexpr auto gerc = ger_with<KILN_CONJUGATE>;

template <class Storage>
int rank_1(Call& call, Layout layout, Triangle triangle, Index n, double real_alpha, Vector x, Storage a) {
  const kiln_scalar alpha{real_alpha, 0};
  const Form form{flags(layout, triangle, self_adjoint(call), storage_flag<Storage>)};
  return call.run(kiln_ger, alpha, vector(call, 'x', factor_of(alpha), x, n),
                  vector(call, 'x', factor_of(alpha), x, n, is_complex(call.dtype) ? KILN_CONJUGATE : 0),
                  stored(call, 'a', Access::update, a, n, n, form));
}
constexpr auto syr = rank_1<Matrix>;
constexpr auto spr = rank_1<Packed>;

template <class Storage>
int rank_2(Call& call, Layout layout, Triangle triangle, Index n, kiln_scalar alpha, Vector x, Vector y, Storage a) {
  const Form form{flags(layout, triangle, self_adjoint(call), storage_flag<Storage>)};
  return call.run(kiln_syr2, alpha, vector(call, 'x', factor_of(alpha), x, n),
                  vector(call, 'y', factor_of(alpha), y, n), stored(call, 'a', Access::update, a, n, n, form));
}
constexpr auto syr2 = rank_2<Matrix>;
constexpr auto spr2 = rank_2<Packed>;

// Level 3.

struct Product {
  Operand a, b, c;
};

inline Product product(const Call& call, Layout layout, Transpose a_transpose, Transpose b_transpose, Index m, Index n,
                       Index k, kiln_scalar alpha, Array a, Array b, kiln_scalar beta, Array c) {
  return {applied(call, 'a', factor_of(alpha), a, m, k, flags(layout, a_transpose)),
          applied(call, 'b', factor_of(alpha), b, k, n, flags(layout, b_transpose)),
          applied(call, 'c', scaled_by(beta), c, m, n, flags(layout))};
}

inline int gemm(Call& call, Layout layout, Transpose a_transpose, Transpose b_transpose, Index m, Index n, Index k,
                kiln_scalar alpha, Matrix a, Matrix b, kiln_scalar beta, Matrix c) {
  const Product operands = product(call, layout, a_transpose, b_transpose, m, n, k, alpha, a, b, beta, c);
  return call.run(kiln_gemm, alpha, operands.a, operands.b, beta, operands.c);
}

template <unsigned structure>
int mirrored_product(Call& call, Layout layout, Side side, Triangle triangle, Index m, Index n, kiln_scalar alpha,
                     Matrix a, Matrix b, kiln_scalar beta, Matrix c) {
  const Index order = side == Side::left ? m : n;
  Operand left = applied(call, 'a', factor_of(alpha), a, order, order, flags(layout, triangle, structure));
  Operand right = applied(call, 'b', factor_of(alpha), b, m, n, flags(layout));
  if (side == Side::right) std::swap(left, right);
  return call.run(kiln_gemm, alpha, left, right, beta, applied(call, 'c', scaled_by(beta), c, m, n, flags(layout)));
}
constexpr auto symm = mirrored_product<KILN_SYMMETRIC>;
constexpr auto hemm = mirrored_product<KILN_HERMITIAN>;

// The transposition that goes with a structure.
constexpr Transpose adjoint_for(unsigned structure) {
  return structure == KILN_HERMITIAN ? Transpose::conjugate : Transpose::yes;
}

// The flags of the n x k factors of a rank update.
inline unsigned factor_flags(Call& call, unsigned structure, Layout layout, Transpose transpose) {
  if (transpose == Transpose::no) return flags(layout);
  if (is_complex(call.dtype) && transpose != adjoint_for(structure)) call.mismatched_transpose();
  return flags(layout, adjoint_for(structure));
}

constexpr kiln_scalar widened(kiln_scalar value) { return value; }
constexpr kiln_scalar widened(double value) { return {value, 0}; }

template <unsigned structure, class Number>
int rank_k(Call& call, Layout layout, Triangle triangle, Transpose transpose, Index n, Index k, Number alpha, Matrix a,
           Number beta, Matrix c) {
  const unsigned a_flags = factor_flags(call, structure, layout, transpose);
  const Access access = factor_of(widened(alpha));
  return call.run(kiln_gemm, widened(alpha), applied(call, 'a', access, a, n, k, a_flags),
                  applied(call, 'a', access, a, k, n, a_flags ^ flags(adjoint_for(structure))), widened(beta),
                  applied(call, 'c', scaled_by(widened(beta)), c, n, n, flags(layout, triangle, structure)));
}
constexpr auto syrk = rank_k<KILN_SYMMETRIC, kiln_scalar>;
constexpr auto herk = rank_k<KILN_HERMITIAN, double>;

template <unsigned structure, class Number>
int rank_2k(Call& call, Layout layout, Triangle triangle, Transpose transpose, Index n, Index k, kiln_scalar alpha,
            Matrix a, Matrix b, Number beta, Matrix c) {
  const unsigned ab_flags = factor_flags(call, structure, layout, transpose);
  return call.run(kiln_syr2k, alpha, applied(call, 'a', factor_of(alpha), a, n, k, ab_flags),
                  applied(call, 'b', factor_of(alpha), b, n, k, ab_flags), widened(beta),
                  applied(call, 'c', scaled_by(widened(beta)), c, n, n, flags(layout, triangle, structure)));
}
constexpr auto syr2k = rank_2k<KILN_SYMMETRIC, kiln_scalar>;
constexpr auto her2k = rank_2k<KILN_HERMITIAN, double>;

// `routine` is kiln_trmm or kiln_trsm.
template <auto routine>
int triangular_product(Call& call, Layout layout, Side side, Triangle triangle, Transpose transpose, Diagonal diagonal,
                       Index m, Index n, kiln_scalar alpha, Matrix a, Matrix b) {
  const Index order = side == Side::left ? m : n;
  return call.run(routine, static_cast<kiln_side>(side), alpha,
                  applied(call, 'a', factor_of(alpha), a, order, order, flags(layout, triangle, transpose, diagonal)),
                  applied(call, 'b', Access::update, b, m, n, flags(layout)));
}
constexpr auto trmm = triangular_product<kiln_trmm>;
constexpr auto trsm = triangular_product<kiln_trsm>;

}  // namespace kiln::compat
