// The symmetric and Hermitian rank-2k updates, as products with a triangular output.
#include "syr2k.hpp"

#include "gemm.hpp"
#include "gemm_problem.hpp"
#include "matrix_copy.hpp"
#include "routine.hpp"

namespace kiln::blas {
namespace {

// Copies have a multiple of this many rows.
constexpr Index row_granule = 64;

// A B' + B A' is [A B] [B A]', and one product rounds a 16-bit C only once. C is cut into squares until workspace holds
// both factors of one.
void plan_rounding_once(Plan& plan, Scalar alpha, const Matrix& a, const Matrix& b, Scalar beta, const Matrix& c) {
  const Index n = a.rows, k = a.cols;
  const Index room = plan.workspace_left() / (4 * k * traits(a.dtype).size);
  const Index step = std::min(round_up(n, row_granule), room / row_granule * row_granule);
  if (step == 0) return plan_by_elements(plan, {alpha, a, b, beta, c}, true);

  const Scratch scratch(plan, a.dtype, 4 * k * step);
  const auto join = [&](Index place, const Matrix& first, const Matrix& second, Index row) {
    const Index rows = std::min(step, n - row);
    const Matrix joined = scratch.matrix(rows, 4 * k, step).block(0, place * 2 * k, rows, 2 * k);
    plan_copy(plan, 1, first.block(row, 0, rows, k), joined.block(0, 0, rows, k));
    plan_copy(plan, 1, second.block(row, 0, rows, k), joined.block(0, k, rows, k));
    return joined;
  };
  const Matrix lower = c.is_lower() ? c : c.transposed();
  for (Index row = 0; row < n; row += step) {
    const Matrix left = join(0, a, b, row);
    for (Index col = 0; col <= row; col += step) {
      const Matrix right = join(1, b, a, col);
      plan_gemm(plan, alpha, left, right.transposed(), beta, lower.block(row, col, left.rows, right.rows));
    }
  }
}

}  // namespace

void plan_syr2k(Plan& plan, Scalar alpha, const Matrix& a, const Matrix& b, Scalar beta, const Matrix& c) {
  const bool hermitian = (c.view.flags & VIEW_HERMITIAN) != 0;
  const auto adjoint = [&](const Matrix& x) { return hermitian ? x.transposed().conjugated() : x.transposed(); };
  if (is_narrow(c.dtype) && alpha != 0.0 && !a.empty() && fits_one_product({alpha, a, b, beta, c}))
    return plan_rounding_once(plan, alpha, a, b, beta, c);
  plan_gemm(plan, alpha, a, adjoint(b), hermitian ? beta.real() : beta, c);
  plan_gemm(plan, hermitian ? std::conj(alpha) : alpha, b, adjoint(a), 1, c);
}

}  // namespace kiln::blas

using namespace kiln::blas;

kiln_status kiln_syr2k(const kiln_call* call, kiln_scalar alpha, const kiln_matrix* a, const kiln_matrix* b,
                       kiln_scalar beta, const kiln_matrix* c) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const Matrix left = operands.matrix('a', a, Access::read), right = operands.matrix('b', b, Access::read);
    const Matrix result = operands.matrix('c', c, Access::write);
    constexpr unsigned orientation = KILN_ROW_MAJOR | KILN_TRANSPOSE | KILN_CONJUGATE;
    require(!(a->flags & ~orientation), KILN_INVALID_ARGUMENT, 'a', "it must be general");
    require(!(b->flags & ~orientation), KILN_INVALID_ARGUMENT, 'b', "it must be general");
    require(result.is_mirrored() && !(c->flags & (KILN_BANDED | KILN_PACKED | KILN_CONJUGATE)), KILN_INVALID_ARGUMENT,
            'c', "it must be symmetric or Hermitian, and not banded, packed or conjugated");
    require_dtype_of_a('b', right, left);
    require_dtype_of_a('c', result, left);
    require(right.rows == left.rows && right.cols == left.cols, KILN_INVALID_SIZE, 'b', "its size is not that of A");
    require(result.rows == left.rows, KILN_INVALID_SIZE, 'c', "its order is not the count of A's rows");
    plan_syr2k(plan, scalar(left.dtype, alpha), left, right, scalar(left.dtype, beta), result);
  });
}
