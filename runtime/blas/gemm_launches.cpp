// The launches and the workspace of a product that a gemm variant can take as it is.
#include "division.hpp"
#include "gemm_problem.hpp"

namespace kiln::blas {
namespace {

constexpr Family gemm_gather{"gemm_gather", 1}, gemm_any{"gemm_any", 1};

// A is prepared in parts of at least this many rows; with fewer, the launches would cost more than preparing saves.
constexpr Index least_prepared_rows = 1024;

template <class... Extra>
void launch(Plan& plan, Variant variant, const char* kernel, Groups groups, const Product& product,
            const GemmProblem& problem, Buffer workspace, Buffer counters, const Extra&... extra) {
  const auto& [alpha, a, b, beta, c, items] = problem;
  plan.launch(variant, kernel, groups, product, Number(a.dtype, alpha), Number(a.dtype, beta), a.buffer, b.buffer,
              c.buffer, workspace, items, counters, extra...);
}

void plan_gather(Plan& plan, const Product& product, const GemmProblem& problem, Buffer workspace) {
  const Variant variant = plan.select(gemm_gather, {axis(problem.a.dtype)});
  const Index group_size = variant.constant("group_size");
  // Work-items share a packet's slices until each has one round of loads, but four packets stay side by side.
  const Index sharing = power_of_two_above(divide_up(product.slices, variant.constant("in_flight")));
  const auto width = static_cast<std::uint32_t>(std::max(group_size / sharing, std::min<Index>(group_size, 4)));
  const Index tiles = (product.tasks - product.whole_tiles) / product.slices;
  const Index packets = Index{product.tile_m} * std::min(product.tile_n, product.n) / variant.constant("packet");
  const Groups groups{tiles, std::min(divide_up(packets, width), divide_up(running_groups(plan, variant), tiles))};
  launch(plan, variant, "gather", groups, product, problem, workspace, {}, width);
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

// A variant may need bytes for each running work-group, to describe the operands to the device's copy engine.
Index description_bytes(const Plan& plan, Variant variant) {
  return variant.constant("group_bytes", 0) * running_groups(plan, variant);
}

bool can_describe(const Plan& plan, Variant variant, const GemmProblem& problem) {
  const Index bytes = description_bytes(plan, variant);
  if (bytes == 0) return true;
  const auto fits = [&](const Matrix& operand) {
    return operand.is_general() && operand.view.batch_stride >= 0 &&
           alignment(operand) >= variant.constant("wanted_alignment");
  };
  return problem.k() > 0 && !problem.has_items() && fits(problem.a) && fits(problem.b) &&
         bytes <= plan.workspace_left();
}

void plan_part(Plan& plan, Variant variant, const GemmProblem& problem) {
  const kiln_dtype dtype = problem.a.dtype, number = traits(dtype).number;
  Product product = tiled_product(plan, variant, problem);
  const Index a_bytes = product.tile_rows * prepared_row_bytes(variant, problem);
  const Index prepared_bytes = a_bytes + description_bytes(plan, variant);
  const Scratch prepared(plan, KILN_U32, prepared_bytes / traits(KILN_U32).size);
  product.prepared = prepared_bytes == 0 ? -1 : prepared.vector().run.offset * traits(KILN_U32).size;
  if (a_bytes != 0)
    launch(plan, variant, "prepare", {a_bytes / variant.constant("prepared_bytes")}, product, problem,
           prepared.vector().buffer, {});

  const Index tile_size = Index{product.tile_m} * product.tile_n;
  const bool even_depths = problem.a.is_general() && problem.b.is_general();
  const bool may_slice = even_depths || product.tasks < plan.machine().compute_units;
  const Buffer counters =
      may_slice ? slice_last_tiles(plan, variant, tile_size * traits(number).size, product) : Buffer{};

  const Index slices = product.tasks - product.whole_tiles;
  const Scratch scratch(plan, number, slices * tile_size);
  const Buffer workspace = slices == 0 && prepared_bytes == 0 ? Buffer{} : scratch.vector().buffer;
  product.partials = scratch.vector().run.offset;
  const bool persistent = even_depths && variant.constant("persistent", 0) != 0;
  const Index groups = persistent ? std::min<Index>(product.tasks, running_groups(plan, variant)) : product.tasks;
  launch(plan, variant, "multiply", {groups}, product, problem, workspace, counters);
  if (slices != 0 && counters == Buffer{}) plan_gather(plan, product, problem, workspace);
}

}  // namespace

Index alignment(const Matrix& matrix) {
  constexpr Index most = 32;
  const View& view = matrix.view;
  const Index ld = view.row_stride == 1 ? view.col_stride : view.row_stride;
  const Index bytes =
      (view.offset | ld | (matrix.batch > 1 ? view.batch_stride : 0)) * traits(matrix.dtype).size | most;
  return bytes & -bytes;
}

void plan_by_elements(Plan& plan, const GemmProblem& problem, bool symmetrised) {
  const Variant variant = plan.select(gemm_any, {axis(problem.a.dtype)});
  const Product product = tiled_product(plan, variant, problem);
  launch(plan, variant, "multiply", {product.tasks}, product, problem, {}, {}, int{symmetrised});
}

bool plan_by_tiles(Plan& plan, Variant variant, const GemmProblem& problem) {
  const Index m = problem.m(), most_rows = preparable_rows(plan, variant, problem);
  if (most_rows == 0 || !can_describe(plan, variant, problem)) return false;
  const Index step = most_rows >= m ? m : cut(m, divide_up(m, most_rows), variant.constant("tile_m")).length;
  for (Index row = 0; row < m; row += step) plan_part(plan, variant, problem.rows(row, std::min(step, m - row)));
  return true;
}

}  // namespace kiln::blas
