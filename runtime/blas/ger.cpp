// The level 2 routines that update a matrix.
#include "../ger/problem.h"
#include "division.hpp"
#include "gemv.hpp"
#include "routine.hpp"
#include "vector_update.hpp"

namespace kiln::blas {
namespace {

constexpr Family ger_family{"ger", 1};

// A += alpha x y', and with a rank of two A += beta y x' too. The conjugation of x is that of whichever vector runs
// along the rows, and the conjugation of y that of the other.
struct RankUpdate {
  int rank;
  Scalar alpha, beta;
  Vector x, y;
  Matrix a;
};

struct Tiles {
  Index block;  // columns
  Pieces rows;
  int row_shift = 0;
};

Tiles divide_among_cores(const Plan& plan, Variant variant, const Matrix& a) {
  const Index cores = plan.machine().compute_units;
  const Index parts = std::clamp<Index>(band_bytes(a) / core_bytes, 1, a.is_general() ? cores : 2 * cores);
  const Pieces cols = cut(a.cols, std::min(parts, a.cols / 16), 1);
  return {cols.length, cut(a.rows, parts / cols.count, variant.constant("lanes"))};
}

Tiles divide_among_items(Variant variant, const Matrix& a) {
  const Index group = variant.constant("group_items"), lanes = variant.constant("lanes"),
              panel = variant.constant("panel_cols");
  const Index depth = std::min(a.rows, band_width(a.transposed()) + panel + lanes);
  // A shorter team wastes less on the last, partial chunk.
  const Index along =
      std::min(group, power_of_two_above(depth > 64 * lanes ? depth / lanes / 8 + 32 : divide_up(depth, lanes)));
  return {group / along * panel, {divide_up(depth, along * lanes), along * lanes}, shift_of(along)};
}

void plan_rank_update(Plan& plan, const RankUpdate& update) {
  const auto& [rank, alpha, beta, x, y, a] = update;
  if (a.empty() || alpha == 0.0) return;
  if (!has_contiguous_columns(a)) return plan_rank_update(plan, {rank, alpha, beta, y, x, a.transposed()});
  const Variant variant = plan.select(ger_family, {axis(a.dtype), size("m", a.rows), size("n", a.cols)});
  const Tiles tiles =
      variant.constant("group_items") == 1 ? divide_among_cores(plan, variant, a) : divide_among_items(variant, a);
  const GerProblem problem{.alpha = any_number(a.dtype, alpha),
                           .beta = any_number(a.dtype, beta),
                           .a = a.view,
                           .x = x.run,
                           .y = y.run,
                           .rows = a.rows,
                           .cols = a.cols,
                           .block = tiles.block,
                           .span = tiles.rows.length,
                           .chunks = static_cast<unsigned>(tiles.rows.count),
                           .row_shift = tiles.row_shift,
                           .rank = rank,
                           .conjugate_rows = x.conjugate,
                           .conjugate_cols = y.conjugate};
  plan.launch(variant, "update", {divide_up(a.cols, tiles.block) * tiles.rows.count}, problem, a.buffer, x.buffer,
              y.buffer);
}

RankUpdate checked_update(const Operands& operands, kiln_scalar alpha, const kiln_vector* x, const kiln_vector* y,
                          const kiln_matrix* a) {
  const Matrix matrix = operands.matrix('a', a, Access::write);
  require_writable('a', matrix);
  const RankUpdate update{1, scalar(matrix.dtype, alpha), 0, operands.vector('x', x), operands.vector('y', y), matrix};
  require_vector('x', update.x, matrix.dtype, matrix.rows);
  require_vector('y', update.y, matrix.dtype, matrix.cols);
  return update;
}

}  // namespace
}  // namespace kiln::blas

using namespace kiln::blas;

kiln_status kiln_ger(const kiln_call* call, kiln_scalar alpha, const kiln_vector* x, const kiln_vector* y,
                     const kiln_matrix* a) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    plan_rank_update(plan, checked_update(operands, alpha, x, y, a));
  });
}

kiln_status kiln_syr2(const kiln_call* call, kiln_scalar alpha, const kiln_vector* x, const kiln_vector* y,
                      const kiln_matrix* a) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    RankUpdate update = checked_update(operands, alpha, x, y, a);
    require(update.a.is_mirrored(), KILN_INVALID_ARGUMENT, 'a', "it is neither symmetric nor Hermitian");
    require_plain_vector('x', update.x, update.a.dtype, update.a.cols);
    require_plain_vector('y', update.y, update.a.dtype, update.a.rows);
    const bool hermitian = update.a.view.flags & VIEW_HERMITIAN;
    update.rank = 2;
    update.beta = hermitian ? std::conj(update.alpha) : update.alpha;
    update.y.conjugate = hermitian;
    plan_rank_update(plan, update);
  });
}
