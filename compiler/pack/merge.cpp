#include "pack/merge.hpp"

#include <tuple>

#include "pack/frame.hpp"
#include "pack/write.hpp"
#include "support/error.hpp"
#include "support/words.hpp"

namespace kiln::compiler {
namespace {

auto devices_of(const Target& target) {
  const format::CompatibilityT& ties = target.compatibility;
  const format::RecipeT& recipe = target.recipe;
  return std::tie(target.encoding, ties.architecture, ties.device_name, ties.device_version, ties.driver_version,
                  ties.platform_version, recipe.device_type, recipe.vendor, recipe.architecture, recipe.vector_bytes,
                  recipe.local_memory);
}

// Keeps the order of both lists: a new rule goes before the next rule of its list that both have. A fallback that
// both have therefore hides nothing.
void merge_rules(std::vector<Rule>& rules, const std::vector<Rule>& more) {
  std::vector<Rule> waiting;
  for (const Rule& rule : more) {
    const auto shared = std::ranges::find(rules, rule);
    if (shared == rules.end()) {
      waiting.push_back(rule);
    } else {
      rules.insert(shared, waiting.begin(), waiting.end());
      waiting.clear();
    }
  }
  rules.insert(rules.end(), waiting.begin(), waiting.end());
}

}  // namespace

void join_target(Target& joined, Target target) {
  if (devices_of(joined) != devices_of(target)) throw Error("the parts of {} are for different devices", target.name);
  if (joined.recipe.options != target.recipe.options) {
    throw Error("the sources for {} are to be compiled with different options", target.name);
  }
  for (Variant& variant : target.variants) {
    const Variant* namesake = find_named(joined.variants, variant.name);
    if (!namesake) {
      joined.variants.push_back(std::move(variant));
    } else if (decompress(namesake->frame) != decompress(variant.frame)) {
      throw Error("the packs hold different code for {} on {}", variant.name, target.name);
    }
  }
  merge_rules(joined.rules, target.rules);
  joined.machine_code = joined.machine_code && target.machine_code;
}

void merge_target(std::vector<Target>& targets, Target target) {
  const auto same = std::ranges::find(targets, devices_of(target), devices_of);
  if (same == targets.end()) return add_target(targets, std::move(target));
  join_target(*same, std::move(target));
}

}  // namespace kiln::compiler
