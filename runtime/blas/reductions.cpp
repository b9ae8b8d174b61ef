// The level 1 routines that reduce vectors to one value.
#include "../reduce/operation.h"
#include "division.hpp"
#include "routine.hpp"
#include "vector_update.hpp"

namespace kiln::blas {
namespace {

constexpr Family reduce_family{"reduce", 1};
constexpr Family dot_wide_family{"dot_wide", 1};

Index byte_offset(const Vector& vector) { return vector.run.offset * traits(vector.dtype).size; }

// Calls `launch(groups, stage, x, y, result, workspace, counter)`, and again if the partial sums are left to merge.
template <class Launcher>
void plan_stages(Plan& plan, Variant variant, const Vector& x, const Vector& y, const Vector& result,
                 const Launcher& launch) {
  constexpr Buffer none;
  Stage stage{.size = x.size, .span = x.size, .x = x.run, .y = y.run, .result_offset = byte_offset(result)};
  if (x.size == 0) return launch(1, stage, none, none, result.buffer, none, none);
  if (x.size > variant.constant("one_launch_size")) {
    const Pieces pieces = cut_vector(plan, variant, x.size);
    const Scratch scratch(plan, KILN_U64, divide_up(pieces.count * variant.constant("partial_bytes"), 8));
    if (scratch && pieces.count > 1) {
      const Vector partials = scratch.vector();
      const Buffer counter = plan.counters(variant, 1);
      stage.span = pieces.length;
      stage.partials_offset = byte_offset(partials);
      launch(pieces.count, stage, x.buffer, y.buffer, counter == none ? none : result.buffer, partials.buffer, counter);
      const Stage merging{.result_offset = stage.result_offset,
                          .partials_offset = stage.partials_offset,
                          .partial_count = pieces.count};
      if (counter == none) launch(1, merging, none, none, result.buffer, partials.buffer, none);
      return;
    }
  }
  launch(1, stage, x.buffer, y.buffer, result.buffer, none, none);
}

void plan_reduction(Plan& plan, const Reduction& what, const Vector& x, const Vector& y, const Vector& result) {
  const Variant variant = plan.select(reduce_family, {axis(x.dtype), size("n", x.size)});
  plan_stages(plan, variant, x, y, result, [&](Index groups, const Stage& stage, auto... buffers) {
    plan.launch(variant, "reduce", {groups}, ReduceProblem{stage, what}, buffers...);
  });
}

void plan_wide_dot(Plan& plan, double start, const Vector& x, const Vector& y, const Vector& result) {
  const Variant variant = plan.select(dot_wide_family, {axis(x.dtype)});
  plan_stages(plan, variant, x, y, result, [&](Index groups, const Stage& stage, auto... buffers) {
    plan.launch(variant, "reduce", {groups}, stage, buffers..., start, static_cast<int>(traits(result.dtype).size));
  });
}

// The order of the terms is free, so a negative stride gives the bits that its absolute value gives.
Vector ascending(const Vector& x) { return x.run.stride < 0 ? x.reversed() : x; }

kiln_status run_sum(const kiln_call* call, ReduceOperation operation, const kiln_vector* x, const kiln_slot* result) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const Vector terms = operands.vector('x', x), slot = operands.slot('r', result);
    require_plain_vector('x', terms, terms.dtype, terms.size);
    require_vector('r', slot, operation == REDUCE_SUM ? terms.dtype : traits(terms.dtype).real, 1);
    plan_reduction(plan, {operation}, ascending(terms), no_vector, slot);
  });
}

}  // namespace
}  // namespace kiln::blas

using namespace kiln::blas;

kiln_status kiln_dot(const kiln_call* call, const kiln_vector* x, const kiln_vector* y, const kiln_slot* result) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const Vector left = operands.vector('x', x), right = operands.vector('y', y), slot = operands.slot('r', result);
    require_vector('y', right, left.dtype, left.size);
    require_vector('r', slot, left.dtype, 1);
    plan_reduction(plan, {REDUCE_DOT, left.conjugate, right.conjugate}, left, right, slot);
  });
}

kiln_status kiln_dot_wide(const kiln_call* call, double start, const kiln_vector* x, const kiln_vector* y,
                          const kiln_slot* result) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const Vector left = operands.vector('x', x), right = operands.vector('y', y), slot = operands.slot('r', result);
    require(left.dtype == KILN_F32, KILN_INVALID_ARGUMENT, 'x', "its dtype is not f32");
    require_vector('y', right, left.dtype, left.size);
    require(slot.dtype == KILN_F32 || slot.dtype == KILN_F64, KILN_INVALID_ARGUMENT, 'r',
            "its dtype is not f32 or f64");
    plan_wide_dot(plan, start, left, right, slot);
  });
}

kiln_status kiln_nrm2(const kiln_call* call, const kiln_vector* x, const kiln_slot* result) {
  return run_sum(call, REDUCE_NRM2, x, result);
}

kiln_status kiln_asum(const kiln_call* call, const kiln_vector* x, const kiln_slot* result) {
  return run_sum(call, REDUCE_ASUM, x, result);
}

kiln_status kiln_sum(const kiln_call* call, const kiln_vector* x, const kiln_slot* result) {
  return run_sum(call, REDUCE_SUM, x, result);
}

kiln_status kiln_find(const kiln_call* call, kiln_extreme extreme, const kiln_vector* x, int base,
                      const kiln_slot* result) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    require(std::bit_cast<unsigned>(extreme) <= KILN_MIN, KILN_INVALID_ARGUMENT, 0, "the kind of extreme is unknown");
    require(base >= 0, KILN_INVALID_ARGUMENT, 0, "the base of the index is negative");
    const Vector keys = operands.vector('x', x), slot = operands.slot('r', result);
    require_plain_vector('x', keys, keys.dtype, keys.size);
    require(slot.dtype == KILN_U32 || slot.dtype == KILN_U64, KILN_INVALID_ARGUMENT, 'r',
            "its dtype is not u32 or u64");
    require(slot.dtype == KILN_U64 || keys.size - 1 + base <= UINT32_MAX, KILN_INVALID_SIZE, 'r',
            "the index may not fit in u32; use u64");
    const Reduction search{.operation = REDUCE_FIND,
                           .by_size = extreme == KILN_AMAX || extreme == KILN_AMIN,
                           .sign = extreme == KILN_AMAX || extreme == KILN_MAX ? 1 : -1,
                           .base = keys.size > 0 ? base : 0,
                           .index_bytes = static_cast<int>(traits(slot.dtype).size)};
    plan_reduction(plan, search, keys, no_vector, slot);
  });
}
