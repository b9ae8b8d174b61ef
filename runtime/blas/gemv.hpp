#pragma once

#include "plan.hpp"

namespace kiln::blas {

// y = alpha A x + beta y, for an A of any structure. With alpha = 0 or no columns it only scales y, and with beta = 0
// it does not read y.
void plan_gemv(Plan& plan, Scalar alpha, const Matrix& a, const Vector& x, Scalar beta, const Vector& y);

// x = A x for a triangular A.
void plan_trmv(Plan& plan, const Matrix& a, const Vector& x);

// The most elements that a row of A stores.
inline Index band_width(const Matrix& a) { return std::min(a.cols, a.view.highest - a.view.lowest + 1); }

// The least of a matrix that is worth waking a core for.
constexpr Index core_bytes = 256 << 10;

inline Index band_bytes(const Matrix& a) { return a.rows * band_width(a) * traits(a.dtype).size; }

}  // namespace kiln::blas
