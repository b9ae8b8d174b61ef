#include "matrix_copy.hpp"

#include "division.hpp"
#include "routine.hpp"

namespace kiln::blas {
namespace {

constexpr Family copy_family{"copy", 1};

// Long columns suit a straight copy, and squares one that transposes. A side is no longer than the matrix needs.
Index tile_rows_for(Variant variant, const Matrix& from) {
  const Index elements = variant.constant("tile_elements");
  const Index square = Index{1} << (std::bit_width<std::uint64_t>(elements) / 2);
  const Index liked = from.is_general() && has_contiguous_columns(from) ? elements : square;
  const Index rows = std::min(std::max(liked, elements / power_of_two_above(from.cols)), power_of_two_above(from.rows));
  return std::clamp(rows, variant.constant("shortest_side"), variant.constant("longest_side"));
}

}  // namespace

void plan_copy(Plan& plan, Scalar alpha, const Matrix& from, const Matrix& to) {
  if (to.empty()) return;
  if (!has_contiguous_columns(to)) return plan_copy(plan, alpha, from.transposed(), to.transposed());
  const Variant variant = plan.select(copy_family, {axis(to.dtype)});
  const Index tile_rows = tile_rows_for(variant, from), tile_cols = variant.constant("tile_elements") / tile_rows;
  const Index tiles = divide_up(to.rows, tile_rows) * divide_up(to.cols, tile_cols) * to.batch;
  plan.launch(variant, "copy", {tiles}, from.buffer, from.view, to.buffer, to.view, to.rows, to.cols,
              Number(to.dtype, alpha), static_cast<int>(tile_rows), static_cast<int>(tile_cols));
}

}  // namespace kiln::blas

using namespace kiln::blas;

kiln_status kiln_omatcopy(const kiln_call* call, kiln_scalar alpha, const kiln_matrix* a, const kiln_matrix* b) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    const Matrix from = operands.matrix('a', a, Access::read), to = operands.matrix('b', b, Access::write);
    require(to.is_general() && to.view.flags == 0, KILN_INVALID_ARGUMENT, 'b',
            "it must be general, and not conjugated");
    require_dtype_of_a('b', to, from);
    require(to.rows == from.rows && to.cols == from.cols, KILN_INVALID_SIZE, 'b', "its size is not that of A");
    plan_copy(plan, scalar(to.dtype, alpha), from, to);
  });
}
