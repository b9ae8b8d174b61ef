#include "cli/commands.hpp"
#include "device/device.hpp"
#include "format/matcher.hpp"
#include "format/search.hpp"
#include "pack/read.hpp"
#include "support/error.hpp"

namespace kiln::compiler {
namespace {

template <class Tables>
Words stored_names(const Tables& tables) {
  Words names;
  for (const auto* table : tables) names.push_back(table->name()->str());
  return names;
}

template <class Tables>
const auto& named(const Tables& tables, std::string_view what, const std::string& name) {
  const Words names = stored_names(tables);
  if (!contains(names, name)) throw Error("{}", unknown(what, name, names));
  return *tables.Get(std::ranges::find(names, name) - names.begin());
}

// The first pack that has the family, in the order of the runtime's search.
Path find_pack(const std::string& family) {
  const Words places = search_path();
  Words families;
  for (const std::string& place : places) {
    for (const std::string& file : packs_at(place)) {
      const format::Pack pack = open_pack(file);
      for (const format::Target* target : *pack.index().targets()) {
        for (const std::string& name : stored_names(*target->families())) add_once(families, name);
      }
      if (contains(families, family)) return file;
    }
  }
  if (families.empty()) throw Error("there is no pack in {}; name one before the family", join(places));
  throw Error("{}", unknown("family", family, families));
}

// Without a name: the pack's only target, or the one that this machine's first device would get.
const format::Target& choose_target(const format::Index& index, const std::string& name) {
  const auto& targets = *index.targets();
  if (!name.empty()) return named(targets, "target", name);
  if (targets.size() == 1) return *targets.Get(0);
  for (const Device& device : list_devices()) {
    const format::Target* best = nullptr;
    for (const format::Target* target : targets) {
      if (fit(*target, device.identity) > (best ? fit(*best, device.identity) : 0)) best = target;
    }
    if (best) return *best;
  }
  throw Error("no target fits this machine; name one with --target: {}", join(stored_names(targets)));
}

Words values_of(const format::Fact& fact) {
  Words values;
  if (!is_axis(fact)) return values;
  for (const flatbuffers::String* value : *fact.values()) values.push_back(value->str());
  return values;
}

using Stated = std::map<std::string, std::string>;

// A problem may state facts that no rule looks at, so only a likely misspelling of a missing one is refused.
void refuse_misspellings(const format::Family& family, const Stated& stated) {
  const Words known = stored_names(*family.facts());
  Words missing = known;
  std::erase_if(missing, [&](const std::string& name) { return stated.contains(name); });
  for (const auto& [name, value] : stated) {
    const bool is_word = name.size() > 1;  // any letter is close to any other
    if (is_word && !contains(known, name) && closest(name, missing)) throw Error("{}", unknown("fact", name, missing));
  }
}

// Gives each axis that is not stated its first value, and returns these as NAME=VALUE.
Words assume_axes(const format::Family& family, Stated& stated) {
  Words assumed;
  for (const format::Fact* fact : *family.facts()) {
    if (!is_axis(*fact)) continue;
    const auto [entry, added] = stated.emplace(fact->name()->str(), fact->values()->Get(0)->str());
    if (added) assumed.push_back(entry->first + '=' + entry->second);
  }
  return assumed;
}

// Adds facts that meet the rule's conditions on sizes that are not stated, and returns those conditions.
Words suppose_sizes(const format::Family& family, const format::Rule& rule, const Stated& stated,
                    std::vector<kiln_fact>& facts) {
  Words supposed;
  for (const format::Condition* condition : *rule.conditions()) {
    const char* name = family.facts()->Get(condition->fact())->name()->c_str();
    if (stated.contains(name)) continue;
    facts.push_back({name, nullptr, condition->min()});
    supposed.push_back(describe(family, *condition));
  }
  return supposed;
}

std::vector<kiln_fact> to_facts(const format::Family& family, const Stated& stated) {
  std::vector<kiln_fact> facts;
  for (const format::Fact* fact : *family.facts()) {
    const std::string name = fact->name()->str();
    if (!stated.contains(name)) continue;
    const std::string& value = stated.at(name);
    if (is_axis(*fact)) {
      facts.push_back({fact->name()->c_str(), value.c_str(), 0});
    } else if (const auto number = parse_integer(value)) {
      facts.push_back({fact->name()->c_str(), nullptr, *number});
    } else {
      throw Error("{} is a size, and \"{}\" is not a whole number", name, value);
    }
  }
  return facts;
}

void explain(const Arguments& arguments) {
  Words words = arguments.operands;
  Path file = arguments.one("pack");
  if (words.size() > 1 && words[1].find('=') == std::string::npos) {
    file = words.front();
    words.erase(words.begin());
  }
  if (file.empty()) file = find_pack(words.front());
  const format::Pack pack = open_pack(file);
  const format::Target& target = choose_target(pack.index(), arguments.one("target"));
  const format::Family& family = named(*target.families(), "family", words.front());
  Stated stated;
  for (const std::string& word : std::span(words).subspan(1)) {
    const std::size_t equals = word.find('=');
    if (equals == word.npos) throw Error("\"{}\" is not a fact; write NAME=VALUE, as in m=4096", word);
    stated[word.substr(0, equals)] = word.substr(equals + 1);
  }
  refuse_misspellings(family, stated);
  const Words assumed = assume_axes(family, stated);
  const std::vector<kiln_fact> given = to_facts(family, stated);

  fmt::print("{} on {} in {}\n", join(words, " "), describe(target), file.string());
  if (!assumed.empty()) fmt::print("  assuming    {}\n", join(assumed, " "));
  bool chosen = false, possible = false;
  for (const format::Rule* rule : *family.rules()) {
    const std::string variant = target.variants()->Get(rule->variant())->name()->str();
    std::vector<kiln_fact> facts = given;
    const Words supposed = suppose_sizes(family, *rule, stated, facts);
    const format::Matcher matcher(family, facts);
    if (matcher.fits(*rule)) {
      const char* verdict = chosen ? "also fits" : possible ? "or else" : "chosen";
      fmt::print("  {:<12}{}{}{}\n", verdict, variant, supposed.empty() ? "" : " if ", join(supposed));
      possible = true;
      chosen = chosen || supposed.empty();
    } else if (matcher.axes_fit(*rule) || arguments.has("all")) {
      fmt::print("  passed over {}: {}\n", variant, matcher.why_not(*rule));
    }
  }
  if (possible) return;
  Words axes;
  for (const format::Fact* fact : *family.facts()) {
    if (is_axis(*fact)) axes.push_back(fact->name()->str() + '=' + join(values_of(*fact), "|"));
  }
  throw Error("no rule fits; the pack has {}", join(axes, " "));
}

}  // namespace

Command explain_command() {
  return {"explain",
          "[PACK] FAMILY [FACT=VALUE...]",
          "Show which variant a problem gets, and why others are passed over",
          1,
          any_number,
          {{"pack", "FILE", "the pack, if it is not given first (default: as the runtime searches)"},
           {"target,t", "NAME", "one of the pack's targets (default: the one for this machine)"},
           {"all", "", "list the rules for other axes too"}},
          explain};
}

}  // namespace kiln::compiler
