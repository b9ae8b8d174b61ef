// Triangular products and solves. Both halve the triangle until a block fits one launch, which leaves the rest of the
// work to plan_gemm.
#include "triangular.hpp"

#include "gemm.hpp"
#include "matrix_copy.hpp"
#include "routine.hpp"
#include "trsv.hpp"
#include "vector_update.hpp"

namespace kiln::blas {
namespace {

constexpr Family trmm{"trmm", 1}, trsm{"trsm", 1};

// A copy of fewer columns than this would leave most of each gemm tile empty.
constexpr Index least_copied_columns = 128;

constexpr Matrix no_sums{};

Variant select(const Plan& plan, const Family& family, const Matrix& b, std::size_t skip = 0) {
  return plan.select(family, {axis(b.dtype), size("m", b.rows), size("n", b.cols), size("batch", b.batch)}, skip);
}

bool takes_any_order(Variant variant) { return variant.constant("any_order", 0) != 0; }

// Only a 16-bit solve takes `sums`.
void plan_block(Plan& plan, Variant variant, Scalar alpha, const Matrix& a, const Matrix& b,
                const Matrix* sums = nullptr) {
  Index groups = divide_up(b.cols, variant.constant("columns"));
  if (variant.constant("shares_columns", 0) != 0) {
    groups = std::min(groups, divide_up(plan.machine().compute_units, b.batch));
  }
  for (Index first = 0; first < b.batch; first += max_groups_yz) {
    const Index count = std::min(max_groups_yz, b.batch - first);
    const auto launch = [&](const auto&... more) {
      plan.launch(variant, "apply", {groups, count}, a.items(first, count).view, b.items(first, count).view,
                  static_cast<int>(b.rows), b.cols, Number(b.dtype, alpha), a.buffer, b.buffer, more...);
    };
    sums ? launch(sums->items(first, count).view, sums->buffer) : launch();
  }
}

// The leading half is the one whose rows of A hold nothing outside its own triangle: the top of a lower A, and the
// bottom of an upper one. `coupling` takes its rows of B to those of the trailing half.
struct Halves {
  Matrix leading_a, leading_b, coupling, trailing_a, trailing_b;
};

// The cut is at a multiple of `order`, so that only one block of the whole problem is ragged.
Halves halve(const Matrix& a, const Matrix& b, Index order) {
  const Index cut = round_up(divide_up(a.rows, 2), order), rest = a.rows - cut;
  const Matrix a1 = a.block(0, 0, cut, cut), a2 = a.block(cut, cut, rest, rest);
  const Matrix b1 = b.block(0, 0, cut, b.cols), b2 = b.block(cut, 0, rest, b.cols);
  if (a.is_lower()) return {a1, b1, a.block(cut, 0, rest, cut), a2, b2};
  return {a2, b2, a.block(0, cut, cut, rest), a1, b1};
}

// Solves the leading half, removes it from the rest, then solves the rest.
void solve(Plan& plan, Variant variant, Scalar alpha, const Matrix& a, const Matrix& b) {
  const Index order = variant.constant("order");
  if (a.rows <= order) return plan_block(plan, variant, alpha, a, b);
  const Halves halves = halve(a, b, order);
  solve(plan, variant, alpha, halves.leading_a, halves.leading_b);
  plan_gemm(plan, -1, halves.coupling, halves.leading_b, alpha, halves.trailing_b);
  solve(plan, variant, 1, halves.trailing_a, halves.trailing_b);
}

// In 16 bits, a right-hand side may be out of range where its unknown is not. So B stays as it is until it is solved,
// and what the solved rows contribute is kept in `sums`, in float. They count as zero unless `started`.
void solve_beside_sums(Plan& plan, Variant variant, Scalar alpha, const Matrix& a, const Matrix& b, const Matrix& sums,
                       bool started) {
  const Index order = variant.constant("order");
  if (a.rows <= order) return plan_block(plan, variant, alpha, a, b, started ? &sums : &no_sums);
  const Halves halves = halve(a, b, order), of_sums = halve(a, sums, order);
  solve_beside_sums(plan, variant, alpha, halves.leading_a, halves.leading_b, of_sums.leading_b, started);
  plan_gemm(plan, 1, halves.coupling, halves.leading_b, started ? 1 : 0, of_sums.trailing_b);
  solve_beside_sums(plan, variant, alpha, halves.trailing_a, halves.trailing_b, of_sums.trailing_b, true);
}

// Takes as many columns, and items of a batch, at a time as workspace holds sums for.
void solve_narrow(Plan& plan, Variant variant, Scalar alpha, const Matrix& a, const Matrix& b) {
  if (a.rows <= variant.constant("order")) return plan_block(plan, variant, alpha, a, b, &no_sums);
  constexpr Index line = 32;
  const Index room = plan.workspace_left() / (traits(KILN_F32).size * b.rows * b.batch);
  const Index step = std::min(round_up(b.cols, line), room / line * line);
  if (step == 0) {
    const Index items = plan.workspace_left() / (traits(KILN_F32).size * b.rows * line);
    if (items == 0) return plan_solve_columns(plan, variant, alpha, a, b);
    for (Index first = 0; first < b.batch; first += items) {
      const Index count = std::min(items, b.batch - first);
      solve_narrow(plan, variant, alpha, a.items(first, count), b.items(first, count));
    }
    return;
  }

  const Scratch scratch(plan, KILN_F32, step * b.rows * b.batch);
  for (Index col = 0; col < b.cols; col += step) {
    const Matrix panel = b.block(0, col, b.rows, std::min(step, b.cols - col));
    const Matrix sums = scratch.matrix(panel.cols, b.rows, step, b.batch).transposed();
    solve_beside_sums(plan, variant, alpha, a, panel, sums, false);
  }
}

// The trailing half goes first, while the leading one still holds its input.
void multiply_in_place(Plan& plan, Variant variant, Scalar alpha, const Matrix& a, const Matrix& b) {
  const Index order = variant.constant("order");
  if (a.rows <= order) return plan_block(plan, variant, alpha, a, b);
  const Halves halves = halve(a, b, order);
  multiply_in_place(plan, variant, alpha, halves.trailing_a, halves.trailing_b);
  plan_gemm(plan, alpha, halves.coupling, halves.leading_b, 1, halves.trailing_b);
  multiply_in_place(plan, variant, alpha, halves.leading_a, halves.leading_b);
}

// Multiplies copies of B, as many columns at a time as workspace holds. False, with nothing planned, if too few fit.
bool multiply_copies(Plan& plan, Scalar alpha, const Matrix& a, const Matrix& b) {
  const Index line = 128 / traits(b.dtype).size;
  const Index room = plan.workspace_left() / (traits(b.dtype).size * round_up(b.rows, line) * b.batch);
  const Index step = round_up(b.cols, line) <= room ? b.cols : room / least_copied_columns * least_copied_columns;
  if (step == 0) return false;

  // The copy lies in memory the same way round as B, with aligned lines.
  const bool by_rows = b.view.row_stride != 1;
  const Index ld = round_up(by_rows ? step : b.rows, line);
  const Scratch scratch(plan, b.dtype, ld * (by_rows ? b.rows : step) * b.batch);
  for (Index col = 0; col < b.cols; col += step) {
    const Matrix panel = b.block(0, col, b.rows, std::min(step, b.cols - col));
    const Matrix copy = by_rows ? scratch.matrix(panel.cols, b.rows, ld, b.batch).transposed()
                                : scratch.matrix(b.rows, panel.cols, ld, b.batch);
    plan_copy(plan, 1, panel, copy);
    plan_gemm(plan, alpha, a, copy, 0, panel);
  }
  return true;
}

using TriangularPlanner = void(Plan&, Scalar, const Matrix&, const Matrix&);

kiln_status run_triangular(TriangularPlanner* planner, const kiln_call* call, Index count, kiln_side side,
                           kiln_scalar alpha, const kiln_matrix* a, const kiln_matrix* b) {
  return run(call, [&](Plan& plan, const Operands& operands) {
    Matrix triangle = operands.matrix('a', a, Access::read, count);
    Matrix sides = operands.matrix('b', b, Access::write, count);
    require(side == KILN_LEFT || side == KILN_RIGHT, KILN_INVALID_ARGUMENT, 0, "the side is neither left nor right");
    require(triangle.is_triangular() && !(a->flags & (KILN_BANDED | KILN_PACKED)), KILN_INVALID_ARGUMENT, 'a',
            "it must be triangular, and neither banded nor packed");
    require(!(b->flags & ~(KILN_ROW_MAJOR | KILN_TRANSPOSE)), KILN_INVALID_ARGUMENT, 'b',
            "it must be general, and not conjugated");
    require_dtype_of_a('b', sides, triangle);
    if (side == KILN_RIGHT) {
      triangle = triangle.transposed();
      sides = sides.transposed();
    }
    require(sides.rows == triangle.rows, KILN_INVALID_SIZE, 'b', "its size does not agree with the order of A");
    planner(plan, scalar(sides.dtype, alpha), triangle, sides);
  });
}

}  // namespace

void plan_trmm(Plan& plan, Scalar alpha, const Matrix& a, const Matrix& b) {
  if (b.empty()) return;
  if (alpha == 0.0) return plan_copy(plan, 0, b, b);
  Variant variant = select(plan, trmm, b);
  if (a.rows <= variant.constant("order")) return plan_block(plan, variant, alpha, a, b);

  // Halving would round a 16-bit result more than once.
  const bool may_halve = !is_narrow(b.dtype);
  if ((takes_any_order(variant) || !may_halve) && multiply_copies(plan, alpha, a, b)) return;
  if (may_halve) return multiply_in_place(plan, variant, alpha, a, b);
  for (std::size_t skip = 1; !takes_any_order(variant); ++skip) variant = select(plan, trmm, b, skip);
  plan_block(plan, variant, alpha, a, b);
}

void plan_trsm(Plan& plan, Scalar alpha, const Matrix& a, const Matrix& b) {
  if (b.empty()) return;
  if (alpha == 0.0) return plan_copy(plan, 0, b, b);
  const Variant variant = select(plan, trsm, b);
  // One column would leave all but a lane of each block idle.
  const bool is_long_column = b.cols == 1 && b.batch == 1 && a.rows > variant.constant("order");
  if (is_narrow(b.dtype) && (!is_long_column || alpha != 1.0)) return solve_narrow(plan, variant, alpha, a, b);
  if (!is_long_column) return solve(plan, variant, alpha, a, b);

  const Vector column{b.buffer, b.dtype, b.rows, {b.view.offset, b.view.row_stride}};
  if (alpha != 1.0) plan_scale(plan, alpha, column);
  plan_trsv(plan, a, column);
}

}  // namespace kiln::blas

using namespace kiln::blas;

kiln_status kiln_trmm(const kiln_call* call, kiln_side side, kiln_scalar alpha, const kiln_matrix* a,
                      const kiln_matrix* b) {
  return run_triangular(plan_trmm, call, 1, side, alpha, a, b);
}

kiln_status kiln_trsm(const kiln_call* call, kiln_side side, kiln_scalar alpha, const kiln_matrix* a,
                      const kiln_matrix* b) {
  return run_triangular(plan_trsm, call, 1, side, alpha, a, b);
}

kiln_status kiln_trsm_strided(const kiln_call* call, int64_t count, kiln_side side, kiln_scalar alpha,
                              const kiln_matrix* a, const kiln_matrix* b) {
  return run_triangular(plan_trsm, call, count, side, alpha, a, b);
}
