// The frame around every routine of the C interface: check the operands, plan, run, and turn failures into a status.
#pragma once

#include <functional>

#include "plan.hpp"

namespace kiln::blas {

enum class Access { read, write };

// Turns the caller's descriptors into operands, and throws for what the contract refuses. `name` goes into the error.
// An empty operand needs no buffer, and may have any offset and leading dimension.
class Operands {
 public:
  // With no context, buffers are not looked at.
  explicit Operands(cl_context context) : context_(context) {}

  Matrix matrix(char name, const kiln_matrix* matrix, Access access, Index batch = 1) const;
  Vector vector(char name, const kiln_vector* vector) const;
  Vector slot(char name, const kiln_slot* slot, Index count = 1) const;

  // Check each item of a batch whose item i lies offsets[i] further on, and give the operand with no offset added.
  Matrix matrices(char name, const kiln_matrix* matrix, Access access, std::span<const std::int64_t> offsets) const;
  Vector vectors(char name, const kiln_vector* vector, Access access, std::span<const std::int64_t> offsets) const;

 private:
  cl_context context_;
};

// In bytes. Throws unless it is a buffer of the context.
Index buffer_size(cl_context context, char name, cl_mem buffer);

// Rounds to the type that `dtype` computes in.
Scalar scalar(kiln_dtype dtype, kiln_scalar value);

[[noreturn]] void refuse(kiln_status status, char operand, const char* message);

// Throws unless the condition holds.
inline void require(bool condition, kiln_status status, char operand, const char* message) {
  if (!condition) refuse(status, operand, message);
}

inline void require_dtype_of_a(char name, const Matrix& operand, const Matrix& a) {
  require(operand.dtype == a.dtype, KILN_INVALID_ARGUMENT, name, "its dtype is not that of A");
}

inline void require_writable(char name, const Matrix& output) {
  require((output.view.flags & (VIEW_CONJUGATE | VIEW_UNIT)) == 0, KILN_INVALID_ARGUMENT, name,
          "an output cannot be conjugated or have a unit diagonal");
}

// The length of the arrays that describe a batch.
inline std::size_t checked_batch(Index count, bool has_arrays) {
  require(count >= 0, KILN_INVALID_SIZE, 0, "the batch count is negative");
  require(count == 0 || has_arrays, KILN_INVALID_ARGUMENT, 0, "an array of the batch is null");
  return static_cast<std::size_t>(count);
}

using PlannerReference = std::function<void(Plan&, const Operands&)>;
kiln_status run_planner(const kiln_call* call, const PlannerReference& planner) noexcept;

// Calls `planner(Plan&, const Operands&)` and runs the plan. The planner may be called again: without a variant that
// failed to load, or with no workspace.
template <class Planner>
kiln_status run(const kiln_call* call, const Planner& planner) noexcept {
  return run_planner(call, std::cref(planner));  // a std::function holds a reference without allocating
}

}  // namespace kiln::blas
