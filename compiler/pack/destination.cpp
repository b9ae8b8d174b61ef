#include "pack/destination.hpp"

#include "backends/cross.hpp"
#include "support/error.hpp"

namespace kiln::compiler {
namespace {

std::vector<Table> read_tables(const Path& folder) {
  std::vector<Table> tables;
  for (const Path& file : files_under(folder, ".toml")) tables.push_back(read_table(file, folder));
  return tables;
}

std::vector<Table> tables_for_devices(const Path& folder) {
  std::vector<Table> tables = read_tables(folder);
  std::erase_if(tables, [](const Table& table) { return !table.has_own_match; });
  return tables;
}

Table named_table(const std::string& name, const Path& folder) {
  if (!is_word(name)) return read_table(name, folder);
  const std::vector<Table> tables = read_tables(folder);
  if (const Table* table = find_named(tables, name)) return *table;
  throw Error("{}", unknown("table", name, names_of(tables)));
}

Destination for_device(const Device& device, const TargetRequest& request) {
  Table table = table_for(device, request.tables);
  // NVIDIA's driver hands back only PTX, so there a cubin is the better route. Other drivers give machine code.
  const std::string& architecture = device.identity.architecture;
  const std::string target = table.name == architecture + 'a' ? table.name : architecture;
  if (auto backend = nvidia_backend(target)) return {target, std::move(table), std::move(backend)};
  return {"local", std::move(table), nullptr, device};
}

Destination for_name(const std::string& target, const TargetRequest& request) {
  const std::vector<Table> tables = read_tables(request.tables);
  const Table* own = find_named(tables, target);
  if (auto backend = find_backend(target)) {
    return {target, own ? *own : named_table("gpu", request.tables), std::move(backend)};
  }
  if (own) throw Error("a driver compiles for {0}; use --target local --table {0}, or --deferred", target);
  Words names{"local", "ptx"};
  for (const Table& table : tables) {
    if (!table.match.architecture.empty()) names.push_back(table.name);
  }
  throw Error("{}", unknown("target", target, names));
}

// The tables for one architecture are left out: they may use instructions that a driver's compiler lacks.
std::vector<Destination> deferred(const TargetRequest& request) {
  std::vector<Destination> destinations;
  if (!request.table.empty()) {
    Table table = named_table(request.table, request.tables);
    destinations.push_back({table.name, table});
    return destinations;
  }
  std::vector<Table> tables = tables_for_devices(request.tables);
  std::erase_if(tables, [](const Table& table) { return !table.match.architecture.empty(); });
  for (const std::string& target : request.targets) {
    if (target == "local" || find_named(tables, target)) continue;
    throw Error("{}", unknown("target for --deferred", target, names_of(tables)));
  }
  for (const Table& table : tables) {
    if (contains(request.targets, "local") || contains(request.targets, table.name)) {
      destinations.push_back({table.name, table});
    }
  }
  return destinations;
}

}  // namespace

Table table_for(const Device& device, const Path& folder) {
  const std::vector<Table> tables = tables_for_devices(folder);
  std::vector<format::RecipeT> matches;
  matches.reserve(tables.size());
  for (const Table& table : tables) matches.push_back(table.match);
  const auto best = best_recipe(matches, device);
  if (!best) throw Error("no table in {} matches \"{}\"", folder.string(), device.identity.device_name);
  return tables[*best];
}

std::vector<Destination> resolve_targets(const TargetRequest& request) {
  if (request.deferred) return deferred(request);
  std::vector<Destination> destinations;
  const auto add = [&](Destination destination) {
    if (destination.backend && find_named(destinations, destination.name)) return;
    if (!request.table.empty()) destination.table = named_table(request.table, request.tables);
    destinations.push_back(std::move(destination));
  };
  for (const std::string& target : request.targets) {
    if (target == "local") {
      for (const Device& device : choose_devices(request.device, request.allow_no_device))
        add(for_device(device, request));
    } else {
      add(for_name(target, request));
    }
  }
  return destinations;
}

}  // namespace kiln::compiler
