#include "tune/planning.hpp"

#include <ranges>
#include <set>
#include <span>

#include "support/error.hpp"

namespace kiln::compiler {
namespace {

constexpr std::size_t most_combinations = 65536;  // of a family's axes, or of a pattern's parameters

// Every way to give each dimension, an Axis or a Parameter, one of its values.
template <class Assignment, class Dimension>
std::vector<Assignment> every_assignment(const std::vector<Dimension>& dimensions, const std::string& owner) {
  std::vector<Assignment> all(1);
  for (const Dimension& dimension : dimensions) {
    if (all.size() * dimension.values.size() > most_combinations) {
      throw Error("{} has more than {} combinations to tune; list fewer values", owner, most_combinations);
    }
    for (const Assignment& start : std::exchange(all, {})) {
      for (const auto& value : dimension.values) all.emplace_back(start)[dimension.name] = value;
    }
  }
  return all;
}

bool serves(const Rule& rule, const Study& study) {
  return rule.family == study.family && std::ranges::all_of(rule.conditions, [&](const Condition& condition) {
           return !condition.is_axis() || contains(study.axes, Axes::value_type(condition.fact, condition.value));
         });
}

bool sizes_fit(const Rule& rule, const Numbers& facts) {
  return std::ranges::all_of(rule.conditions, [&](const Condition& condition) {
    const auto fact = facts.find(condition.fact);
    return condition.is_axis() ||
           (fact != facts.end() && condition.min <= fact->second && fact->second <= condition.max);
  });
}

bool has_values(const Pattern& pattern, const Axes& axes) {
  return std::ranges::all_of(pattern.axes, [&](const Axis& axis) { return contains(axis.values, axes.at(axis.name)); });
}

Numbers with_derived(Numbers sizes, const Tuning& tuning) {
  const Numbers given = sizes;
  for (const auto& [name, formula] : tuning.derived) sizes[name] = evaluate(formula, given);
  return sizes;
}

}  // namespace

Planner::Planner(const std::vector<Pattern>& patterns, const Destination& destination, const Expansion& expansion,
                 const BuildSettings& settings)
    : patterns_(patterns), destination_(destination), expansion_(expansion), settings_(settings) {}

std::vector<Study> Planner::studies(const Scope& scope) const {
  Words families;
  for (const Pattern& pattern : patterns_) {
    if (!pattern.tuning.shapes.empty()) add_once(families, pattern.family);
  }
  if (families.empty()) throw Error("no manifest has a [tune] table, which says how to measure its family");
  for (const std::string& family : scope.families) {
    if (!contains(families, family)) throw Error("{}", unknown("family with a [tune] table", family, families));
  }
  for (const std::string& name : scope.patterns) {
    if (!find_named(patterns_, name)) throw Error("{}", unknown("pattern", name, names_of(patterns_)));
  }

  std::vector<Study> studies;
  for (const std::string& family : scope.families.empty() ? families : scope.families) {
    std::vector<Shape> shapes = scope.traces.empty() ? tuning_of(family)->shapes : std::vector<Shape>();
    for (const std::string& file : scope.traces)
      std::ranges::copy(read_trace(file, family), std::back_inserter(shapes));
    for (const Axes& axes : every_assignment<Axes>(axes_of(family), family)) {
      if (axes.contains("dtype") && !allows(scope.dtypes, axes.at("dtype"))) continue;
      Study study = outline(family, axes);
      if (study.reference.name.empty()) continue;
      for (const Shape& shape : shapes) add_problem(study, shape);
      if (!study.problems.empty()) add_candidates(study, scope);
      const auto has_rival = [&](const Problem& problem) {
        return study.candidates.size() > (find_named(study.candidates, problem.present.name) ? 1U : 0U);
      };
      if (std::ranges::any_of(study.problems, has_rival)) studies.push_back(std::move(study));
    }
  }
  if (studies.empty()) throw Error("there is nothing to tune: no problem in question has more than one variant");
  return studies;
}

const Tuning* Planner::tuning_of(const std::string& family) const {
  for (const Pattern& pattern : patterns_) {
    if (pattern.family == family && !pattern.tuning.shapes.empty()) return &pattern.tuning;
  }
  return nullptr;
}

std::vector<Axis> Planner::axes_of(const std::string& family) const {
  std::vector<Axis> axes;
  for (const Pattern& pattern : patterns_) {
    if (pattern.family != family) continue;
    for (const Axis& axis : pattern.axes) {
      if (!find_named(axes, axis.name)) axes.push_back(axis);
      for (const std::string& value : axis.values) add_once(find_named(axes, axis.name)->values, value);
    }
  }
  return axes;
}

// The reference is the last rule that asks nothing of the sizes. A study without one has a reference with no name.
Study Planner::outline(const std::string& family, const Axes& axes) const {
  const Tuning& tuning = *tuning_of(family);
  Study study{.family = family, .axes = axes, .unit = tuning.unit, .launch = tuning.launch};
  for (const Pattern& pattern : patterns_) {
    if (pattern.family != family) continue;
    for (const std::string& fact : pattern.facts) add_once(study.facts, fact);
  }
  for (const auto& [fact, formula] : tuning.derived) {
    if (contains(study.facts, fact)) study.derived[fact] = formula;
  }
  const auto is_fallback = [&](const Rule& rule) { return serves(rule, study) && sizes_fit(rule, {}); };
  const auto fallback = std::find_if(expansion_.rules.rbegin(), expansion_.rules.rend(), is_fallback);
  if (fallback == expansion_.rules.rend()) return study;
  study.contract = fallback->contract;
  study.reference = candidate_of(axes, *fallback);
  return study;
}

std::vector<Shape> Planner::read_trace(const Path& file, const std::string& family) const {
  std::vector<Shape> shapes;
  Words passed_over;
  for (std::string line : split(read_text(file), '\n')) {
    std::ranges::replace(line, '\t', ' ');
    const Words words = split(line, ' ');
    if (words.size() < 2 || words.front() != family) continue;
    try {
      const Shape shape = read_problem(words);
      if (shape.sizes.empty()) passed_over.push_back(line);
      if (!shape.sizes.empty()) shapes.push_back(shape);
    } catch (const Error& failure) {
      throw Error("{}: {}: {}", file.string(), line, failure.what());
    }
  }
  if (!passed_over.empty()) {
    fmt::print(stderr, "warning: passed over {} in {} that cannot be measured, such as: {}\n",
               counted(passed_over.size(), "problem"), file.string(), passed_over.front());
  }
  return shapes;
}

// Gives no sizes if one is zero, if no manifest has the value of an axis, or if a derived fact is not what the sizes
// make it, as in a batched call.
Shape Planner::read_problem(const Words& words) const {
  const Tuning& tuning = *tuning_of(words.front());
  const std::vector<Axis> axes = axes_of(words.front());
  Shape shape;
  Numbers stated;
  for (const std::string& word : std::span(words).subspan(1)) {
    const Words sides = split(word, '=');
    if (sides.size() != 2) throw Error("\"{}\" is not NAME=VALUE", word);
    if (const Axis* axis = find_named(axes, sides[0])) {
      if (!contains(axis->values, sides[1])) return {};
      shape.axes[sides[0]] = sides[1];
    } else if (const auto size = parse_integer(sides[1])) {
      stated[sides[0]] = *size;
    } else {
      throw Error("{} is not an axis, and {} is not a whole number", sides[0], sides[1]);
    }
  }
  if (stated.empty()) return {};
  for (const auto& [name, example] : tuning.shapes.front().sizes) {
    if (!stated.contains(name)) throw Error("the size {} is missing", name);
    if (stated.at(name) < 1) return {};
    shape.sizes[name] = stated.at(name);
  }
  for (const auto& [name, value] : with_derived(shape.sizes, tuning)) {
    if (stated.contains(name) && stated.at(name) != value) return {};
  }
  return shape;
}

void Planner::add_problem(Study& study, const Shape& shape) const {
  const Tuning& tuning = *tuning_of(study.family);
  const auto names = [](const Shape& of) { return std::views::keys(of.sizes); };
  if (!std::ranges::equal(names(shape), names(tuning.shapes.front()))) {
    throw Error("the shapes of {} must all name the same sizes", study.family);
  }
  for (const auto& [axis, value] : shape.axes) {
    if (!study.axes.contains(axis)) throw Error("a shape of {} names {}, which is not an axis", study.family, axis);
    if (study.axes.at(axis) != value) return;
  }
  const std::string name = problem_name(study.family, study.axes, shape.sizes);
  if ((shape.gpu_only && destination_.table.match.device_type != "gpu") || find_named(study.problems, name)) return;
  const Numbers facts = with_derived(shape.sizes, tuning);
  const auto fits = [&](const Rule& rule) { return serves(rule, study) && sizes_fit(rule, facts); };
  study.problems.push_back({name, shape.kind, shape.sizes, static_cast<double>(evaluate(tuning.work, facts)),
                            candidate_of(study.axes, *std::ranges::find_if(expansion_.rules, fits))});
}

void Planner::add_candidates(Study& study, const Scope& scope) const {
  std::set<Choice> seeds;
  Words used;
  for (const Rule& rule : expansion_.rules) {
    if (!serves(rule, study)) continue;
    const Choice choice = candidate_of(study.axes, rule).choice;
    add_once(used, choice.pattern);
    if (allows(scope.patterns, choice.pattern)) seeds.insert(choice);
  }
  std::set<Choice> choices = seeds;
  for (const std::string& name : scope.patterns.empty() ? used : scope.patterns) {
    const Pattern& pattern = *find_named(patterns_, name);
    if (pattern.family != study.family || !has_values(pattern, study.axes)) continue;
    const std::vector<Numbers> settings = every_assignment<Numbers>(pattern.parameters, name);
    seeds.insert({name, settings.front()});
    for (const Numbers& parameters : settings) choices.insert({name, parameters});
  }
  for (const Choice& choice : choices) {
    study.candidates.emplace_back(candidate_of(study.axes, choice)).is_seed = seeds.contains(choice);
  }
}

Instance Planner::instance_of(const Axes& axes, const Choice& choice) const {
  const Pattern& pattern = *find_named(patterns_, choice.pattern);
  std::vector<Condition> conditions;
  conditions.reserve(pattern.axes.size());
  for (const Axis& axis : pattern.axes) conditions.push_back({axis.name, axes.at(axis.name)});
  std::vector<std::int64_t> values;
  values.reserve(pattern.parameters.size());
  for (const Parameter& parameter : pattern.parameters) values.push_back(choice.parameters.at(parameter.name));
  return make_instance(pattern, conditions, values);
}

Candidate Planner::candidate_of(const Axes& axes, const Choice& choice) const {
  const Instance instance = instance_of(axes, choice);
  std::string& source_hash = source_hashes_[choice.pattern];
  if (source_hash.empty()) {
    const auto& [local_memory, max_work_group, vector_bytes] = destination_.table.limits;
    const std::string target =
        fmt::format("{} {} {} {} {}", destination_.backend ? destination_.name : "driver",
                    destination_.table.match.device_type, local_memory, max_work_group, vector_bytes);
    const Launch& launch = tuning_of(instance.pattern->family)->launch;
    Words launched = launch.global;
    for (const auto& [name, formula] : launch.arguments) launched.push_back(fmt::format("{}={}", name, formula));
    source_hash = digest({read_source(instance.pattern->source, settings_.include_folders).text, settings_.definitions,
                          join(settings_.opencl_options), target, launch.kernel, join(launched)});
  }
  const std::string choices = problem_name(join(instance.axes), {}, choice.parameters);
  return {choice, instance.name, digest({source_hash, choice.pattern, choices})};
}

Candidate Planner::candidate_of(const Axes& axes, const Rule& rule) const {
  const Instance& instance = *find_named(expansion_.instances, rule.variant);
  Choice choice{instance.pattern->name};
  for (std::size_t i = 0; i < instance.parameters.size(); ++i) {
    choice.parameters[instance.pattern->parameters[i].name] = instance.parameters[i];
  }
  return candidate_of(axes, choice);
}

// Of a family that is tuned, only the variants that candidates are held against. Of those that it uses, all.
Expansion Planner::base(const std::vector<Study>& studies) const {
  std::set<std::string> needed;
  for (const Study& study : studies) {
    needed.insert(study.reference.name);
    for (const Problem& problem : study.problems) needed.insert(problem.present.name);
    const Words& uses = tuning_of(study.family)->uses;
    const auto is_other_dtype = [&](const Condition& condition) {
      return condition.fact == "dtype" && study.axes.contains("dtype") && study.axes.at("dtype") != condition.value;
    };
    for (const Rule& rule : expansion_.rules) {
      if (contains(uses, rule.family) && std::ranges::none_of(rule.conditions, is_other_dtype)) {
        needed.insert(rule.variant);
      }
    }
  }
  Expansion base = expansion_;
  std::erase_if(base.instances, [&](const Instance& instance) { return !needed.contains(instance.name); });
  std::erase_if(base.rules, [&](const Rule& rule) { return !needed.contains(rule.variant); });
  return base;
}

Target Planner::build(const Study& study, const Candidate& candidate) const {
  const Expansion alone{{instance_of(study.axes, candidate.choice)}};
  return TargetBuild(destination_, alone, settings_).run();
}

}  // namespace kiln::compiler
