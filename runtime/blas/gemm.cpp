// Brings a product into a form that a gemm variant takes, and launches it.
#include "gemm.hpp"

#include <bit>
#include <limits>

#include "gemm_problem.hpp"
#include "matrix_copy.hpp"

namespace kiln::blas {
namespace {

constexpr Family gemm{"gemm", 1}, gemm_gather{"gemm_gather", 1}, gemm_any{"gemm_any", 1};

// Copies of an operand hold at least this many rows, or all of them; a thinner product would waste most of its tiles.
constexpr Index least_copied_rows = 128, least_prepared_rows = 1024;
// Multiply-adds, in all and for each element of an operand, from which copying that operand pays.
constexpr double least_work_to_copy = 1 << 15;
constexpr Index least_reuse_to_align = 32;
// The copy engine is slow at blocks that are mostly padding.
constexpr Index least_described_side = 96;

double work(const GemmProblem& problem) {
  return static_cast<double>(problem.m() * problem.n() * problem.c.batch) * problem.k();
}

bool has_fast_strides(const View& view) {
  const auto fits = [](Index stride) { return 0 <= stride && stride <= std::numeric_limits<std::uint32_t>::max(); };
  return (view.row_stride == 1 && fits(view.col_stride)) || (view.col_stride == 1 && fits(view.row_stride));
}

bool is_aligned(const Matrix& matrix, Index bytes) {
  const View& view = matrix.view;
  const Index ld = view.row_stride == 1 ? view.col_stride : view.row_stride;
  return (view.offset | ld | (matrix.batch > 1 ? view.batch_stride : 0)) * traits(matrix.dtype).size % bytes == 0;
}

template <class... Extra>
void launch(Plan& plan, Variant variant, const char* kernel, Groups groups, const Product& product,
            const GemmProblem& problem, Buffer workspace, const Extra&... extra) {
  const auto& [alpha, a, b, beta, c, items] = problem;
  plan.launch(variant, kernel, groups, product, Number(a.dtype, alpha), Number(a.dtype, beta), a.buffer, b.buffer,
              c.buffer, workspace, items, extra...);
}

void plan_gather(Plan& plan, const Product& product, const GemmProblem& problem, Buffer workspace) {
  const Variant variant = plan.select(gemm_gather, {axis(problem.a.dtype)});
  const Index group_size = variant.constant("group_size");
  // Work-items share a packet's slices until each has one round of loads, but four packets stay side by side.
  const Index sharing = std::bit_ceil<std::uint32_t>(divide_up(product.slices, variant.constant("in_flight")));
  const auto width = static_cast<std::uint32_t>(std::max(group_size / sharing, std::min<Index>(group_size, 4)));
  const Index tiles = (product.tasks - product.whole_tiles) / product.slices;
  const Index packets = Index{product.tile_m} * std::min(product.tile_n, product.n) / variant.constant("packet");
  const Groups groups{tiles, std::min(divide_up(packets, width), divide_up(running_groups(plan, variant), tiles))};
  launch(plan, variant, "gather", groups, product, problem, workspace, width);
}

void plan_by_elements(Plan& plan, const GemmProblem& problem) {
  const Variant variant = plan.select(gemm_any, {axis(problem.a.dtype)});
  const Product product = tiled_product(plan, variant, problem);
  launch(plan, variant, "multiply", {product.tasks}, product, problem, {});
}

// A variant that prepares A keeps this many bytes of workspace for each row of tiles; for others it is zero.
Index prepared_row_bytes(Variant variant, const GemmProblem& problem) {
  const Index bytes = variant.constant("prepared_bytes", 0);
  return bytes == 0 ? 0 : bytes * divide_up(problem.k(), variant.constant("tile_k"));
}

// How many rows of A can be prepared at once, leaving some workspace for partial sums.
Index preparable_rows(const Plan& plan, Variant variant, const GemmProblem& problem) {
  const Index row_bytes = prepared_row_bytes(variant, problem);
  if (row_bytes == 0) return problem.m();
  if (problem.c.batch > 1 || problem.has_items()) return 0;
  const Index rows = plan.workspace_left() / 8 * 7 / row_bytes * variant.constant("tile_m");
  return rows >= std::min(problem.m(), least_prepared_rows) ? rows : 0;
}

// A variant may want bytes for each running work-group, to describe aligned operands to the device's copy engine.
Index description_bytes(const Plan& plan, Variant variant, const GemmProblem& problem) {
  const Index bytes = variant.constant("group_bytes", 0), alignment = variant.constant("wanted_alignment", 1);
  if (bytes == 0 || problem.has_items()) return 0;
  const auto fits = [&](const Matrix& operand) {
    return operand.is_general() && operand.view.batch_stride >= 0 && is_aligned(operand, alignment);
  };
  const bool pays = problem.k() > 0 && std::min(problem.m(), problem.n()) >= least_described_side;
  const Index total = bytes * running_groups(plan, variant);
  return pays && fits(problem.a) && fits(problem.b) && total <= plan.workspace_left() ? total : 0;
}

void plan_by_tiles(Plan& plan, Variant variant, const GemmProblem& problem) {
  const kiln_dtype dtype = problem.a.dtype, number = traits(dtype).number;
  Product product = tiled_product(plan, variant, problem);
  const Index a_bytes = product.tile_rows * prepared_row_bytes(variant, problem);
  const Index prepared_bytes = a_bytes + description_bytes(plan, variant, problem);
  const Scratch prepared(plan, KILN_U32, prepared_bytes / traits(KILN_U32).size);
  product.prepared = prepared_bytes == 0 ? -1 : prepared.vector().run.offset * traits(KILN_U32).size;
  if (a_bytes != 0)
    launch(plan, variant, "prepare", {a_bytes / variant.constant("prepared_bytes")}, product, problem,
           prepared.vector().buffer);

  const Index tile_size = Index{product.tile_m} * product.tile_n;
  const bool even_depths = problem.a.is_general() && problem.b.is_general();
  if (even_depths || product.tasks < plan.machine().compute_units)
    slice_last_tiles(plan, variant, plan.workspace_left() / (tile_size * traits(number).size), product);

  const Index slices = product.tasks - product.whole_tiles;
  const Scratch scratch(plan, number, slices * tile_size);
  const Buffer workspace = slices == 0 && prepared_bytes == 0 ? Buffer{} : scratch.vector().buffer;
  product.partials = scratch.vector().run.offset;
  const bool persistent = even_depths && variant.constant("persistent", 0) != 0;
  const Index groups = persistent ? std::min<Index>(product.tasks, running_groups(plan, variant)) : product.tasks;
  launch(plan, variant, "multiply", {groups}, product, problem, workspace);
  if (slices != 0) plan_gather(plan, product, problem, workspace);
}

// Multiplies by a general, aligned copy of A, in as many parts as workspace demands. Returns false, having planned
// nothing, if that would not pay.
bool plan_with_copy_of_a(Plan& plan, const GemmProblem& problem) {
  const Matrix& a = problem.a;
  const Index k = problem.k(), items = a.view.batch_stride == 0 ? 1 : a.batch;
  if (problem.has_items() || work(problem) < least_work_to_copy) return false;
  // Half is left for a copy of B and for partial sums.
  const Index room = plan.workspace_left() / 2 / (traits(a.dtype).size * k * items);
  const Index line = 128 / traits(a.dtype).size;
  const Index step = round_up(a.rows, line) <= room ? a.rows : room / least_copied_rows * least_copied_rows;
  if (step == 0) return false;

  const Index ld = round_up(step, line);
  const Scratch scratch(plan, a.dtype, ld * k * items);
  for (Index row = 0; row < a.rows; row += step) {
    GemmProblem part = problem.rows(row, std::min(step, a.rows - row));
    Matrix copy = scratch.matrix(part.m(), k, ld, items);
    plan_copy(plan, 1, part.a.items(0, items), copy);
    if (items == 1) copy.view.batch_stride = 0;
    part.a = copy.items(0, a.batch);
    plan_problem(plan, part);
  }
  return true;
}

// Returns false, having planned nothing, if the variant needs workspace that cannot be had.
bool plan_with_variant(Plan& plan, Variant variant, const GemmProblem& problem) {
  const Index alignment = variant.constant("wanted_alignment", 1);
  const auto is_unreadable = [&](const Matrix& operand) {
    return operand.is_mirrored() && variant.constant("reads_mirrored", 0) == 0;
  };
  const auto wants_copy = [&](const Matrix& operand, Index reuse) {
    if (operand.is_general()) return reuse >= least_reuse_to_align && !is_aligned(operand, alignment);
    return is_unreadable(operand);
  };
  if (wants_copy(problem.a, problem.n()) && plan_with_copy_of_a(plan, problem)) return true;
  if (wants_copy(problem.b, problem.m()) && plan_with_copy_of_a(plan, problem.transposed())) return true;
  if (is_unreadable(problem.a) || is_unreadable(problem.b)) {
    plan_by_elements(plan, problem);
    return true;
  }
  const Index m = problem.m(), most_rows = preparable_rows(plan, variant, problem);
  if (most_rows == 0) return false;
  const Index step = most_rows >= m ? m : round_up(divide_up(m, divide_up(m, most_rows)), variant.constant("tile_m"));
  for (Index row = 0; row < m; row += step) plan_by_tiles(plan, variant, problem.rows(row, std::min(step, m - row)));
  return true;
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

  const bool general = a.is_general() && b.is_general() && c.is_general();
  const Index outputs = c.rows * c.cols * c.batch;
  for (std::size_t skip = 0;; ++skip) {
    const Variant variant =
        plan.select(gemm,
                    {axis(a.dtype), axis("a_order", a.view.row_stride == 1 ? "col" : "row"),
                     axis("b_order", b.view.col_stride == 1 ? "col" : "row"),
                     axis("structure", general ? "general" : "other"), size("m", c.rows), size("n", c.cols),
                     size("k", a.cols), size("outputs", outputs), size("work", outputs * a.cols)},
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
