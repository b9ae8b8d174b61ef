#pragma once

#include "plan.hpp"

namespace kiln::blas {

// Replaces x by the solution of A y = x, for a triangular A.
void plan_trsv(Plan& plan, const Matrix& a, const Vector& x);

// Slowly, solves A X = alpha B in a 16-bit dtype with no workspace. The variant is one of trsv or trsm.
void plan_solve_columns(Plan& plan, Variant variant, Scalar alpha, const Matrix& a, const Matrix& b);

}  // namespace kiln::blas
