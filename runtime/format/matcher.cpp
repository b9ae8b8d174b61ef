#include "matcher.hpp"

#include <limits>
#include <utility>

#include "text.hpp"

namespace kiln::format {
namespace {

std::uint32_t value_count(const Fact& fact) { return fact.values() ? fact.values()->size() : 0; }

AxisValues bit(std::int64_t place) { return place < 64 ? AxisValues{1} << place : 0; }

const kiln_fact* find_fact(std::span<const kiln_fact> facts, const Fact& wanted) {
  const char* name = wanted.name()->c_str();
  for (const kiln_fact& fact : facts) {
    if (same_name(name, fact.name)) return &fact;
  }
  return nullptr;
}

std::string value_of(const kiln_fact& fact) { return fact.text ? fact.text : text(fact.number); }

}  // namespace

const Family* find_family(const Target& target, const char* name) {
  for (const Family* family : *target.families()) {
    if (same_name(family->name()->c_str(), name)) return family;
  }
  return nullptr;
}

AxisValues excluded_values(const Family& family, const Rule& rule) {
  AxisValues excluded = 0;
  for (const Condition* condition : *rule.conditions()) {
    std::int64_t first_bit = 0;
    for (std::uint32_t i = 0; i < condition->fact(); ++i) first_bit += value_count(*family.facts()->Get(i));
    const std::int64_t count = std::min(64U, value_count(*family.facts()->Get(condition->fact())));
    for (std::int64_t value = 0; value < count; ++value) {
      if (value < condition->min() || value > condition->max()) excluded |= bit(first_bit + value);
    }
  }
  return excluded;
}

Matcher::Matcher(const Family& family, std::span<const kiln_fact> facts) : family_(family), facts_(facts) {
  const auto& known_facts = *family.facts();
  std::int64_t next_bit = 0;
  for (std::uint32_t i = 0; i < known_facts.size(); ++i) {
    const Fact& fact = *known_facts.Get(i);
    const std::uint32_t count = value_count(fact);
    const std::int64_t first_bit = std::exchange(next_bit, next_bit + count);
    const kiln_fact* stated = find_fact(facts, fact);
    if (!stated || (count > 0) != (stated->text != nullptr)) continue;
    std::uint32_t value = 0;
    if (count > 0) {
      while (value < count && !same_name(fact.values()->Get(value)->c_str(), stated->text)) ++value;
      if (value == count) continue;
      stated_values_ |= bit(first_bit + value);
    }
    values_[i] = count > 0 ? value : stated->number;
    known_ |= 1U << i;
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
