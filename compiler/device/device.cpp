#include "device/device.hpp"

#include <nlohmann/json.hpp>

#include "device/identity_json.hpp"
#include "format/choice.hpp"
#include "support/error.hpp"

namespace kiln::compiler {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Limits, local_memory, max_work_group, vector_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Device, number, identity, type, vendor, limits, has_double, has_half,
                                   rounds_correctly)

namespace {

bool matches(const format::RecipeT& recipe, const Device& device) {
  return (recipe.device_type.empty() || recipe.device_type == device.type) &&
         (recipe.architecture.empty() || recipe.architecture == device.identity.architecture) &&
         contains_in_any_case(device.vendor, recipe.vendor) && recipe.vector_bytes <= device.limits.vector_bytes &&
         recipe.local_memory <= device.limits.local_memory;
}

auto specificity(const format::RecipeT& recipe) {
  return std::tuple(!recipe.architecture.empty(), !recipe.vendor.empty(), recipe.vector_bytes, recipe.local_memory);
}

}  // namespace

std::string to_json(const std::vector<Device>& devices) {
  return nlohmann::json(devices).dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

Outcome run_worker(const Words& arguments, Words settings) {
  const TemporaryFolder driver_cache;
  settings.push_back("POCL_CACHE_DIR=" + driver_cache.path().string());
  settings.emplace_back("CUDA_CACHE_DISABLE=1");
  Words command{installed("bin/kiln-device")};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_program(command, settings);
}

std::vector<Device> list_devices() {
  const TemporaryFolder folder;
  const Path list = folder / "devices.json";
  const Outcome outcome = run_worker({"describe", list});
  if (!outcome.failure.empty()) {
    throw Error("kiln-device {} while listing the devices\n{}", outcome.failure, outcome.output);
  }
  return nlohmann::json::parse(read_file(list));
}

std::vector<Device> choose_devices(const std::string& choice, bool allow_none) {
  std::vector<Device> chosen;
  Words names;
  for (const Device& device : list_devices()) {
    names.push_back(device.identity.device_name);
    const bool wanted = is_chosen(choice, device.number, device.type == "cpu", names.back());
    if (wanted && std::ranges::count(chosen, device.identity, &Device::identity) == 0) chosen.push_back(device);
  }
  if (names.empty() && allow_none) {
    fmt::print(stderr, "warning: {}\n", none_chosen("--device", choice, names).what());
  } else if (chosen.empty()) {
    throw none_chosen("--device", choice, names);
  }
  return chosen;
}

std::optional<std::size_t> best_recipe(const std::vector<format::RecipeT>& recipes, const Device& device) {
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < recipes.size(); ++i) {
    if (matches(recipes[i], device) && (!best || specificity(recipes[i]) > specificity(recipes[*best]))) best = i;
  }
  return best;
}

}  // namespace kiln::compiler
