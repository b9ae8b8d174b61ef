#include "gemv.hpp"

#include "../gemv/division.h"
#include "division.hpp"
#include "vector_update.hpp"

namespace kiln::blas {
namespace {

constexpr Family gemv_family{"gemv", 1};
constexpr Family finish_family{"gemv_finish", 1};

// templates/gemv/task.h describes the forms.
enum class Form { col, row, mirrored, once };
constexpr std::array form_names{"col", "row", "mirrored", "once"};

// How many groups may share the sum that gives an output.
enum class Sharing { any, none, one_group_in_all };

// Matrices up to these sizes gain less from a better division than a second launch costs.
constexpr Index cpu_one_launch_bytes = 4 << 20, cpu_read_twice_bytes = 1 << 20, gpu_read_twice_bytes = 6 << 20;

struct Product {
  Scalar alpha;
  Matrix a;
  Vector x;
  Scalar beta;
  Vector y;

  Form plain_form() const { return has_contiguous_columns(a) ? Form::col : Form::row; }
};

struct Kernel {
  Kernel(const Plan& plan, const Matrix& a, Form its_form)
      : form(its_form),
        variant(plan.select(gemv_family, {axis(a.dtype), axis("form", form_names[static_cast<int>(form)]),
                                          size("m", a.rows), size("n", a.cols)})),
        group(variant.constant("group_items")),
        lanes(variant.constant("lanes")),
        panel(variant.constant("panel_cols")) {}

  Form form;
  Variant variant;
  Index group, lanes, panel;
};

// The most terms that a block of outputs has between them, counted from a multiple of the lanes.
Index block_depth(const Matrix& a, const Kernel& kernel, Index block) {
  return std::min(a.cols, band_width(a) + block + kernel.lanes);
}

Division divided(const Matrix& a, Index block, Pieces chunks) {
  return {.outputs = a.rows, .depth = a.cols, .block = block, .span = chunks.length, .chunks = chunks.count};
}

// Blocks of outputs come first, but cores read long runs of a column faster than short ones.
Division divide_among_cores(const Plan& plan, const Product& product, const Kernel& kernel, Sharing sharing) {
  const Matrix& a = product.a;
  const bool even = band_width(a) * 8 <= a.cols || a.is_general();
  const Index cores = sharing == Sharing::one_group_in_all ? 1 : plan.machine().compute_units;
  const Index parts = std::clamp<Index>(band_bytes(a) / core_bytes, 1, even || cores == 1 ? cores : 2 * cores);
  const Index granule = std::max(kernel.lanes, kernel.panel), longest = kernel.variant.constant("longest_block");
  const Index shortest_run = band_bytes(a) > cpu_one_launch_bytes ? longest / 4 : granule;
  const Index shortest = sharing == Sharing::any && kernel.form == Form::col ? shortest_run : granule;

  Index blocks = std::min(parts, divide_up(a.rows, shortest));
  if (a.rows > blocks * longest) blocks = round_up(divide_up(a.rows, longest), parts);
  const Index block = cut(a.rows, blocks, granule).length;
  const Index chunks = sharing == Sharing::any && kernel.form != Form::once ? parts / divide_up(a.rows, block) : 1;
  return divided(a, block, cut(a.cols, chunks, granule));
}

// Enough work-items share each output to fill the device: first those of a group, then several groups.
Division divide_among_items(const Plan& plan, const Product& product, const Kernel& kernel, Sharing sharing) {
  const Matrix& a = product.a;
  const bool scales_columns = kernel.form == Form::col || kernel.form == Form::mirrored;
  const Index item_outputs = scales_columns ? kernel.lanes : kernel.panel;
  const Index item_terms = scales_columns ? kernel.panel : kernel.lanes;
  const Index units = plan.machine().compute_units, teams = divide_up(a.rows, item_outputs);
  const Index patches = divide_up(band_width(a), item_terms);
  const Index ways = std::clamp<Index>(units * kernel.variant.constant("items_per_unit") / teams, 1, patches);
  const bool small = band_bytes(a) <= kernel.variant.constant("one_launch_bytes");
  const Index enough_groups = units * kernel.variant.constant("fill_percent") / 100;
  constexpr Index warp = 32;

  Index along = 0, sharers = 0;
  if (sharing == Sharing::one_group_in_all) {
    sharers = kernel.group / power_of_two_above(teams);
    along = scales_columns ? kernel.group / sharers : sharers;
  } else if (scales_columns) {
    along = std::min({warp, power_of_two_above(teams), power_of_two_above(band_width(a) / (4 * kernel.lanes))});
    const auto starves_device = [&] { return kernel.group / along < ways && divide_up(teams, along) < enough_groups; };
    while ((small || sharing == Sharing::none) && along > 2 && starves_device()) along /= 2;
    // A work-item that crosses a whole band alone is slow, however many rows there are.
    const Index fewest = band_width(a) < a.cols ? std::min<Index>(patches, 2) : 1;
    sharers = std::min(kernel.group / along, power_of_two_above(std::max(ways, fewest)));
  } else if (kernel.form == Form::once) {
    along = sharers = kernel.variant.constant("once_row_items");
  } else {
    along = sharers = std::min(kernel.group, power_of_two_above(std::max(ways / 2, std::min(warp, patches / 2))));
  }

  const Index block = kernel.group / sharers * item_outputs, step = sharers * item_terms;
  const Index depth = block_depth(a, kernel, block), steps = divide_up(depth, step);
  const Index wanted = (a.is_general() ? ways : 2 * ways) / sharers;
  const bool fills_device = a.is_general() && divide_up(a.rows, block) >= enough_groups;
  const bool one_chunk =
      sharing != Sharing::any || (small && kernel.form != Form::once && (steps <= 8 || fills_device));
  Division division =
      divided(a, block, cut(depth, one_chunk ? 1 : std::min({wanted, divide_up(steps, 2), max_groups_yz}), step));
  division.row_shift = shift_of(along);
  division.sharer_shift = shift_of(sharers);
  return division;
}

Division divide(const Plan& plan, const Product& product, const Kernel& kernel, Sharing sharing) {
  Division division = (kernel.group == 1 ? divide_among_cores : divide_among_items)(plan, product, kernel, sharing);
  division.pitch = round_up(division.outputs, kernel.lanes);
  if (kernel.form == Form::once) {
    const Index beside = round_up(band_width(product.a) - 1, kernel.lanes);
    division.lead = product.a.is_lower() ? 0 : beside;
    division.reach = division.block + beside;
  }
  return division;
}

template <class... More>
void launch(Plan& plan, Variant variant, const char* name, Groups groups, const Product& product,
            const Division& division, Buffer workspace, const More&... more) {
  const auto& [alpha, a, x, beta, y] = product;
  const GemvProblem problem{any_number(a.dtype, alpha), any_number(a.dtype, beta), division, a.view, x.run, y.run};
  plan.launch(variant, name, groups, problem, a.buffer, x.buffer, y.buffer, workspace, more...);
}

void multiply(Plan& plan, const Product& product, const Kernel& kernel, const Division& division,
              Buffer workspace = {}) {
  launch(plan, kernel.variant, "multiply", {divide_up(division.outputs, division.block), division.chunks}, product,
         division, workspace);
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

// Plans nothing, and returns false, if the sums do not fit the workspace. Nothing is written to y until x has been
// read.
bool multiply_through_workspace(Plan& plan, const Product& product, const Kernel& kernel, Division division) {
  const Index chunk_sums = division.chunks * division.pitch;
  const Index strip_sums = divide_up(division.outputs, division.block) * division.reach;
  const Scratch scratch(plan, traits(product.a.dtype).number, chunk_sums + strip_sums);
  if (!scratch) return false;
  const Vector sums = scratch.vector();
  division.chunk_sums = sums.run.offset;
  division.strip_sums = sums.run.offset + chunk_sums;
  multiply(plan, product, kernel, division, sums.buffer);
  finish(plan, product, division, sums.buffer);
  return true;
}

// Reading a small matrix twice costs less than a second launch, and a narrow band's second reading finds it cached.
void plan_mirrored(Plan& plan, const Product& product) {
  const Matrix& a = product.a;
  const Kernel direct(plan, a, Form::mirrored);
  const Division division = divide(plan, product, direct, Sharing::none);
  const bool cpu = direct.group == 1;
  const bool narrow = band_width(a) <= (cpu ? division.block / 4 : 64);
  if (!narrow && band_bytes(a) > (cpu ? cpu_read_twice_bytes : gpu_read_twice_bytes)) {
    const Kernel once(plan, a, Form::once);
    if (multiply_through_workspace(plan, product, once, divide(plan, product, once, Sharing::any))) return;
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
  const Division shared = divide(plan, product, kernel, Sharing::any);
  if (shared.chunks == 1) return multiply(plan, product, kernel, shared);
  if (multiply_through_workspace(plan, product, kernel, shared)) return;
  multiply(plan, product, kernel, divide(plan, product, kernel, Sharing::none));
}

// With no workspace, single groups replace blocks of x, starting with the one that no other depends on.
void plan_trmv(Plan& plan, const Matrix& a, const Vector& x) {
  if (a.empty()) return;
  const Product whole{1, a, x, 0, x};
  const Kernel kernel(plan, a, whole.plain_form());
  const Index order = a.rows, block = kernel.variant.constant("in_place_order");
  if (order > block && multiply_through_workspace(plan, whole, kernel, divide(plan, whole, kernel, Sharing::any)))
    return;
  for (Index done = 0; done < order; done += block) {
    const Index rows = std::min(block, order - done), first = a.is_lower() ? order - done - rows : done;
    const Product part{1, a.block(first, 0, rows, order), x, 0, x.part(first, rows)};
    multiply(plan, part, kernel, divide(plan, part, kernel, Sharing::one_group_in_all));
  }
}

}  // namespace kiln::blas
