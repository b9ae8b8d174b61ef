#pragma once

#include "plan.hpp"

namespace kiln::blas {

// C = alpha A B + beta C in the stored part of C, for each item of C's batch. A and B may be triangular or mirrored,
// and either may repeat over the batch with a stride of zero. C must not overlap them. With alpha = 0 or no depth it
// only scales C, and with beta = 0 it does not read C.
void plan_gemm(Plan& plan, Scalar alpha, const Matrix& a, const Matrix& b, Scalar beta, const Matrix& c);

}  // namespace kiln::blas
