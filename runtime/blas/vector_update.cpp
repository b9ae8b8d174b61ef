// The level 1 routines that write vectors, and those that make rotations.
#include "vector_update.hpp"

#include "../update/operation.h"
#include "division.hpp"
#include "routine.hpp"

namespace kiln::blas {
namespace {

constexpr Family update_family{"update", 1};
constexpr Family rotation_family{"rotation", 1};

struct Update {
  UpdateOperation operation;
  Vector y, x = no_vector, z = no_vector;
  Scalar alpha = 0, beta = 0;
  std::span<const UpdateItem> batch = {};
};

void plan_update(Plan& plan, const Update& update) {
  const auto& [operation, y, x, z, alpha, beta, batch] = update;
  if (y.size == 0) return;
  const Variant variant = plan.select(update_family, {axis(y.dtype), size("n", y.size)});
  const bool writes_x = operation == UPDATE_SWAP || operation == UPDATE_ROTATE || operation == UPDATE_ROTATE_BY_Z;
  const bool in_order = y.run.stride == 0 || (writes_x && x.run.stride == 0);
  const Index items = std::max<Index>(std::ssize(batch), 1);
  const Pieces pieces = in_order ? Pieces{1, y.size} : cut_vector(plan, variant, y.size, items);
  const Buffer table = batch.empty() ? Buffer{} : plan.table(std::as_bytes(batch));
  const UpdateProblem problem{.alpha = any_number(y.dtype, alpha),
                              .beta = any_number(y.dtype, beta),
                              .size = y.size,
                              .span = pieces.length,
                              .x = x.run,
                              .y = y.run,
                              .z = z.run,
                              .operation = operation,
                              .in_order = in_order,
                              .pieces = static_cast<unsigned>(pieces.count)};
  plan.launch(variant, "update", {pieces.count * items}, problem, x.buffer, y.buffer, z.buffer, table);
}

Vector plain_vector(const Operands& operands, char name, const kiln_vector* given) {
  const Vector vector = operands.vector(name, given);
  require_plain_vector(name, vector, vector.dtype, vector.size);
  return vector;
}

Update update_of_pair(UpdateOperation operation, const Operands& operands, const kiln_vector* x, const kiln_vector* y) {
  const Vector first = plain_vector(operands, 'x', x), second = operands.vector('y', y);
  require_plain_vector('y', second, first.dtype, first.size);
  return {operation, second, first};
}

Vector slot_of(const Operands& operands, const kiln_slot* given, kiln_dtype dtype, Index count = 1) {
  const Vector slot = operands.slot('r', given, count);
  require_vector('r', slot, dtype, count);
  return slot;
}

void require_real(char name, kiln_dtype dtype) {
  require(!is_complex(dtype), KILN_INVALID_ARGUMENT, name, "modified rotations take real dtypes only");
}

kiln_dtype dtype_of_numbers(const Operands& operands, const kiln_slot* given) {
  const kiln_dtype dtype = operands.slot('r', given).dtype;
  require(dtype <= KILN_BF16, KILN_INVALID_ARGUMENT, 'r', "its dtype holds indices only");
  return dtype;
}

}  // namespace

void plan_scale(Plan& plan, Scalar beta, const Vector& y) {
  if (beta == 1.0) return;
  const UpdateOperation scale = beta.imag() == 0 ? UPDATE_SCALE_PARTS : UPDATE_SCALE;
  plan_update(plan, {.operation = beta == 0.0 ? UPDATE_ZERO : scale, .y = y, .alpha = beta});
}

void require_vector(char name, const Vector& operand, kiln_dtype dtype, Index size) {
  require(operand.dtype == dtype, KILN_INVALID_ARGUMENT, name, "its dtype does not fit the other operands");
  require(operand.size == size, KILN_INVALID_SIZE, name, "its size does not fit the other operands");
}

void require_plain_vector(char name, const Vector& operand, kiln_dtype dtype, Index size) {
  require_vector(name, operand, dtype, size);
  require(!operand.conjugate, KILN_INVALID_ARGUMENT, name, "this routine cannot conjugate it");
}

}  // namespace kiln::blas

using namespace kiln::blas;

kiln_status kiln_swap(const kiln_call* call, const kiln_vector* x, const kiln_vector* y) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    plan_update(plan, update_of_pair(UPDATE_SWAP, operands, x, y));
  });
}

kiln_status kiln_copy(const kiln_call* call, const kiln_vector* x, const kiln_vector* y) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    plan_update(plan, update_of_pair(UPDATE_COPY, operands, x, y));
  });
}

kiln_status kiln_scal(const kiln_call* call, kiln_scalar alpha, const kiln_vector* x) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const Vector y = plain_vector(operands, 'x', x);
    const Scalar factor = scalar(y.dtype, alpha);
    if (factor != 1.0) plan_update(plan, {.operation = UPDATE_SCALE, .y = y, .alpha = factor});
  });
}

kiln_status kiln_scal_real(const kiln_call* call, double alpha, const kiln_vector* x) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const Vector y = plain_vector(operands, 'x', x);
    const Scalar factor = scalar(y.dtype, {alpha, 0});
    if (factor != 1.0) plan_update(plan, {.operation = UPDATE_SCALE_PARTS, .y = y, .alpha = factor});
  });
}

kiln_status kiln_axpy(const kiln_call* call, kiln_scalar alpha, const kiln_vector* x, const kiln_vector* y) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    Update update = update_of_pair(UPDATE_AXPY, operands, x, y);
    update.alpha = scalar(update.y.dtype, alpha);
    if (update.alpha != 0.0) plan_update(plan, update);
  });
}

kiln_status kiln_axpy_batched(const kiln_call* call, int64_t count, const kiln_scalar* alphas, const kiln_vector* x,
                              const int64_t* x_offsets, const kiln_vector* y, const int64_t* y_offsets) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const std::size_t items = checked_batch(count, alphas && x_offsets && y_offsets);
    const Vector from = operands.vectors('x', x, Access::read, {x_offsets, items});
    const Vector to = operands.vectors('y', y, Access::write, {y_offsets, items});
    require_plain_vector('x', from, from.dtype, from.size);
    require_plain_vector('y', to, from.dtype, from.size);
    std::vector<UpdateItem> batch(items);
    for (std::size_t i = 0; i < items; ++i) {
      batch[i] = {any_number(to.dtype, scalar(to.dtype, alphas[i])), x_offsets[i], y_offsets[i]};
    }
    if (count > 0) plan_update(plan, {.operation = UPDATE_AXPY, .y = to, .x = from, .batch = batch});
  });
}

kiln_status kiln_had(const kiln_call* call, kiln_scalar alpha, const kiln_vector* x, const kiln_vector* y,
                     kiln_scalar beta, const kiln_vector* z) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const Update factors = update_of_pair(UPDATE_PRODUCT, operands, x, y);
    const Vector result = operands.vector('z', z);
    require_plain_vector('z', result, factors.x.dtype, factors.x.size);
    const Update update{
        UPDATE_PRODUCT, result, factors.x, factors.y, scalar(result.dtype, alpha), scalar(result.dtype, beta)};
    if (update.alpha == 0.0) return plan_scale(plan, update.beta, result);
    plan_update(plan, update);
  });
}

kiln_status kiln_rot(const kiln_call* call, const kiln_vector* x, const kiln_vector* y, double c, double s) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    Update update = update_of_pair(UPDATE_ROTATE, operands, x, y);
    update.alpha = scalar(update.y.dtype, {c, 0});
    update.beta = scalar(update.y.dtype, {s, 0});
    plan_update(plan, update);
  });
}

kiln_status kiln_rotm(const kiln_call* call, const kiln_vector* x, const kiln_vector* y, const kiln_slot* parameters) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    Update update = update_of_pair(UPDATE_ROTATE_BY_Z, operands, x, y);
    require_real('x', update.x.dtype);
    update.z = slot_of(operands, parameters, update.x.dtype, 5);
    plan_update(plan, update);
  });
}

kiln_status kiln_rotg(const kiln_call* call, const kiln_slot* a, const kiln_slot* b, const kiln_slot* c,
                      const kiln_slot* s) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const kiln_dtype dtype = dtype_of_numbers(operands, a);
    for (const kiln_slot* slot : {b, s}) slot_of(operands, slot, dtype);
    slot_of(operands, c, traits(dtype).real);
    plan.launch(plan.select(rotation_family, {axis(dtype)}), "rotg", {}, Buffer{a->buffer}, a->offset,
                Buffer{b->buffer}, b->offset, Buffer{c->buffer}, c->offset, Buffer{s->buffer}, s->offset);
  });
}

kiln_status kiln_rotmg(const kiln_call* call, const kiln_slot* d1, const kiln_slot* d2, const kiln_slot* x1,
                       const kiln_slot* y1, const kiln_slot* parameters) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const kiln_dtype dtype = dtype_of_numbers(operands, d1);
    require_real('r', dtype);
    for (const kiln_slot* slot : {d2, x1, y1}) slot_of(operands, slot, dtype);
    slot_of(operands, parameters, dtype, 5);
    plan.launch(plan.select(rotation_family, {axis(dtype)}), "rotmg", {}, Buffer{d1->buffer}, d1->offset,
                Buffer{d2->buffer}, d2->offset, Buffer{x1->buffer}, x1->offset, Buffer{y1->buffer}, y1->offset,
                Buffer{parameters->buffer}, parameters->offset);
  });
}
