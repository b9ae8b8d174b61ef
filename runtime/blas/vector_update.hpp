#pragma once

#include "plan.hpp"

namespace kiln::blas {

// An operand that a launch does not use.
constexpr Vector no_vector{{}, KILN_F32, 0, {0, 1}};

// y = beta y. With beta = 0 it does not read y.
void plan_scale(Plan& plan, Scalar beta, const Vector& y);

// Throws unless `operand` has the dtype and size that the call's other operands give it.
void require_vector(char name, const Vector& operand, kiln_dtype dtype, Index size);

// The same, for an operand that cannot be conjugated.
void require_plain_vector(char name, const Vector& operand, kiln_dtype dtype, Index size);

}  // namespace kiln::blas
