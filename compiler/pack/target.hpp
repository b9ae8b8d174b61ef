// A pack's contents as the compiler handles them: by name, where the index has numbers.
#pragma once

#include <pack_generated.h>

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace kiln::compiler {

// On an axis when `value` is set, else on a size.
struct Condition {
  std::string fact;
  std::string value;
  std::int64_t min = std::numeric_limits<std::int64_t>::min();
  std::int64_t max = std::numeric_limits<std::int64_t>::max();

  bool is_axis() const { return !value.empty(); }
  auto operator<=>(const Condition&) const = default;
};

struct Rule {
  std::string family;
  std::uint32_t contract = 1;
  std::vector<Condition> conditions;
  std::string variant;

  auto operator<=>(const Rule&) const = default;
};

struct Variant : format::VariantT {
  std::string frame;  // its binary or source, compressed
};

struct Target {
  std::string name;
  format::Encoding encoding = format::Encoding::Source;
  bool machine_code = false;
  format::CompatibilityT compatibility;
  std::string tuned_on;
  format::RecipeT recipe;
  std::vector<Rule> rules;  // those whose variant has been left out are not written
  std::vector<Variant> variants;
};

}  // namespace kiln::compiler
