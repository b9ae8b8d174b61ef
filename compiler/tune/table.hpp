// From results to rules.
#pragma once

#include "tune/journal.hpp"

namespace kiln::compiler {

struct Range {
  std::int64_t min, max;
  auto operator<=>(const Range&) const = default;
};
using Box = std::map<std::string, Range>;  // by size

// A rule for the axes of one study. Every measured problem that it covers is one that its candidate has won, or
// already has.
struct TunedRule {
  const Study* study;
  const Candidate* candidate;
  Box box;
  std::vector<const Problem*> won;
};

std::vector<TunedRule> choose_rules(const std::vector<Study>& studies, const Results& results);

// The confirming record of the candidate that the rules give the problem; null if that is the present one.
const Record* improvement(const Study& study, const Problem& problem, const std::vector<TunedRule>& rules,
                          const Results& results);

// A table that puts the rules before those of `parent`.
std::string table_text(const std::string& parent, const std::vector<TunedRule>& rules, const Results& results);

}  // namespace kiln::compiler
