// Brings a product into a form that a gemm variant takes.
#include "gemm.hpp"

#include <limits>

#include "gemm_problem.hpp"
#include "matrix_copy.hpp"

namespace kiln::blas {
namespace {

constexpr Family gemm{"gemm", 1};

// Copies of an operand hold at least this many rows, or all of them; a thinner product would waste most of its tiles.
constexpr Index least_copied_rows = 128;
// Multiply-adds, in all and for each element of an operand, from which copying that operand pays.
constexpr Index least_work_to_copy = 1 << 15, least_reuse_to_align = 32, least_reuse_to_align_well = 3072;

bool has_fast_strides(const View& view) {
  const auto fits = [](Index stride) { return 0 <= stride && stride <= std::numeric_limits<std::uint32_t>::max(); };
  return (view.row_stride == 1 && fits(view.col_stride)) || (view.col_stride == 1 && fits(view.row_stride));
}

// Multiplies by a general, aligned copy of A, in as many parts as workspace demands. Returns false, having planned
// nothing, if that would not pay.
bool plan_with_copy_of_a(Plan& plan, const GemmProblem& problem) {
  const Matrix& a = problem.a;
  const Index k = problem.k(), items = a.view.batch_stride == 0 ? 1 : a.batch;
  if (problem.has_items() || problem.work() < least_work_to_copy) return false;
  // A general A keeps its order, which makes the copy quicker.
  const bool by_rows = a.is_general() && a.view.row_stride != 1;
  const Index line = 128 / traits(a.dtype).size, depth = by_rows ? round_up(k, line) : k;
  // Half is left for a copy of B and for partial sums.
  const Index room = plan.workspace_left() / 2 / (traits(a.dtype).size * depth * items);
  const Index step = round_up(a.rows, line) <= room ? a.rows : room / least_copied_rows * least_copied_rows;
  if (step == 0) return false;

  const Index height = round_up(step, line);
  const Scratch scratch(plan, a.dtype, height * depth * items);
  for (Index row = 0; row < a.rows; row += step) {
    GemmProblem part = problem.rows(row, std::min(step, a.rows - row));
    Matrix copy =
        by_rows ? scratch.matrix(k, part.m(), depth, items).transposed() : scratch.matrix(part.m(), k, height, items);
    plan_copy(plan, 1, part.a.items(0, items), copy);
    if (items == 1) copy.view.batch_stride = 0;
    part.a = copy.items(0, a.batch);
    plan_problem(plan, part);
  }
  return true;
}

// Returns false, having planned nothing, if the variant needs workspace that cannot be had.
bool plan_with_variant(Plan& plan, Variant variant, const GemmProblem& problem) {
  const Index wanted = variant.constant("wanted_alignment", 1), best = variant.constant("best_alignment", 1);
  const auto is_unreadable = [&](const Matrix& operand) {
    return operand.is_mirrored() && (variant.constant("reads_mirrored", 0) == 0 || problem.has_triangular_input());
  };
  const auto wants_copy = [&](const Matrix& operand, Index reuse) {
    if (!operand.is_general()) return is_unreadable(operand);
    return reuse >= least_reuse_to_align && alignment(operand) < (reuse >= least_reuse_to_align_well ? best : wanted);
  };
  if (wants_copy(problem.a, problem.n()) && plan_with_copy_of_a(plan, problem)) return true;
  if (wants_copy(problem.b, problem.m()) && plan_with_copy_of_a(plan, problem.transposed())) return true;
  if (is_unreadable(problem.a) || is_unreadable(problem.b)) {
    plan_by_elements(plan, problem);
    return true;
  }
  return plan_by_tiles(plan, variant, problem);
}

void plan_halves(Plan& plan, const GemmProblem& problem) {
  const auto halve = [&](auto part, Index size) {
    plan_problem(plan, (problem.*part)(0, size / 2));
    plan_problem(plan, (problem.*part)(size / 2, size - size / 2));
  };
  if (problem.k() >= LARGEST_SIDE) return halve(&GemmProblem::depths, problem.k());
  if (problem.c.batch > 1) return halve(&GemmProblem::batch, problem.c.batch);
  if (problem.m() > problem.n()) return halve(&GemmProblem::rows, problem.m());
  halve(&GemmProblem::cols, problem.n());
}

}  // namespace

bool fits_one_product(const GemmProblem& problem) {
  constexpr Index most_tasks = Index{1} << 30, least_tile_side = 4;
  const Index tiles = divide_up(problem.m(), least_tile_side) * divide_up(problem.n(), least_tile_side);
  return std::max({problem.m(), problem.n(), problem.k()}) < LARGEST_SIDE && tiles * problem.c.batch <= most_tasks;
}

void plan_problem(Plan& plan, GemmProblem problem) {
  if (!fits_one_product(problem)) return plan_halves(plan, problem);
  if (problem.c.view.row_stride != 1) problem = problem.transposed();
  const auto& [alpha, a, b, beta, c, items] = problem;
  if (c.view.row_stride != 1 || !has_fast_strides(a.view) || !has_fast_strides(b.view))
    return plan_by_elements(plan, problem);

  const char* structure = problem.is_general() ? "general" : a.is_mirrored() || b.is_mirrored() ? "mirrored" : "other";
  const Index outputs = divide_up(problem.outputs(), c.is_general() ? 1 : 2);
  for (std::size_t skip = 0;; ++skip) {
    const Variant variant =
        plan.select(gemm,
                    {axis(a.dtype), axis("a_order", a.view.row_stride == 1 ? "col" : "row"),
                     axis("b_order", b.view.col_stride == 1 ? "col" : "row"), axis("structure", structure),
                     size("m", c.rows), size("n", c.cols), size("k", a.cols), size("outputs", outputs),
                     size("work", outputs * a.cols), size("alignment", std::min(alignment(a), alignment(b)))},
                    skip);
    const auto attempt = variant.has_kernel("stage") ? plan_through_images : plan_with_variant;
    if (attempt(plan, variant, problem)) return;
  }
}

void plan_gemm(Plan& plan, Scalar alpha, const Matrix& a, const Matrix& b, Scalar beta, const Matrix& c) {
  if (c.empty()) return;
  GemmProblem problem{alpha, a, b.transposed(), beta, c};
  problem.a.batch = problem.b.batch = c.batch;
  if (alpha == 0.0 || a.cols == 0) {
    if (beta == 1.0) return;
    problem.alpha = 0;
    problem.a = {{}, a.dtype, c.rows, 0, general_view(0, 1, 0), c.batch};
    problem.b = {{}, a.dtype, c.cols, 0, general_view(0, 1, 0), c.batch};
  }
  plan_problem(plan, problem);
}

}  // namespace kiln::blas
