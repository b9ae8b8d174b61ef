// Holding a problem against a family's rules.
#pragma once

#include <kiln/kiln.h>
#include <pack_generated.h>

#include <array>
#include <span>
#include <string>

#include "header.hpp"

namespace kiln::format {

// Names are a few letters long and mostly differ in the first, so this beats a call to strcmp.
inline bool same_name(const char* a, const char* b) {
  for (; *a == *b; ++a, ++b) {
    if (*a == '\0') return true;
  }
  return false;
}

// Null if the target has no such family.
const Family* find_family(const Target& target, const char* name);

inline bool is_axis(const Fact& fact) { return fact.values() && fact.values()->size() > 0; }

// A quick test that disposes of most rules. The first 64 values of a family's axes each have a bit, and a rule cannot
// fit if its excluded values have a bit in common with a matcher's stated ones.
using AxisValues = std::uint64_t;
AxisValues excluded_values(const Family& family, const Rule& rule);

// Matching allocates nothing. A condition on a fact that the problem does not state fails, and a fact that the family
// does not know is ignored. The family, which comes from a Pack, and the facts must outlive the matcher.
class Matcher {
 public:
  Matcher(const Family& family, std::span<const kiln_fact> facts);

  AxisValues stated_values() const { return stated_values_; }
  bool fits(const Rule& rule) const {
    for (const Condition* condition : *rule.conditions()) {
      if (!holds(*condition)) return false;
    }
    return true;
  }
  // Whether the rule's variant can run the problem, whatever its sizes.
  bool axes_fit(const Rule& rule) const;
  // For the first condition that fails, something like "m = 64, needs m >= 256"; empty if the rule fits.
  std::string why_not(const Rule& rule) const;

 private:
  bool holds(const Condition& condition) const {
    const std::uint32_t fact = condition.fact();
    return (known_ >> fact & 1) != 0 && condition.min() <= values_[fact] && values_[fact] <= condition.max();
  }

  const Family& family_;
  std::span<const kiln_fact> facts_;
  std::array<std::int64_t, max_facts> values_;
  std::uint32_t known_ = 0;  // a bit for each of values_
  AxisValues stated_values_ = 0;
};

// "dtype = f32", "m >= 256", "1 <= k <= 64"
std::string describe(const Family& family, const Condition& condition);
// "gemm dtype=f32 m=64"
std::string describe(const kiln_problem& problem);

}  // namespace kiln::format
