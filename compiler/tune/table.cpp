#include "tune/table.hpp"

#include <toml++/toml.h>

#include <cmath>
#include <set>
#include <sstream>

#include "support/error.hpp"
#include "tune/ranking.hpp"

namespace kiln::compiler {
namespace {

constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();
// A winner this close to the fastest is as good, and is taken if that saves a variant.
constexpr double as_good = 1.03;
// How tiles happen to divide one size can be worth this much, so a smaller gain says nothing about the sizes nearby.
constexpr double least_gain_nearby = 1.07;

// For each problem, the candidates that it would be content with.
using Winners = std::map<const Problem*, std::vector<const Candidate*>>;

std::vector<const Candidate*> winners_of(const Study& study, const Problem& problem, const Results& results) {
  std::vector<Measured> measured = standings(study, problem, results);
  std::erase_if(measured, [](const Measured& entry) { return !entry.record->wins(); });
  std::vector<const Candidate*> winners;
  for (const auto& [candidate, record] : measured) {
    if (record->ratio() <= as_good * measured.front().record->ratio()) winners.push_back(candidate);
  }
  return winners;
}

// Again and again, the choice that contents the most problems gets them.
std::map<const Problem*, const Candidate*> fewest_choices(Winners open) {
  std::map<const Problem*, const Candidate*> chosen;
  std::erase_if(open, [](const auto& entry) { return entry.second.empty(); });
  while (!open.empty()) {
    std::map<Choice, std::pair<int, int>> votes;  // from all that it contents, and from those where it is fastest
    for (const auto& [problem, winners] : open) {
      for (const Candidate* winner : winners) ++votes[winner->choice].first;
      ++votes[winners.front()->choice].second;
    }
    const Choice favourite = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; })->first;
    for (const auto& [problem, winners] : open) {
      const auto winner = std::ranges::find(winners, favourite, &Candidate::choice);
      if (winner != winners.end()) chosen[problem] = *winner;
    }
    std::erase_if(open, [&](const auto& entry) { return chosen.contains(entry.first); });
  }
  return chosen;
}

bool covers(const Box& box, const Problem& problem) {
  return std::ranges::all_of(box, [&](const auto& side) {
    return side.second.min <= problem.sizes.at(side.first) && problem.sizes.at(side.first) <= side.second.max;
  });
}

// The sizes within `reach` times the problem's. Past the last of a manifest's shapes, the nearest is the best guess.
Box box_around(const Study& study, const Problem& problem, double reach) {
  const auto [least, most] = std::ranges::minmax_element(study.problems, {}, &Problem::work);
  const bool has_ends = !problem.kind.empty() && least->work < most->work;
  Box box;
  for (const auto& [name, size] : problem.sizes) {
    if (!contains(study.facts, name)) continue;
    const auto is_no_larger = [&](const Problem& other) { return other.sizes.at(name) <= size; };
    const bool is_top = &problem == &*most || std::ranges::all_of(study.problems, is_no_larger);
    box[name] = {has_ends && &problem == &*least ? 0 : std::llround(std::ceil(size / reach)),
                 has_ends && is_top ? unbounded : std::llround(std::floor(size * reach))};
  }
  return box;
}

Box enclosing(Box box, const Box& other) {
  for (auto& [name, range] : box)
    range = {std::min(range.min, other.at(name).min), std::max(range.max, other.at(name).max)};
  return box;
}

bool is_harmless(const TunedRule& rule, const Winners& winners) {
  return std::ranges::all_of(rule.study->problems, [&](const Problem& problem) {
    const std::vector<const Candidate*>& own = winners.at(&problem);
    return !covers(rule.box, problem) ||
           (own.empty() ? problem.present.hash == rule.candidate->hash : contains(own, rule.candidate));
  });
}

bool is_within(const Problem& inner, const Problem& outer) {
  return std::ranges::all_of(inner.sizes, [&](const auto& size) { return size.second <= outer.sizes.at(size.first); });
}

// What wins two of a manifest's shapes, one within the other, is taken to win between them. A trace says only what
// happens near its own problems.
bool extends(const TunedRule& rule, const Problem& problem) {
  if (problem.kind.empty()) return covers(rule.box, problem);
  return std::ranges::all_of(
      rule.won, [&](const Problem* other) { return is_within(*other, problem) || is_within(problem, *other); });
}

// Widens an earlier rule if that does no harm, and else adds the widest harmless rule around this one.
void add_rule(std::vector<TunedRule>& rules, TunedRule rule, double gain, const Winners& winners) {
  const Problem& problem = *rule.won.front();
  for (const double reach : {1.5, 1.2, 1.0}) {
    if (reach > 1 && gain < least_gain_nearby) continue;
    rule.box = box_around(*rule.study, problem, reach);
    if (!is_harmless(rule, winners)) continue;
    for (TunedRule& earlier : rules) {
      if (earlier.candidate != rule.candidate) continue;
      const Box wider = enclosing(earlier.box, rule.box);
      if (!extends(earlier, problem) || !is_harmless({rule.study, rule.candidate, wider}, winners)) continue;
      earlier.box = wider;
      earlier.won.push_back(&problem);
      return;
    }
    rules.push_back(rule);
    return;
  }
}

// A batch of products states the sizes of one, and derived facts that are far larger. Bounding the first of those
// that the box bounds keeps such calls, which were not measured, out of the rule.
Box with_derived_bound(Box box, const Study& study) {
  Numbers largest;
  for (const auto& [size, range] : box) {
    if (range.max < unbounded) largest[size] = range.max;
  }
  for (const auto& [fact, formula] : study.derived) {
    if (formula.find('/') != std::string::npos) continue;
    const auto is_bounded = [&](const std::string& term) { return parse_integer(term) || largest.contains(term); };
    if (!std::ranges::all_of(split(formula, '*'), is_bounded, trimmed)) continue;
    box[fact] = {0, evaluate(formula, largest)};
    break;
  }
  return box;
}

// A rule as it is written, for several values of some axes.
struct Entry {
  std::map<std::string, Words> axes;
  Box box;
  Choice choice;
  std::set<double> gains;
};

// Joins the entries that differ in nothing but this axis.
void fold(std::vector<Entry>& entries, const std::string& axis) {
  const auto rest = [&](Entry entry) {
    entry.axes.erase(axis);
    return std::tuple(entry.axes, entry.box, entry.choice);
  };
  for (const Entry& entry : std::exchange(entries, {})) {
    const auto twin = entry.axes.contains(axis) ? std::ranges::find(entries, rest(entry), rest) : entries.end();
    if (twin == entries.end()) {
      entries.push_back(entry);
      continue;
    }
    for (const std::string& value : entry.axes.at(axis)) add_once(twin->axes[axis], value);
    twin->gains.insert(entry.gains.begin(), entry.gains.end());
  }
}

std::string toml_string(const std::string& text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

std::string entry_text(const Entry& entry) {
  Words when, parameters;
  for (const auto& [axis, values] : entry.axes) {
    const std::string list = '"' + join(values, "\", \"") + '"';
    when.push_back(fmt::format("{} = {}", axis, values.size() == 1 ? list : '[' + list + ']'));
  }
  for (const auto& [size, range] : entry.box) {
    Words bounds;
    if (range.min > 0) bounds.push_back(fmt::format("min = {}", range.min));
    if (range.max < unbounded) bounds.push_back(fmt::format("max = {}", range.max));
    if (!bounds.empty()) when.push_back(fmt::format("{} = {{ {} }}", size, join(bounds)));
  }
  for (const auto& [name, value] : entry.choice.parameters) parameters.push_back(fmt::format("{} = {}", name, value));
  Words gains;
  for (const double gain : {*entry.gains.begin(), *entry.gains.rbegin()}) add_once(gains, fmt::format("{:.2f}", gain));

  std::string text = fmt::format("\n# {} times as fast\n[[rule]]\npattern = {}\n", join(gains, " to "),
                                 toml_string(entry.choice.pattern));
  if (!when.empty()) text += fmt::format("when = {{ {} }}\n", join(when));
  if (!parameters.empty()) text += fmt::format("parameters = {{ {} }}\n", join(parameters));
  return text;
}

}  // namespace

std::vector<TunedRule> choose_rules(const std::vector<Study>& studies, const Results& results) {
  Winners winners;
  for (const Study& study : studies) {
    for (const Problem& problem : study.problems) winners[&problem] = winners_of(study, problem, results);
  }
  const std::map<const Problem*, const Candidate*> chosen = fewest_choices(winners);
  std::vector<TunedRule> rules;
  for (const Study& study : studies) {
    for (const Problem& problem : study.problems) {
      if (!chosen.contains(&problem)) continue;
      const Candidate* winner = chosen.at(&problem);
      const double gain = 1 / results.find(problem, *winner, Stage::confirm)->ratio();
      add_rule(rules, {&study, winner, {}, {&problem}}, gain, winners);
    }
  }
  return rules;
}

const Record* improvement(const Study& study, const Problem& problem, const std::vector<TunedRule>& rules,
                          const Results& results) {
  const auto fits = [&](const TunedRule& rule) { return rule.study == &study && covers(rule.box, problem); };
  const auto rule = std::ranges::find_if(rules, fits);
  return rule == rules.end() ? nullptr : results.find(problem, *rule->candidate, Stage::confirm);
}

std::string table_text(const std::string& parent, const std::vector<TunedRule>& rules, const Results& results) {
  std::vector<Entry> entries;
  std::set<std::string> axes;
  for (const TunedRule& rule : rules) {
    Entry& entry = entries.emplace_back(Entry{{}, with_derived_bound(rule.box, *rule.study), rule.candidate->choice});
    for (const auto& [axis, value] : rule.study->axes) {
      entry.axes[axis] = {value};
      axes.insert(axis);
    }
    for (const Problem* problem : rule.won) {
      entry.gains.insert(1 / results.find(*problem, *rule.candidate, Stage::confirm)->ratio());
    }
  }
  for (const std::string& axis : axes) fold(entries, axis);
  std::string text = fmt::format(
      "# Written by kiln tune. Each rule beat the inherited table on the shapes measured.\n"
      "inherit = {}\ntuned_on = {}\n",
      toml_string(parent), toml_string(results.device.device_name));
  for (const Entry& entry : entries) text += entry_text(entry);
  return text;
}

}  // namespace kiln::compiler
