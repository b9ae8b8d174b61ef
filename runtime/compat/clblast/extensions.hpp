// The routines that CLBlast adds to BLAS.
#pragma once

#include <vector>

#include "common/routines.hpp"

namespace kiln::compat {

// More kinds of parameter.
struct ResultAmongElements : Result {};  // a real result whose offset counts whole elements
struct Scalars {
  const void* values;  // one of the call's dtype for each item of a batch
};
struct Batch : Array {
  const Index* offsets;
};
struct StridedBatch : Array {
  Index stride;
};
struct Placement : Array {};  // a matrix without its buffer

template <auto reduction>
int real_among_elements(Call& call, Index n, ResultAmongElements result, Vector x) {
  return reduction(call, n, result, x);
}

inline int sum(Call& call, Index n, Result result, Vector x) {
  return call.run(kiln_sum, vector(call, 'x', Access::read, x, n), slot(call, Access::write, result, call.dtype));
}

inline int had(Call& call, Index n, kiln_scalar alpha, Vector x, Vector y, kiln_scalar beta, Vector z) {
  return call.run(kiln_had, alpha, vector(call, 'x', Access::read, x, n), vector(call, 'y', Access::read, y, n), beta,
                  vector(call, 'z', Access::update, z, n));
}

inline int omatcopy(Call& call, Layout layout, Transpose transpose, Index m, Index n, kiln_scalar alpha, Matrix a,
                    Matrix b) {
  const bool transposed = transpose != Transpose::no;
  return call.run(kiln_omatcopy, alpha, stored(call, 'a', Access::read, a, m, n, {flags(layout, transpose)}),
                  stored(call, 'b', Access::write, b, transposed ? n : m, transposed ? m : n, {flags(layout)}));
}

// `routine` is kiln_im2col or kiln_col2im.
template <auto routine>
int rearrange(Call& call, kiln_window window, Slot from, Slot to) {
  return call.run(routine, &window, slot(call, Access::read, from, call.dtype),
                  slot(call, Access::update, to, call.dtype));
}

inline int convgemm(Call& call, kiln_window window, Index kernel_count, Index image_count, Slot images, Slot kernels,
                    Slot results) {
  return call.run(kiln_convgemm, &window, kernel_count, image_count, slot(call, Access::read, images, call.dtype),
                  slot(call, Access::read, kernels, call.dtype), slot(call, Access::write, results, call.dtype));
}

// Empty for a null array or a negative count, which the native routine refuses.
inline std::vector<kiln_scalar> widened(kiln_dtype dtype, Scalars scalars, Index count) {
  std::vector<kiln_scalar> values(scalars.values && count > 0 ? count : 0);
  for (size_t i = 0; i < values.size(); ++i) values[i] = element(dtype, scalars.values, i);
  return values;
}

inline int axpy_batched(Call& call, Index n, Scalars alphas, Batch x, Batch y, Index count) {
  return call.run(kiln_axpy_batched, count, widened(call.dtype, alphas, count).data(),
                  vector(call, 'x', Access::read, x, n), x.offsets, vector(call, 'y', Access::update, y, n), y.offsets);
}

constexpr kiln_scalar one{1, 0};

inline int gemm_batched(Call& call, Layout layout, Transpose a_transpose, Transpose b_transpose, Index m, Index n,
                        Index k, Scalars alphas, Batch a, Batch b, Scalars betas, Batch c, Index count) {
  const Product operands = product(call, layout, a_transpose, b_transpose, m, n, k, one, a, b, one, c);
  return call.run(kiln_gemm_batched, count, widened(call.dtype, alphas, count).data(), operands.a, a.offsets,
                  operands.b, b.offsets, widened(call.dtype, betas, count).data(), operands.c, c.offsets);
}

inline int gemm_strided(Call& call, Layout layout, Transpose a_transpose, Transpose b_transpose, Index m, Index n,
                        Index k, kiln_scalar alpha, StridedBatch a, StridedBatch b, kiln_scalar beta, StridedBatch c,
                        Index count) {
  Product operands = product(call, layout, a_transpose, b_transpose, m, n, k, alpha, a, b, beta, c);
  operands.a.matrix.batch_stride = a.stride;
  operands.b.matrix.batch_stride = b.stride;
  operands.c.matrix.batch_stride = c.stride;
  return call.run(kiln_gemm_strided, count, alpha, operands.a, operands.b, beta, operands.c);
}

inline int gemm_workspace(Call& call, Layout layout, Transpose a_transpose, Transpose b_transpose, Index m, Index n,
                          Index k, Placement a, Placement b, Placement c) {
  return gemm(call, layout, a_transpose, b_transpose, m, n, k, one, {a}, {b}, one, {c});
}

}  // namespace kiln::compat
