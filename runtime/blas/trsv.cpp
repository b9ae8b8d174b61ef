#include "trsv.hpp"

#include "division.hpp"
#include "gemv.hpp"
#include "vector_update.hpp"

namespace kiln::blas {
namespace {

constexpr Family trsv_family{"trsv", 1};

// With the order of both rows and columns reversed, an upper triangle is a lower one.
Matrix reversed(Matrix a) {
  const View corner = moved(a.view, a.rows - 1, a.cols - 1);
  a.view.offset = corner.offset;
  a.view.row_stride = -corner.row_stride - corner.row_bend;
  a.view.col_stride = -corner.col_stride - corner.col_bend;
  a.view.lowest = -corner.highest;
  a.view.highest = -corner.lowest;
  return a;
}

// A variant with a mailbox takes lower triangles only, and solves any number of blocks in one launch.
bool has_mailbox(Variant variant) { return variant.constant("mailbox_words", 0) > 0; }

void solve_blocks(Plan& plan, Variant variant, const Matrix& a, const Vector& x, const Vector& mailbox) {
  if (!has_mailbox(variant)) return plan.launch(variant, "solve", {}, a.buffer, a.view, a.rows, x.buffer, x.run);
  const View lower = a.is_lower() ? a.view : reversed(a).view;
  plan.launch(variant, "solve", {divide_up(a.rows, variant.constant("block_order"))}, a.buffer, lower, a.rows, x.buffer,
              a.is_lower() ? x.run : x.reversed().run, mailbox.buffer, mailbox.run.offset);
}

bool solve_through_mailbox(Plan& plan, Variant variant, const Matrix& a, const Vector& x) {
  if (!has_mailbox(variant)) return false;
  // It is cleared in the system's own dtype, which the pack is sure to have.
  const Index word = sizeof(std::uint32_t), element = traits(a.dtype).size;
  const Index words = variant.constant("mailbox_header") + a.rows * variant.constant("mailbox_words");
  const Scratch scratch(plan, a.dtype, divide_up(words * word, element));
  if (!scratch) return false;
  Vector mailbox = scratch.vector();
  plan_scale(plan, 0, mailbox);
  mailbox.run.offset = mailbox.run.offset * element / word;
  solve_blocks(plan, variant, a, x, mailbox);
  return true;
}

// Solves the half that depends on nothing else, removes it from the rows that its band reaches, then solves the rest.
void solve(Plan& plan, Variant variant, const Matrix& a, const Vector& x) {
  const Index order = a.rows;
  const bool fits = order <= variant.constant("block_order") || band_width(a) <= variant.constant("widest_band", 0);
  if (fits || variant.constant("any_order", 0) != 0) return solve_blocks(plan, variant, a, x, no_vector);
  if (solve_through_mailbox(plan, variant, a, x)) return;
  // Halving stores right-hand sides, which may lie outside the range of 16 bits where no unknown does.
  if (is_narrow(a.dtype)) {
    const Matrix column{x.buffer, x.dtype, order, 1, general_view(x.run.offset, x.run.stride, 0)};
    return plan_solve_columns(plan, variant, 1, a, column);
  }
  const Index half = round_up(order / 2, 32), rest = order - half;
  const Index above = std::min(half, band_width(a) - 1), below = std::min(rest, band_width(a) - 1);
  const auto solve_part = [&](Index first, Index count) {
    solve(plan, variant, a.block(first, first, count, count), x.part(first, count));
  };
  const Vector before = x.part(half - above, above), after = x.part(half, below);
  if (a.is_lower()) {
    solve_part(0, half);
    plan_gemv(plan, -1, a.block(half, half - above, below, above), before, 1, after);
    solve_part(half, rest);
  } else {
    solve_part(half, rest);
    plan_gemv(plan, -1, a.block(half - above, half, above, below), after, 1, before);
    solve_part(0, half);
  }
}

}  // namespace

void plan_solve_columns(Plan& plan, Variant variant, Scalar alpha, const Matrix& a, const Matrix& b) {
  plan.launch(variant, "solve_columns", {b.cols * b.batch}, a.view, b.view, b.rows, b.cols, Number(b.dtype, alpha),
              a.buffer, b.buffer);
}

void plan_trsv(Plan& plan, const Matrix& a, const Vector& x) {
  if (a.empty()) return;
  solve(plan, plan.select(trsv_family, {axis(a.dtype), axis("form", has_contiguous_columns(a) ? "col" : "row")}), a, x);
}

}  // namespace kiln::blas
