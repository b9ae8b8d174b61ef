// The frame around every routine of the C interface: check the operands, plan, run, and turn failures into a status.
#pragma once

#include "plan.hpp"

namespace kiln::blas {

enum class Access { read, write };

// Turns the caller's descriptors into operands, and throws for what the contract refuses. `name` goes into the error.
class Operands {
 public:
  Matrix matrix(char name, const kiln_matrix* matrix, Access access, Index batch = 1) const;
  Vector vector(char name, const kiln_vector* vector) const;
  Vector slot(char name, const kiln_slot* slot, Index count = 1) const;
};

// Rounds to the type that `dtype` computes in.
Scalar scalar(kiln_dtype dtype, kiln_scalar value);

// Throws unless the condition holds.
void require(bool condition, kiln_status status, char operand, const char* message);

// Calls `planner(Plan&, const Operands&)` and runs the plan. The planner may be called again: without a variant that
// failed to load, or with no workspace.
template <class Planner>
kiln_status run(const kiln_call* call, const Planner& planner) noexcept;

}  // namespace kiln::blas
