// The symmetric and Hermitian rank-2k updates, as products with a triangular output.
#include "gemm.hpp"
#include "gemm_problem.hpp"
#include "matrix_copy.hpp"
#include "routine.hpp"

namespace kiln::blas {
namespace {

// A B' + B A' is [A B] [B A]', and both factors are windows on [A B A]. One product rounds a 16-bit C only once.
void plan_as_one_product(Plan& plan, Scalar alpha, const Matrix& a, const Matrix& b, Scalar beta, const Matrix& c) {
  const Index n = a.rows, k = a.cols, ld = round_up(n, 64);
  const Scratch scratch(plan, a.dtype, 3 * ld * k);
  if (!scratch) return plan_by_elements(plan, {alpha, a, b, beta, c}, true);
  const Matrix joined = scratch.matrix(n, 3 * k, ld);
  for (Index part = 0; part < 3; ++part) plan_copy(plan, 1, part == 1 ? b : a, joined.block(0, part * k, n, k));
  plan_gemm(plan, alpha, joined.block(0, 0, n, 2 * k), joined.block(0, k, n, 2 * k).transposed(), beta, c);
}

void plan_syr2k(Plan& plan, Scalar alpha, const Matrix& a, const Matrix& b, Scalar beta, const Matrix& c) {
  const bool hermitian = (c.view.flags & VIEW_HERMITIAN) != 0;
  const auto adjoint = [&](const Matrix& x) { return hermitian ? x.transposed().conjugated() : x.transposed(); };
  if (is_narrow(c.dtype) && alpha != 0.0 && !a.empty()) return plan_as_one_product(plan, alpha, a, b, beta, c);
  plan_gemm(plan, alpha, a, adjoint(b), hermitian ? beta.real() : beta, c);
  plan_gemm(plan, hermitian ? std::conj(alpha) : alpha, b, adjoint(a), 1, c);
}

}  // namespace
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
    require(right.dtype == left.dtype, KILN_INVALID_ARGUMENT, 'b', "its dtype is not that of A");
    require(result.dtype == left.dtype, KILN_INVALID_ARGUMENT, 'c', "its dtype is not that of A");
    require(right.rows == left.rows && right.cols == left.cols, KILN_INVALID_SIZE, 'b', "its size is not that of A");
    require(result.rows == left.rows, KILN_INVALID_SIZE, 'c', "its order is not the count of A's rows");
    plan_syr2k(plan, scalar(left.dtype, alpha), left, right, scalar(left.dtype, beta), result);
  });
}
