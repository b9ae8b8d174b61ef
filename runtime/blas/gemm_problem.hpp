// What the parts of the gemm planner share.
#pragma once

#include <bit>

#include "../gemm/product.h"
#include "plan.hpp"

namespace kiln::blas {

// C = alpha A B' + beta C. With B transposed, the two inputs are alike: rows of C or columns of C, by k.
struct GemmProblem {
  Scalar alpha;
  Matrix a, b;
  Scalar beta;
  Matrix c;
  Buffer items{};  // a table of Item, which replaces the scalars and the batch strides

  Index m() const { return c.rows; }
  Index n() const { return c.cols; }
  Index k() const { return a.cols; }
  Index outputs() const { return m() * n() * c.batch; }
  Index work() const { return outputs() * k(); }
  bool is_general() const { return a.is_general() && b.is_general() && c.is_general(); }
  bool has_triangular_input() const { return a.is_triangular() || b.is_triangular(); }
  bool has_items() const { return items != Buffer{}; }

  GemmProblem transposed() const { return {alpha, b, a, beta, c.transposed(), items}; }
  GemmProblem rows(Index first, Index count) const {
    return {alpha, a.block(first, 0, count, k()), b, beta, c.block(first, 0, count, n()), items};
  }
  GemmProblem cols(Index first, Index count) const { return transposed().rows(first, count).transposed(); }
  // Later parts add to what the first has written.
  GemmProblem depths(Index first, Index count) const {
    return {alpha, a.block(0, first, m(), count), b.block(0, first, n(), count), first == 0 ? beta : 1, c, items};
  }
  GemmProblem batch(Index first, Index count) const {
    return {alpha, a.items(first, count), b.items(first, count), beta, c.items(first, count), items};
  }
};

// Rounding the multiplier up errs by less than 2^-31 of the quotient, which cannot reach the next whole number.
inline Reciprocal reciprocal(std::uint32_t divisor) {
  const unsigned shift = 31 + std::bit_width(divisor - 1);
  return {static_cast<unsigned>(divide_up(Index{1} << shift, divisor)), shift};
}

// Whether the sizes and the count of tasks are within a Product's. A problem with items must be.
bool fits_one_product(const GemmProblem& problem);

// A problem with items must have a C whose rows are adjacent.
void plan_problem(Plan& plan, GemmProblem problem);

// Cuts a problem into the variant's tiles, none of them sliced.
Product tiled_product(const Plan& plan, Variant variant, const GemmProblem& problem);

// Slices the tiles that would leave compute units idle, where that pays and their sums fit in workspace. Returns
// counters if the variant is to add up the slices itself.
Buffer slice_last_tiles(Plan& plan, Variant variant, Index tile_bytes, Product& product);

// How many work-groups of the variant run at once.
Index running_groups(const Plan& plan, Variant variant);

// The largest power of two, up to 32, of bytes at whose multiples all lines of the matrix start.
Index alignment(const Matrix& matrix);

// Slowly, for operands of any structure and strides. If `symmetrised`, A B' + B A' takes the place of A B'.
void plan_by_elements(Plan& plan, const GemmProblem& problem, bool symmetrised = false);

// Returns false, having planned nothing, if the variant needs workspace that cannot be had.
bool plan_by_tiles(Plan& plan, Variant variant, const GemmProblem& problem);

// For a variant that stages its operands in images. Returns false, having planned nothing, if it cannot serve.
bool plan_through_images(Plan& plan, Variant variant, const GemmProblem& problem);

}  // namespace kiln::blas
