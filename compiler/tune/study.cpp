#include "tune/study.hpp"

#include <nlohmann/json.hpp>

#include "pack/frame.hpp"
#include "support/error.hpp"

namespace kiln::compiler {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Launch, kernel, global, arguments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Choice, pattern, parameters)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Candidate, choice, name, hash, is_seed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Problem, name, kind, sizes, work, present)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Study, family, contract, axes, facts, derived, unit, launch, reference, problems,
                                   candidates)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, problem, candidate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Session, study, stage, trials)

namespace {

// The number goes up whenever a Study changes.
constexpr auto studies_name = "studies-2";

std::int64_t value_of(const std::string& term, const Formula& formula, const Numbers& values) {
  if (const auto number = parse_integer(term)) return *number;
  if (values.contains(term)) return values.at(term);
  Words names;
  for (const auto& [name, value] : values) names.push_back(name);
  throw Error("in the formula \"{}\": {}", formula, unknown("name", term, names));
}

}  // namespace

std::int64_t evaluate(const Formula& formula, const Numbers& values) {
  std::int64_t result = 1;
  for (std::size_t start = 0; start <= formula.size();) {
    const std::size_t end = std::min(formula.find_first_of("*/", start), formula.size());
    const std::int64_t value = value_of(trimmed(formula.substr(start, end - start)), formula, values);
    if (start > 0 && formula[start - 1] == '/') {
      if (value < 1) throw Error("the formula \"{}\" divides by {}", formula, value);
      result = result / value + (result % value > 0 ? 1 : 0);
    } else if (__builtin_mul_overflow(result, value, &result)) {
      throw Error("the formula \"{}\" overflows", formula);
    }
    start = end + 1;
  }
  return result;
}

std::string problem_name(const std::string& family, const Axes& axes, const Numbers& sizes) {
  std::string name = family;
  for (const auto& [axis, value] : axes) name += fmt::format(" {}={}", axis, value);
  for (const auto& [size, value] : sizes) name += fmt::format(" {}={}", size, value);
  return name;
}

void keep_shard(std::vector<Study>& studies, Shard shard) {
  std::size_t position = 0;
  for (Study& study : studies) {
    for (Candidate& candidate : std::exchange(study.candidates, {})) {
      if (position++ % shard.count + 1 == shard.number) study.candidates.push_back(std::move(candidate));
    }
  }
}

void offer(Target& target, const Study& study, const Variant& variant) {
  if (!find_named(target.variants, variant.name)) target.variants.push_back(variant);
  Rule rule{study.family, study.contract, {}, variant.name};
  for (const auto& [axis, value] : study.axes) rule.conditions.push_back({axis, value});
  add_once(target.rules, rule);
}

Target pack_studies(const std::vector<Study>& studies) {
  Target target{.name = studies_name};
  target.recipe.device_type = "none";
  Variant& holder = target.variants.emplace_back();
  holder.name = "studies.json";
  holder.frame = compress(nlohmann::json(studies).dump(), Effort::quickest);
  return target;
}

std::vector<Study> unpack_studies(const std::vector<Target>& targets, const Path& file) {
  if (targets.size() != 2 || targets.back().name != studies_name) {
    throw Error("{} holds no candidates of this version of Kiln; make it with `kiln tune --candidates`", file.string());
  }
  return nlohmann::json::parse(decompress(targets.back().variants.at(0).frame));
}

void write_session(const Path& file, const Session& session) { write_file(file, nlohmann::json(session).dump()); }

Session read_session(const Path& file) { return nlohmann::json::parse(read_file(file)); }

}  // namespace kiln::compiler
