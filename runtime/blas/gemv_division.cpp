#include "gemv_division.hpp"

#include "division.hpp"
#include "gemv.hpp"

namespace kiln::blas {
namespace {

constexpr Family gemv_family{"gemv", 1};
constexpr std::array form_names{"col", "row", "mirrored", "once"};

// A matrix up to this size gains less from longer runs than a second launch costs.
constexpr Index cpu_one_launch_bytes = 4 << 20;

// The most terms that a block of outputs has between them, counted from a multiple of the lanes.
Index block_depth(const Matrix& a, const Kernel& kernel, Index block) {
  return std::min(a.cols, band_width(a) + block + kernel.lanes);
}

Division divided(const Matrix& a, Index block, Pieces chunks) {
  return {.outputs = a.rows, .depth = a.cols, .block = block, .span = chunks.length, .chunks = chunks.count};
}

// Blocks of outputs come first, but cores read long runs of a column faster than short ones.
Division divide_among_cores(const Plan& plan, const Matrix& a, const Kernel& kernel, Sharing sharing) {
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

constexpr Index warp = 32;

// On a GPU, a work-item takes a patch of a few outputs and a few terms at a time. A team has the same outputs.
struct Patches {
  Patches(const Matrix& a, const Kernel& kernel)
      : scales_columns(kernel.form == Form::col || kernel.form == Form::mirrored),
        outputs(scales_columns ? kernel.lanes : kernel.panel),
        terms(scales_columns ? kernel.panel : kernel.lanes),
        teams(divide_up(a.rows, outputs)),
        in_row(divide_up(band_width(a), terms)) {}

  bool scales_columns;
  Index outputs, terms, teams, in_row;
};

// `along` work-items of a group lie along a column, and `sharers` are in one team. `chunks` turns the steps that a team
// would take alone into the most groups that may share them.
Division lay_out(const Matrix& a, const Kernel& kernel, Index along, Index sharers, const auto& chunks) {
  const Patches patches(a, kernel);
  const Index block = kernel.group / sharers * patches.outputs, step = sharers * patches.terms;
  const Index depth = block_depth(a, kernel, block), steps = divide_up(depth, step);
  Division division =
      divided(a, block, cut(depth, std::min({chunks(steps), divide_up(steps, 2), max_groups_yz}), step));
  division.row_shift = shift_of(along);
  division.sharer_shift = shift_of(sharers);
  return division;
}

// Groups are slow to start and to end, so these all run at once. For a general matrix that is small or has few rows.
Division divide_in_one_wave(const Plan& plan, const Matrix& a, const Kernel& kernel) {
  // A group must read long runs of a column once the matrix is large, and longer ones if it is too large for the cache.
  constexpr Index narrow_bytes = 8 << 20, cached_bytes = 40 << 20, short_steps = 4;
  const Index least_along = band_bytes(a) > cached_bytes ? 16 : 4;
  const Patches patches(a, kernel);
  const Index units = plan.machine().compute_units, group = kernel.group;
  const Index spare = group / power_of_two_above(std::max<Index>(patches.teams, 2));
  const Index fewest = patches.scales_columns ? spare : std::min(warp / 2, power_of_two_above(patches.in_row / 3));
  const Index filling = power_of_two_above(std::min(divide_up(units * group, patches.teams), patches.in_row));
  Index sharers = std::max(fewest, std::min(filling, patches.scales_columns ? group / 2 : group));

  const auto blocks = [&] { return divide_up(patches.teams * sharers, group); };
  const bool is_narrow = patches.scales_columns && sharers > group / least_along && band_bytes(a) > narrow_bytes;
  const bool in_chunks = is_narrow || (10 * blocks() < 9 * units && patches.in_row > short_steps * sharers);
  if (in_chunks && patches.scales_columns)
    sharers = std::min(sharers, std::max(std::min(warp, group / least_along), spare));
  const Index running = units * kernel.variant.constant("kiln_groups_per_unit");
  return lay_out(a, kernel, patches.scales_columns ? group / sharers : sharers, sharers,
                 [&](Index) { return in_chunks ? running / blocks() : 1; });
}

// Enough work-items share each output to fill the device: first those of a group, then several groups.
Division divide_among_items(const Plan& plan, const Matrix& a, const Kernel& kernel, Sharing sharing) {
  const bool small = band_bytes(a) <= kernel.variant.constant("one_launch_bytes");
  constexpr Index few_outputs = 1024;
  if ((small || a.rows <= few_outputs) && a.is_general() && sharing == Sharing::any)
    return divide_in_one_wave(plan, a, kernel);

  const Patches patches(a, kernel);
  const Index units = plan.machine().compute_units, teams = patches.teams;
  const Index ways = std::clamp<Index>(units * kernel.variant.constant("items_per_unit") / teams, 1, patches.in_row);
  const Index enough_groups = units * kernel.variant.constant("fill_percent") / 100;

  Index along = 0, sharers = 0;
  if (sharing == Sharing::one_group_in_all) {
    sharers = kernel.group / power_of_two_above(teams);
    along = patches.scales_columns ? kernel.group / sharers : sharers;
  } else if (patches.scales_columns) {
    along = std::min({warp, power_of_two_above(teams), power_of_two_above(band_width(a) / (4 * kernel.lanes))});
    const auto starves_device = [&] { return kernel.group / along < ways && divide_up(teams, along) < enough_groups; };
    while ((small || sharing == Sharing::none) && along > 2 && starves_device()) along /= 2;
    // A work-item that crosses a whole band alone is slow, however many rows there are.
    const Index fewest = band_width(a) < a.cols ? std::min<Index>(patches.in_row, 2) : 1;
    sharers = std::min(kernel.group / along, power_of_two_above(std::max(ways, fewest)));
  } else if (kernel.form == Form::once) {
    along = sharers = kernel.variant.constant("once_row_items");
  } else {
    along = sharers =
        std::min(kernel.group, power_of_two_above(std::max(ways / 2, std::min(warp, patches.in_row / 2))));
  }

  return lay_out(a, kernel, along, sharers, [&](Index steps) {
    const bool one_chunk = sharing != Sharing::any || (small && kernel.form != Form::once && steps <= 8);
    return one_chunk ? 1 : (a.is_general() ? ways : 2 * ways) / sharers;
  });
}

}  // namespace

Kernel::Kernel(const Plan& plan, const Matrix& a, Form its_form)
    : form(its_form),
      variant(plan.select(gemv_family, {axis(a.dtype), axis("form", form_names[static_cast<int>(form)]),
                                        size("m", a.rows), size("n", a.cols)})),
      group(variant.constant("group_items")),
      lanes(variant.constant("lanes")),
      panel(variant.constant("panel_cols")) {}

Division divide(const Plan& plan, const Matrix& a, const Kernel& kernel, Sharing sharing) {
  Division division = (kernel.group == 1 ? divide_among_cores : divide_among_items)(plan, a, kernel, sharing);
  division.pitch = round_up(division.outputs, kernel.lanes);
  if (kernel.form == Form::once) {
    const Index beside = round_up(band_width(a) - 1, kernel.lanes);
    division.lead = a.is_lower() ? 0 : beside;
    division.reach = division.block + beside;
  }
  return division;
}

}  // namespace kiln::blas
