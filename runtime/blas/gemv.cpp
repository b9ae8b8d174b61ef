#include "gemv.hpp"

#include "division.hpp"
#include "gemv_division.hpp"
#include "vector_update.hpp"

namespace kiln::blas {
namespace {

constexpr Family finish_family{"gemv_finish", 1};

// Matrices up to these sizes are read twice in less time than a second launch takes.
constexpr Index cpu_read_twice_bytes = 1 << 20, gpu_read_twice_bytes = 6 << 20;
// Of sums that one group adds up in less time than a launch takes.
constexpr Index most_bytes_to_finish = 256 << 10;

struct Product {
  Scalar alpha;
  Matrix a;
  Vector x;
  Scalar beta;
  Vector y;

  Form plain_form() const { return has_contiguous_columns(a) ? Form::col : Form::row; }
};

template <class... More>
void launch(Plan& plan, Variant variant, const char* name, Groups groups, const Product& product,
            const Division& division, Buffer workspace, const More&... more) {
  const auto& [alpha, a, x, beta, y] = product;
  const GemvProblem problem{any_number(a.dtype, alpha), any_number(a.dtype, beta), division, a.view, x.run, y.run};
  plan.launch(variant, name, groups, problem, a.buffer, x.buffer, y.buffer, workspace, more...);
}

void multiply(Plan& plan, const Product& product, const Kernel& kernel, const Division& division, Buffer workspace = {},
              Buffer counters = {}) {
  launch(plan, kernel.variant, "multiply", {divide_up(division.outputs, division.block), division.chunks}, product,
         division, workspace, counters);
}

void finish(Plan& plan, const Product& product, const Division& division, Buffer workspace) {
  const Variant variant = plan.select(finish_family, {axis(product.a.dtype)});
  const Index group = variant.constant("group_items"), vectors = divide_up(division.outputs, variant.constant("lanes"));
  const Index terms = division.chunks + division.reach / division.block;
  const Index share =
      group == 1 ? std::clamp<Index>(divide_up(vectors, plan.machine().compute_units), 16, 4096)
                 : std::min(power_of_two_above(vectors), std::max<Index>(group / power_of_two_above(terms / 4), 4));
  launch(plan, variant, "finish", {divide_up(vectors, share)}, product, division, workspace, static_cast<int>(share));
}

// Plans nothing, and returns false, if the sums do not fit the workspace. If `in_place`, nothing is written to y until
// x has been read.
bool multiply_through_workspace(Plan& plan, const Product& product, const Kernel& kernel, Division division,
                                bool in_place = false) {
  const Index chunk_sums = division.chunks * division.pitch;
  const Index strip_sums = divide_up(division.outputs, division.block) * division.reach;
  const Scratch scratch(plan, traits(product.a.dtype).number, chunk_sums + strip_sums);
  if (!scratch) return false;
  const Vector sums = scratch.vector();
  division.chunk_sums = sums.run.offset;
  division.strip_sums = sums.run.offset + chunk_sums;
  const bool is_light = !in_place && kernel.form != Form::once && division.block <= kernel.group * kernel.lanes &&
                        division.chunks * division.block * traits(sums.dtype).size <= most_bytes_to_finish;
  const Buffer counters =
      is_light ? plan.counters(kernel.variant, divide_up(division.outputs, division.block)) : Buffer{};
  multiply(plan, product, kernel, division, sums.buffer, counters);
  if (counters == Buffer{}) finish(plan, product, division, sums.buffer);
  return true;
}

// Reading a small matrix twice costs less than a second launch, and a narrow band's second reading finds it cached.
void plan_mirrored(Plan& plan, const Product& product) {
  const Matrix& a = product.a;
  const Kernel direct(plan, a, Form::mirrored);
  const Division division = divide(plan, a, direct, Sharing::none);
  const bool cpu = direct.group == 1;
  const bool narrow = band_width(a) <= (cpu ? division.block / 4 : 64);
  if (!narrow && band_bytes(a) > (cpu ? cpu_read_twice_bytes : gpu_read_twice_bytes)) {
    const Kernel once(plan, a, Form::once);
    if (multiply_through_workspace(plan, product, once, divide(plan, a, once, Sharing::any))) return;
  }
  multiply(plan, product, direct, division);
}

// The same matrix, described with contiguous columns.
Matrix mirrored_by_columns(const Matrix& a) {
  if (has_contiguous_columns(a)) return a;
  return a.view.flags & VIEW_HERMITIAN ? a.transposed().conjugated() : a.transposed();
}

}  // namespace

void plan_gemv(Plan& plan, Scalar alpha, const Matrix& a, const Vector& x, Scalar beta, const Vector& y) {
  if (alpha == 0.0 || a.empty()) return plan_scale(plan, beta, y);
  if (a.is_mirrored()) return plan_mirrored(plan, {alpha, mirrored_by_columns(a), x, beta, y});
  const Product product{alpha, a, x, beta, y};
  const Kernel kernel(plan, a, product.plain_form());
  const Division shared = divide(plan, a, kernel, Sharing::any);
  if (shared.chunks == 1) return multiply(plan, product, kernel, shared);
  if (multiply_through_workspace(plan, product, kernel, shared)) return;
  multiply(plan, product, kernel, divide(plan, a, kernel, Sharing::none));
}

// With no workspace, single groups replace blocks of x, starting with the one that no other depends on.
void plan_trmv(Plan& plan, const Matrix& a, const Vector& x) {
  if (a.empty()) return;
  const Product whole{1, a, x, 0, x};
  const Kernel kernel(plan, a, whole.plain_form());
  const Index order = a.rows, block = kernel.variant.constant("in_place_order");
  if (order > block && multiply_through_workspace(plan, whole, kernel, divide(plan, a, kernel, Sharing::any), true))
    return;
  for (Index done = 0; done < order; done += block) {
    const Index rows = std::min(block, order - done), first = a.is_lower() ? order - done - rows : done;
    const Product part{1, a.block(first, 0, rows, order), x, 0, x.part(first, rows)};
    multiply(plan, part, kernel, divide(plan, part.a, kernel, Sharing::one_group_in_all));
  }
}

}  // namespace kiln::blas
