#pragma once

#include "plan.hpp"

namespace kiln::blas {

// Replaces x by the solution of A y = x, for a triangular A.
void plan_trsv(Plan& plan, const Matrix& a, const Vector& x);

}  // namespace kiln::blas
