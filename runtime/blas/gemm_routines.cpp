// kiln_gemm and its batched forms.
#include <cstring>

#include "gemm.hpp"
#include "gemm_problem.hpp"
#include "routine.hpp"

namespace kiln::blas {
namespace {

void check_storage(char name, const kiln_matrix& matrix) {
  require((matrix.flags & (KILN_BANDED | KILN_PACKED)) == 0, KILN_INVALID_ARGUMENT, name,
          "gemm takes no banded or packed matrix");
}

void check_agreement(const kiln_matrix& a_stored, const kiln_matrix& b_stored, const kiln_matrix& c_stored,
                     const Matrix& a, const Matrix& b, const Matrix& c) {
  check_storage('a', a_stored);
  check_storage('b', b_stored);
  check_storage('c', c_stored);
  require_writable('c', c);
  require_dtype_of_a('b', b, a);
  require(c.dtype == a.dtype || c.dtype == traits(a.dtype).number, KILN_INVALID_ARGUMENT, 'c',
          "its dtype is neither that of A nor, for f16 and bf16, f32");
  require(b.rows == a.cols, KILN_INVALID_SIZE, 'b', "its rows are not as many as the columns of A");
  require(c.rows == a.rows && c.cols == b.cols, KILN_INVALID_SIZE, 'c', "its size is not that of the product");
}

struct IrregularBatch {
  std::span<const kiln_scalar> alphas, betas;
  std::span<const std::int64_t> a, b, c;

  bool is_strided() const {
    for (std::size_t i = 1; i < c.size(); ++i) {
      const auto same = [i](auto scalars) { return scalars[i].re == scalars[0].re && scalars[i].im == scalars[0].im; };
      const auto even = [i](auto offsets) { return offsets[i] - offsets[i - 1] == offsets[1] - offsets[0]; };
      if (!same(alphas) || !same(betas) || !even(a) || !even(b) || !even(c)) return false;
    }
    return true;
  }
};

// The strided batch of `count` items from `first` on.
void plan_strided_items(Plan& plan, const IrregularBatch& batch, Index first, Index count, const Matrix& a,
                        const Matrix& b, const Matrix& c) {
  const auto placed = [&](Matrix matrix, std::span<const std::int64_t> offsets) {
    matrix.view.offset += offsets[first];
    matrix.view.batch_stride = count > 1 ? offsets[first + 1] - offsets[first] : 0;
    matrix.batch = count;
    return matrix;
  };
  plan_gemm(plan, scalar(a.dtype, batch.alphas[first]), placed(a, batch.a), placed(b, batch.b),
            scalar(a.dtype, batch.betas[first]), placed(c, batch.c));
}

void plan_irregular(Plan& plan, IrregularBatch batch, const Matrix& a, const Matrix& b, const Matrix& c) {
  const Index count = std::ssize(batch.c);
  if (count == 0 || c.rows == 0 || c.cols == 0) return;
  if (batch.is_strided()) return plan_strided_items(plan, batch, 0, count, a, b, c);
  GemmProblem problem = GemmProblem{1, a, b.transposed(), 1, c}.batch(0, count);
  if (!fits_one_product(problem)) {
    for (Index i = 0; i < count; ++i) plan_strided_items(plan, batch, i, 1, a, b, c);
    return;
  }

  if (c.view.row_stride != 1) problem = problem.transposed(), std::swap(batch.a, batch.b);
  std::vector<Item> items(count);
  for (Index i = 0; i < count; ++i) {
    items[i] = {{}, {}, batch.a[i], batch.b[i], batch.c[i]};
    const Number alpha(a.dtype, a.cols == 0 ? 0 : scalar(a.dtype, batch.alphas[i]));
    const Number beta(a.dtype, scalar(a.dtype, batch.betas[i]));
    std::memcpy(items[i].alpha, alpha.bytes.data(), alpha.size);
    std::memcpy(items[i].beta, beta.bytes.data(), beta.size);
  }
  problem.items = plan.table(std::as_bytes(std::span(items)));
  plan_problem(plan, problem);
}

}  // namespace
}  // namespace kiln::blas

using namespace kiln::blas;

kiln_status kiln_gemm(const kiln_call* call, kiln_scalar alpha, const kiln_matrix* a, const kiln_matrix* b,
                      kiln_scalar beta, const kiln_matrix* c) {
  return kiln_gemm_strided(call, 1, alpha, a, b, beta, c);
}

kiln_status kiln_gemm_strided(const kiln_call* call, int64_t count, kiln_scalar alpha, const kiln_matrix* a,
                              const kiln_matrix* b, kiln_scalar beta, const kiln_matrix* c) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const Matrix left = operands.matrix('a', a, Access::read, count);
    const Matrix right = operands.matrix('b', b, Access::read, count);
    const Matrix result = operands.matrix('c', c, Access::write, count);
    check_agreement(*a, *b, *c, left, right, result);
    plan_gemm(plan, scalar(left.dtype, alpha), left, right, scalar(left.dtype, beta), result);
  });
}

kiln_status kiln_gemm_batched(const kiln_call* call, int64_t count, const kiln_scalar* alphas, const kiln_matrix* a,
                              const int64_t* a_offsets, const kiln_matrix* b, const int64_t* b_offsets,
                              const kiln_scalar* betas, const kiln_matrix* c, const int64_t* c_offsets) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const std::size_t size = checked_batch(count, alphas && betas && a_offsets && b_offsets && c_offsets);
    const IrregularBatch batch{{alphas, size}, {betas, size}, {a_offsets, size}, {b_offsets, size}, {c_offsets, size}};
    const Matrix left = operands.matrices('a', a, Access::read, batch.a);
    const Matrix right = operands.matrices('b', b, Access::read, batch.b);
    const Matrix result = operands.matrices('c', c, Access::write, batch.c);
    check_agreement(*a, *b, *c, left, right, result);
    plan_irregular(plan, batch, left, right, result);
  });
}
