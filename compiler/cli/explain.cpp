#include "cli/commands.hpp"
#include "core/search.hpp"
#include "device/device.hpp"
#include "format/matcher.hpp"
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
  Words places = search_path();
  add_once<std::string>(places, installed("share/kiln/packs"));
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

// A problem may state facts that no rule looks at, so only a likely misspelling of a missing one is pointed out.
void require_facts(const format::Family& family, const std::map<std::string, std::string>& stated) {
  const Words known = stored_names(*family.facts());
  Words missing, missing_names;
  for (const format::Fact* fact : *family.facts()) {
    if (stated.contains(fact->name()->str())) continue;
    missing_names.push_back(fact->name()->str());
    missing.push_back(fact->name()->str() + '=' + (is_axis(*fact) ? join(values_of(*fact), "|") : "NUMBER"));
  }
  if (missing.empty()) return;
  std::string hint;
  for (const auto& [name, value] : stated) {
    if (!contains(known, name) && closest(name, missing_names)) hint += "\n  " + unknown("fact", name, missing_names);
  }
  throw Error("the rules of {} also need: {}{}", family.name()->str(), join(missing, " "), hint);
}

std::vector<kiln_fact> to_facts(const format::Family& family, const std::map<std::string, std::string>& stated) {
  std::vector<kiln_fact> facts;
  for (const format::Fact* fact : *family.facts()) {
    const std::string name = fact->name()->str();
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
  std::map<std::string, std::string> stated;
  for (const std::string& word : std::span(words).subspan(1)) {
    const std::size_t equals = word.find('=');
    if (equals == word.npos) throw Error("\"{}\" is not a fact; write NAME=VALUE, as in m=4096", word);
    stated[word.substr(0, equals)] = word.substr(equals + 1);
  }
  require_facts(family, stated);

  const std::vector<kiln_fact> facts = to_facts(family, stated);
  const format::Matcher matcher(family, facts);
  fmt::print("{} on {} in {}\n", join(words, " "), describe(target), file.string());
  bool chosen = false;
  for (const format::Rule* rule : *family.rules()) {
    const std::string variant = target.variants()->Get(rule->variant())->name()->str();
    if (matcher.fits(*rule)) {
      fmt::print("  {:<12}{}\n", std::exchange(chosen, true) ? "also fits" : "chosen", variant);
    } else if (matcher.axes_fit(*rule) || arguments.has("all")) {
      fmt::print("  passed over {}: {}\n", variant, matcher.why_not(*rule));
    }
  }
  if (chosen) return;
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
