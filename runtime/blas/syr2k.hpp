#pragma once

#include "plan.hpp"

namespace kiln::blas {

// C = alpha A B' + (alpha A B')' + beta C for a mirrored C, where ' also conjugates if C is Hermitian.
void plan_syr2k(Plan& plan, Scalar alpha, const Matrix& a, const Matrix& b, Scalar beta, const Matrix& c);

}  // namespace kiln::blas
