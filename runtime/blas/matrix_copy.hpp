#pragma once

#include "plan.hpp"

namespace kiln::blas {

// to = alpha from, for each item of the batch. `from` may have any structure, and `to` is general. With alpha = 1 the
// values are copied exactly; with alpha = 0 `from` is not read.
void plan_copy(Plan& plan, Scalar alpha, const Matrix& from, const Matrix& to);

}  // namespace kiln::blas
