// The two kinds of TOML file: a pattern's manifest, and a target's table. docs/manifests.md describes both.
#pragma once

#include "device/device.hpp"
#include "manifest/tuning.hpp"
#include "pack/target.hpp"

namespace kiln::compiler {

// One entry of a rule's `when`: any of several values of an axis, or a range of a size.
struct Clause {
  std::string name;
  std::vector<Condition> alternatives;
  std::string place;  // file:line

  bool is_axis() const { return alternatives.front().is_axis(); }
};

struct Setting {
  std::string name;
  std::int64_t value;
  std::string place;
};

// A rule as written, which stands for one Rule for each combination of the axes that it leaves open.
struct WrittenRule {
  std::string pattern;
  std::vector<Clause> when;
  std::vector<Setting> parameters;
  std::string place;
};

struct Axis {
  std::string name;
  Words values;
};

struct Parameter {
  std::string name;
  std::vector<std::int64_t> values;  // the first is the default
};

struct Pattern {
  std::string name;
  std::string family;
  std::uint32_t contract = 1;
  Path file;
  Path source;
  Words fallback{"cpu", "gpu"};
  std::vector<Axis> axes;
  std::vector<Parameter> parameters;
  Words facts;  // what callers state beside the axes; empty if the manifest does not say
  std::vector<WrittenRule> rules;
  Tuning tuning;
};

struct Table {
  std::string name;
  std::vector<Path> files;  // its own, and those that it inherits
  format::RecipeT match;
  bool has_own_match = false;  // without one, a table is only inherited or named
  Limits limits;
  std::string tuned_on;
  std::vector<WrittenRule> rules;
};

// <folder>/<name> for <folder>/<name>.toml
std::string pattern_name(const Path& manifest);

// Reads a manifest. Any other file is taken for OpenCL C: a pattern with no choices, and a family of its own.
Pattern read_pattern(const Path& file);

// A table that this one inherits is looked for beside it, then in `tables`.
Table read_table(const Path& file, const Path& tables);

}  // namespace kiln::compiler
