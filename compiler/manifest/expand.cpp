#include "manifest/expand.hpp"

#include <set>

#include "format/header.hpp"
#include "support/error.hpp"

namespace kiln::compiler {
namespace {

using Conditions = std::vector<Condition>;

std::vector<std::int64_t> parameter_values(const Pattern& pattern, const WrittenRule& rule) {
  for (const Setting& setting : rule.parameters) {
    if (find_named(pattern.parameters, setting.name)) continue;
    throw Error("{}: {}", setting.place, unknown("parameter", setting.name, names_of(pattern.parameters)));
  }
  std::vector<std::int64_t> values;
  for (const Parameter& parameter : pattern.parameters) {
    const Setting* setting = find_named(rule.parameters, parameter.name);
    values.push_back(setting ? setting->value : parameter.values.front());
  }
  return values;
}

// A clause for each axis of the pattern, in order, then the rule's other axes, then its sizes.
std::vector<Clause> all_clauses(const Pattern& pattern, const WrittenRule& rule) {
  std::vector<Clause> clauses;
  for (const Axis& axis : pattern.axes) {
    Clause open{axis.name};
    for (const std::string& value : axis.values) open.alternatives.push_back({axis.name, value});
    const Clause* pinned = find_named(rule.when, axis.name);
    clauses.push_back(pinned ? *pinned : open);
  }
  for (const bool axes : {true, false}) {
    for (const Clause& clause : rule.when) {
      if (clause.is_axis() == axes && !find_named(pattern.axes, clause.name)) clauses.push_back(clause);
    }
  }
  return clauses;
}

std::vector<Conditions> combinations(const std::vector<Clause>& clauses) {
  std::vector<Conditions> all(1);
  for (const Clause& clause : clauses) {
    std::vector<Conditions> longer;
    for (const Conditions& start : all) {
      for (const Condition& alternative : clause.alternatives) longer.emplace_back(start).push_back(alternative);
    }
    all = std::move(longer);
  }
  return all;
}

bool contradict(const Conditions& these, const Conditions& those) {
  return std::ranges::any_of(these, [&](const Condition& condition) {
    const auto other = std::ranges::find(those, condition.fact, &Condition::fact);
    return other != those.end() && other->value != condition.value;
  });
}

class Expander {
 public:
  Expander(const std::vector<Pattern>& patterns, const Selection& selection)
      : patterns_(patterns), selection_(selection) {
    check_selection();
    for (const std::string& name : selection.trace) traced_.push_back(parse_traced(name));
  }

  void add(const Pattern& pattern, const WrittenRule& written, bool is_fallback) {
    const std::vector<Clause> clauses = all_clauses(pattern, written);
    count_facts(pattern.family, clauses, written.place);
    for (const Clause& clause : written.when) check_clause(pattern, clause);
    const std::vector<std::int64_t> parameters = parameter_values(pattern, written);
    count_rules(clauses, written.place);
    for (const Conditions& conditions : combinations(clauses)) {
      const Instance instance = make_instance(pattern, conditions, parameters);
      const Rule rule{pattern.family, pattern.contract, conditions, instance.name};
      if (!is_selected(rule, is_fallback) || !rules_.insert(rule).second) continue;
      result.rules.push_back(rule);
      if (names_.insert(instance.name).second) result.instances.push_back(instance);
    }
  }

  Expansion result;

 private:
  void check_selection() const {
    Words families, dtypes;
    for (const Pattern& pattern : patterns_) {
      add_once(families, pattern.family);
      if (const Axis* axis = find_named(pattern.axes, "dtype")) {
        for (const std::string& dtype : axis->values) add_once(dtypes, dtype);
      }
    }
    for (const std::string& family : selection_.families) {
      if (!contains(families, family)) throw Error("{}", unknown("family", family, families));
    }
    for (const std::string& dtype : selection_.dtypes) {
      if (!contains(dtypes, dtype)) throw Error("{}", unknown("dtype", dtype, dtypes));
    }
  }

  // The family and the axes that a variant's name spells.
  Rule parse_traced(const std::string& name) const {
    for (const Pattern& pattern : patterns_) {
      if (name != pattern.name && !name.starts_with(pattern.name + '.')) continue;
      const Words values = split(name.substr(pattern.name.size()), '.');
      Rule traced{.family = pattern.family};
      for (std::size_t i = 0; i < std::min(values.size(), pattern.axes.size()); ++i) {
        if (contains(pattern.axes[i].values, values[i])) traced.conditions.push_back({pattern.axes[i].name, values[i]});
      }
      if (traced.conditions.size() == pattern.axes.size()) return traced;
    }
    fmt::print(stderr, "warning: the trace names {}, which these patterns do not make\n", name);
    return {};
  }

  void check_clause(const Pattern& pattern, const Clause& clause) const {
    if (const Axis* axis = find_named(pattern.axes, clause.name)) {
      for (const Condition& condition : clause.alternatives) {
        if (!condition.is_axis()) throw Error("{}: {} is an axis, and takes text in quotes", clause.place, axis->name);
        if (contains(axis->values, condition.value)) continue;
        throw Error("{}: {}", clause.place, unknown(axis->name, condition.value, axis->values));
      }
      return;
    }
    // Unless a manifest of the family lists its facts, only a near miss of an axis is known to be a mistake.
    Words known;
    bool listed = false;
    for (const Pattern& relative : patterns_) {
      if (relative.family != pattern.family) continue;
      for (const Axis& axis : relative.axes) add_once(known, axis.name);
      for (const std::string& fact : relative.facts) add_once(known, fact);
      listed = listed || !relative.facts.empty();
    }
    if (!contains(known, clause.name) && (listed || (clause.is_axis() && closest(clause.name, known)))) {
      throw Error("{}: {}", clause.place, unknown("fact", clause.name, known));
    }
  }

  void count_facts(const std::string& family, const std::vector<Clause>& clauses, const std::string& place) {
    std::set<std::string>& facts = facts_[family];
    for (const Clause& clause : clauses) facts.insert(clause.name);
    if (facts.size() > format::max_facts) {
      throw Error("{}: this takes the family {} past the limit of {} facts", place, family, format::max_facts);
    }
  }

  void count_rules(const std::vector<Clause>& clauses, const std::string& place) {
    std::size_t count = 1;
    for (const Clause& clause : clauses) count = std::min(count * clause.alternatives.size(), max_rules + 1);
    rule_count_ += count;
    if (rule_count_ > max_rules) {
      throw Error("{}: this takes the target past the limit of {} rules and variants", place, max_rules);
    }
  }

  bool is_selected(const Rule& rule, bool is_fallback) const {
    const auto dtype = std::ranges::find(rule.conditions, "dtype", &Condition::fact);
    if (dtype != rule.conditions.end() && !allows(selection_.dtypes, dtype->value)) return false;
    const auto covers = [&](const std::string& family) { return (rule.family + '_').starts_with(family + '_'); };
    if (!selection_.families.empty() && std::ranges::none_of(selection_.families, covers)) return false;
    const auto stands_in_for = [&](const Rule& traced) {
      return traced.family == rule.family && !contradict(traced.conditions, rule.conditions);
    };
    return allows(selection_.trace, rule.variant) || (is_fallback && std::ranges::any_of(traced_, stands_in_for));
  }

  const std::vector<Pattern>& patterns_;
  const Selection& selection_;
  std::vector<Rule> traced_;
  std::set<Rule> rules_;
  std::set<std::string> names_;
  std::map<std::string, std::set<std::string>> facts_;  // of each family
  std::size_t rule_count_ = 0;
};

}  // namespace

Instance make_instance(const Pattern& pattern, const Conditions& conditions, const std::vector<std::int64_t>& values) {
  Instance instance{pattern.name, &pattern, {}, values};
  for (std::size_t i = 0; i < pattern.axes.size(); ++i) {
    instance.axes.push_back(conditions[i].value);
    instance.name += '.' + conditions[i].value;
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Parameter& parameter = pattern.parameters[i];
    if (values[i] != parameter.values.front()) instance.name += fmt::format(".{}={}", parameter.name, values[i]);
  }
  return instance;
}

Expansion expand(const std::vector<Pattern>& patterns, const Words& other_patterns, const Table& table,
                 const Selection& selection) {
  Expander expander(patterns, selection);
  for (const WrittenRule& rule : table.rules) {
    if (const Pattern* pattern = find_named(patterns, rule.pattern)) {
      expander.add(*pattern, rule, false);
    } else if (!contains(other_patterns, rule.pattern)) {
      Words names = names_of(patterns);
      for (const std::string& name : other_patterns) add_once(names, name);
      throw Error("{}: {}", rule.place, unknown("pattern", rule.pattern, names));
    }
  }
  const auto serves = [&](const Pattern& pattern) { return contains(pattern.fallback, table.match.device_type); };
  for (const Pattern& pattern : patterns) {
    if (!serves(pattern)) continue;
    for (const WrittenRule& rule : pattern.rules) expander.add(pattern, rule, false);
  }
  for (const Pattern& pattern : patterns) {
    if (serves(pattern)) expander.add(pattern, {.place = pattern.file}, true);
  }
  return std::move(expander.result);
}

std::string prologue(const Instance& instance, const Limits& limits, bool for_cpu, const std::string& definitions) {
  const Pattern& pattern = *instance.pattern;
  std::string text = definitions;
  std::set<std::string> defined;
  const auto define = [&](const std::string& name, auto value) {
    const std::string start = fmt::format("#define {} ", upper_case(name));
    if (!defined.insert(start).second || definitions.find(start) != std::string::npos) {
      throw Error("{}: {} is defined twice, by its choices, its target or -D", pattern.file.string(), upper_case(name));
    }
    text += fmt::format("{}{}\n", start, value);
  };
  define("KILN_LOCAL_MEMORY", limits.local_memory);
  define("KILN_MAX_WORK_GROUP", limits.max_work_group);
  define("KILN_VECTOR_BYTES", limits.vector_bytes);
  define("KILN_CPU", for_cpu ? 1 : 0);
  for (std::size_t i = 0; i < pattern.axes.size(); ++i) {
    const Axis& axis = pattern.axes[i];
    for (const std::string& value : axis.values) define(axis.name + '_' + value, value == instance.axes[i] ? 1 : 0);
  }
  for (std::size_t i = 0; i < pattern.parameters.size(); ++i)
    define(pattern.parameters[i].name, instance.parameters[i]);
  return text;
}

}  // namespace kiln::compiler
