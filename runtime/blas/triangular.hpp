#pragma once

#include "plan.hpp"

namespace kiln::blas {

// For each item of B's batch, with a triangular A and a general B. With alpha = 0 neither is read.

// B = alpha A B
void plan_trmm(Plan& plan, Scalar alpha, const Matrix& a, const Matrix& b);
// Replaces B by the solution of A X = alpha B.
void plan_trsm(Plan& plan, Scalar alpha, const Matrix& a, const Matrix& b);

}  // namespace kiln::blas
