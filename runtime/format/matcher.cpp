#include "matcher.hpp"

#include <limits>

#include "text.hpp"

namespace kiln::format {
namespace {

// Names are a few letters long and mostly differ in the first, so this beats a call to strcmp.
bool same(const flatbuffers::String* stored, const char* name) {
  for (const char* letter = stored->c_str(); *letter == *name; ++letter, ++name) {
    if (*name == '\0') return true;
  }
  return false;
}

const kiln_fact* find_fact(std::span<const kiln_fact> facts, const Fact& wanted) {
  const flatbuffers::String* name = wanted.name();
  for (const kiln_fact& fact : facts) {
    if (same(name, fact.name)) return &fact;
  }
  return nullptr;
}

std::string value_of(const kiln_fact& fact) { return fact.text ? fact.text : text(fact.number); }

}  // namespace

const Family* find_family(const Target& target, const char* name) {
  for (const Family* family : *target.families()) {
    if (same(family->name(), name)) return family;
  }
  return nullptr;
}

Matcher::Matcher(const Family& family, std::span<const kiln_fact> facts) : family_(family), facts_(facts) {
  for (std::uint32_t i = 0; i < family.facts()->size(); ++i) {
    const Fact& fact = *family.facts()->Get(i);
    const kiln_fact* stated = find_fact(facts, fact);
    if (!stated || is_axis(fact) != (stated->text != nullptr)) continue;
    known_ |= 1U << i;
    values_[i] = stated->text ? 0 : stated->number;
    if (!stated->text) continue;
    // A value that the family lacks lands past the last, where no condition reaches.
    for (const flatbuffers::String* value : *fact.values()) {
      if (same(value, stated->text)) break;
      ++values_[i];
    }
  }
}

bool Matcher::axes_fit(const Rule& rule) const {
  for (const Condition* condition : *rule.conditions()) {
    if (!holds(*condition) && is_axis(*family_.facts()->Get(condition->fact()))) return false;
  }
  return true;
}

std::string Matcher::why_not(const Rule& rule) const {
  for (const Condition* condition : *rule.conditions()) {
    if (holds(*condition)) continue;
    const Fact& fact = *family_.facts()->Get(condition->fact());
    const kiln_fact* stated = find_fact(facts_, fact);
    return fact.name()->str() + (stated ? " = " + value_of(*stated) : " is not stated") + ", needs " +
           describe(family_, *condition);
  }
  return {};
}

std::string describe(const Family& family, const Condition& condition) {
  const Fact& fact = *family.facts()->Get(condition.fact());
  const std::string name = fact.name()->str();
  const std::int64_t min = condition.min(), max = condition.max();
  if (is_axis(fact)) {
    std::string values;
    for (std::int64_t i = min; i <= max; ++i) values += (i == min ? "" : " or ") + fact.values()->Get(i)->str();
    return name + " = " + values;
  }
  if (min == max) return text(name, " = ", min);
  if (max == std::numeric_limits<std::int64_t>::max()) return text(name, " >= ", min);
  if (min == std::numeric_limits<std::int64_t>::min()) return text(name, " <= ", max);
  return text(min, " <= ", name, " <= ", max);
}

std::string describe(const kiln_problem& problem) {
  std::string result = problem.family;
  for (const kiln_fact& fact : std::span(problem.facts, problem.fact_count)) {
    result += text(' ', fact.name, '=', value_of(fact));
  }
  return result;
}

}  // namespace kiln::format
