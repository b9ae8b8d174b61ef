// The level 2 routines that write a vector.
#include "gemv.hpp"
#include "routine.hpp"
#include "trsv.hpp"
#include "vector_update.hpp"

using namespace kiln::blas;

namespace {

Vector output_vector(const Operands& operands, char name, const kiln_vector* given, const Matrix& a) {
  const Vector output = operands.vector(name, given);
  require_plain_vector(name, output, a.dtype, a.rows);
  require(output.run.stride != 0 || output.size <= 1, KILN_INVALID_STRIDE, name, "the stride of an output is zero");
  return output;
}

kiln_status run_triangular(const kiln_call* call, const kiln_matrix* a, const kiln_vector* x,
                           void (*planner)(Plan&, const Matrix&, const Vector&)) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const Matrix triangle = operands.matrix('a', a, Access::read);
    require((a->flags & (KILN_LOWER | KILN_UPPER)) && !triangle.is_mirrored(), KILN_INVALID_ARGUMENT, 'a',
            "it is not triangular");
    planner(plan, triangle, output_vector(operands, 'x', x, triangle));
  });
}

}  // namespace

kiln_status kiln_gemv(const kiln_call* call, kiln_scalar alpha, const kiln_matrix* a, const kiln_vector* x,
                      kiln_scalar beta, const kiln_vector* y) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const Matrix matrix = operands.matrix('a', a, Access::read);
    const Vector input = operands.vector('x', x), output = output_vector(operands, 'y', y, matrix);
    require_plain_vector('x', input, matrix.dtype, matrix.cols);
    if (!matrix.empty())
      plan_gemv(plan, scalar(matrix.dtype, alpha), matrix, input, scalar(matrix.dtype, beta), output);
  });
}

kiln_status kiln_trmv(const kiln_call* call, const kiln_matrix* a, const kiln_vector* x) {
  return run_triangular(call, a, x, plan_trmv);
}

kiln_status kiln_trsv(const kiln_call* call, const kiln_matrix* a, const kiln_vector* x) {
  return run_triangular(call, a, x, plan_trsv);
}
