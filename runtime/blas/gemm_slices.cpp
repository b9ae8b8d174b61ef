// Cuts the tiles of a product's last round along k, so that they keep every compute unit busy.
#include "gemm_problem.hpp"

namespace kiln::blas {
namespace {

// Bytes of partial sums that take about as long as a launch: for the device to write and read, and for one unit to
// read.
constexpr Index device_bytes = 8 << 20, unit_bytes = 320 << 10;

// Estimates how long the last round takes. Costs are lengths along k, multiplied by one tile at a unit's full speed.
struct LastRound {
  LastRound(const Plan& plan, Variant variant, Index its_tile_bytes, const Product& product)
      : units(plan.machine().compute_units),
        groups(variant.constant("kiln_groups_per_unit", 1)),
        tiles(product.tasks % units),
        tile_bytes(its_tile_bytes),
        launch(variant.constant("slice_cost")),
        step(variant.constant("tile_k", launch / 4)),
        steps(divide_up(product.k, step)),
        is_only_round(product.tasks < units) {
    std::array<std::size_t, 3> group{};
    const Index bytes = variant.constant("slice_bytes_in_flight", 0);
    if (bytes != 0) kiln_kernel_work_group(kiln_variant_kernel(variant.get(), "multiply"), group.data());
    bytes_in_flight = bytes * static_cast<Index>(group[0]);
  }

  // By the work-group that finishes last. It waits for its count, and then for each round of loads.
  Index adding(Index slices) const {
    if (bytes_in_flight == 0) return launch;
    const Index bytes = slices * tile_bytes, rounds = divide_up(bytes, std::max(bytes_in_flight, tile_bytes));
    return launch / 3 + std::max(launch * rounds / 10, launch * bytes / unit_bytes);
  }

  Index cost(Index slices) const {
    const Index load = divide_up(tiles * slices, units), length = divide_up(steps, slices) * step;
    // A unit needs over half of its work-groups to reach its full speed.
    const Index multiplying = std::max(4 * load, is_only_round ? 2 * groups + 1 : 0) * length / 4;
    const Index starting = divide_up(load, groups) * launch / 2;
    if (slices == 1) return multiplying + starting;
    return multiplying + starting + std::min(launch, adding(slices)) +
           launch * tiles * slices * tile_bytes / device_bytes;
  }

  Index units, groups, tiles, tile_bytes, launch, step, steps, bytes_in_flight;
  bool is_only_round;
};

}  // namespace

Buffer slice_last_tiles(Plan& plan, Variant variant, Index tile_bytes, Product& product) {
  const LastRound round(plan, variant, tile_bytes, product);
  if (round.tiles == 0 || product.k * round.groups <= 2 * round.adding(2)) return {};
  const Index most = std::min(plan.workspace_left() / tile_bytes / round.tiles, round.steps / 2);
  Index best = 1, least_cost = round.cost(1);
  const auto consider = [&](Index slices) {
    if (slices < 2 || slices > most || round.cost(slices) >= least_cost) return;
    best = slices;
    least_cost = round.cost(slices);
  };
  for (Index slices = 2; round.bytes_in_flight != 0 && slices < std::min(most, round.units / round.tiles); slices *= 2)
    consider(slices);
  for (Index turns = 1; turns <= round.groups + 3; ++turns) consider(std::min(turns * round.units / round.tiles, most));
  if (best == 1) return {};

  product.slices = best;
  product.by_slices = reciprocal(best);
  product.whole_tiles -= round.tiles;
  product.tasks = product.whole_tiles + round.tiles * best;
  return round.adding(best) < round.launch ? plan.counters(variant, round.tiles * TILE_COUNTERS) : Buffer{};
}

}  // namespace kiln::blas
