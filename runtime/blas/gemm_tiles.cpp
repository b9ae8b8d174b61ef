// Cuts a product into tasks that keep every compute unit busy to the end.
#include <limits>

#include "division.hpp"
#include "gemm_problem.hpp"

namespace kiln::blas {
namespace {

struct Tile {
  Index m, n;
};

// Multiply-adds below which waking a second core costs more than it saves.
constexpr double least_shared_work = 1 << 20;
// Packing an element costs about as much as this many multiply-adds.
constexpr Index packing_cost = 16;
// A band is about as tall as the running tiles are wide.
constexpr Index band_tiles = 16, band_height = 2048;

// Square tiles let a triangle of C be listed alone. Of each `parts + 1` in the list, two are half empty.
Index even_square(const GemmProblem& problem, Index least_parts, Index grain, Index units) {
  const Index order = std::max(problem.m(), problem.n());
  Index best = 0, least_cost = std::numeric_limits<Index>::max();
  for (Index parts = least_parts; parts <= least_parts + 2 * units; ++parts) {
    const auto [count, side] = cut(order, parts, grain);
    const Index turns = divide_up(count * (count + 1) / 2 * problem.c.batch, units), halves = 2 * turns / (count + 1);
    const Index cost = (2 * turns - halves) * side * side / 2 + turns * packing_cost * 2 * side;
    if (cost < least_cost) best = side, least_cost = cost;
  }
  return best;
}

// For a variant that takes any tile up to its own: tries the grids that give each unit about the same count of tiles,
// and keeps the one whose busiest unit finishes first.
Tile even_tile(const GemmProblem& problem, Tile largest, Tile grain, Index units) {
  const Index m = problem.m(), n = problem.n(), batch = problem.c.batch;
  if (static_cast<double>(m * n * batch) * problem.k() < least_shared_work) units = 1;
  const Index least_rows = divide_up(m, largest.m), least_cols = divide_up(n, largest.n);
  if (!problem.c.is_general() && units > 1) {
    const Index side = even_square(problem, std::max(least_rows, least_cols), std::max(grain.m, grain.n), units);
    return {std::min(side, largest.m), std::min(side, largest.n)};
  }

  Tile best = largest;
  Index least_cost = std::numeric_limits<Index>::max();
  for (Index rows = least_rows; rows < least_rows + units; ++rows) {
    const Index turns = divide_up(rows * least_cols * batch, units);
    for (Index turn = turns; turn < turns + 3; ++turn) {
      // Tiles of a triangular operand differ in depth, so units must share out the other side.
      if (problem.b.is_triangular() && rows * batch % units != 0) continue;
      const Index cols = std::max(least_cols, turn * units / (rows * batch));
      const Index shared_cols = problem.a.is_triangular() && batch == 1 ? round_up(cols, units) : cols;
      const Tile tile{cut(m, rows, grain.m).length, cut(n, shared_cols, grain.n).length};
      const Index tiles = divide_up(m, tile.m) * divide_up(n, tile.n) * batch;
      // Each column also ends in two cache lines of C that other cores write to.
      const Index cost = divide_up(tiles, units) * (tile.m * tile.n + packing_cost * (tile.m + 3 * tile.n));
      if (cost < least_cost) best = tile, least_cost = cost;
    }
  }
  return best;
}

bool can_list_triangle(const Matrix& c, Tile tile) {
  const bool whole_triangle = !c.is_general() && c.view.diagonal == 0 && c.rows == c.cols;
  return whole_triangle && std::max(tile.m, tile.n) % std::min(tile.m, tile.n) == 0;
}

}  // namespace

Index running_groups(const Plan& plan, Variant variant) {
  return plan.machine().compute_units * variant.constant("kiln_groups_per_unit", 1);
}

Product tiled_product(const Plan& plan, Variant variant, const GemmProblem& problem) {
  const auto& [alpha, a, b, beta, c, items] = problem;
  Tile tile{variant.constant("tile_m"), variant.constant("tile_n")};
  const Index grain = variant.constant("grain_m", 0);
  if (grain != 0) tile = even_tile(problem, tile, {grain, variant.constant("grain_n")}, plan.machine().compute_units);
  const Index rows = divide_up(c.rows, tile.m), cols = divide_up(c.cols, tile.n);

  Product product{a.view, b.view, c.view};
  if (c.dtype != a.dtype) product.c.flags |= VIEW_WIDE;
  product.m = c.rows, product.n = c.cols, product.k = problem.k();
  product.tile_m = tile.m, product.tile_n = tile.n;
  product.tile_rows = rows, product.tile_cols = cols;
  product.item_tiles = can_list_triangle(c, tile) ? triangle_list(product).tiles : rows * cols;
  product.whole_tiles = product.tasks = product.item_tiles * c.batch;
  product.slices = 1;
  product.band = std::min({rows, band_tiles, divide_up(band_height, tile.m)});
  product.triangular_input = problem.has_triangular_input();
  if (product.triangular_input) {
    // A GPU hands out tasks one by one, so the deepest go first. A CPU hands out long runs, which must be alike.
    product.band = a.is_triangular() == (grain == 0) ? 1 : rows;
    product.backwards = (a.is_triangular() ? a : b).view.lowest > -LARGEST_SIDE;
  }
  product.structured = !problem.is_general();
  product.by_item_tiles = reciprocal(product.item_tiles);
  product.by_band_tiles = reciprocal(product.band * cols);
  product.by_band = reciprocal(product.band);
  product.by_last_band = reciprocal((rows - 1) % product.band + 1);
  product.by_slices = reciprocal(1);
  return product;
}

}  // namespace kiln::blas
