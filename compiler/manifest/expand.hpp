// From patterns and a table to a target's variants and rules.
#pragma once

#include "manifest/manifest.hpp"

namespace kiln::compiler {

constexpr std::size_t max_rules = 16384;  // of one target, and so its variants too

// A pattern with a value for each axis and parameter, in the manifest's order.
struct Instance {
  std::string name;  // gemm/tiled.f32.col.row.tile_m=128; parameters at their defaults are left out
  const Pattern* pattern;
  Words axes;
  std::vector<std::int64_t> parameters;
};

// The first conditions are on the pattern's axes, in order, and `values` are those of its parameters.
Instance make_instance(const Pattern& pattern, const std::vector<Condition>& conditions,
                       const std::vector<std::int64_t>& values);

// What to keep. An empty list keeps everything.
struct Selection {
  Words families;  // each with its helpers: gemm keeps gemm_any too
  Words dtypes;
  Words trace;  // variants by name; the fallbacks for their axes are kept too
};

struct Expansion {
  std::vector<Instance> instances;
  std::vector<Rule> rules;
};

// The table's rules come first, then those of the manifests, then the fallbacks. A rule of the table is passed over if
// its pattern is only among `other_patterns`.
Expansion expand(const std::vector<Pattern>& patterns, const Words& other_patterns, const Table& table,
                 const Selection& selection);

// The #defines that turn a pattern's source into a variant, after the user's `definitions`.
std::string prologue(const Instance& instance, const Limits& limits, bool for_cpu, const std::string& definitions = {});

}  // namespace kiln::compiler
