#include "pack/read.hpp"

#include <map>

#include "format/matcher.hpp"
#include "support/error.hpp"

namespace kiln::compiler {
namespace {

Error unreadable(const Path& path, const format::BadPack& failure) {
  return Error("cannot use {}: {}", path.string(), failure.what());
}

constexpr const char* wrong_size = "it has been cut short or added to";

// Names every variant that is lost.
void check_every_byte(const format::Pack& pack) {
  std::map<std::uint32_t, std::string> faults;
  for (std::uint32_t blob = 0; blob < pack.index().blobs()->size(); ++blob) {
    try {
      pack.binary(blob);
    } catch (const format::BadPack& failure) {
      faults[blob] = failure.what();
    }
  }
  if (faults.empty() && pack.has_stated_size()) return;
  std::string message = pack.has_stated_size() ? "it is damaged" : wrong_size;
  for (const format::Target* target : *pack.index().targets()) {
    for (const format::Variant* variant : *target->variants()) {
      if (!faults.contains(variant->blob())) continue;
      message +=
          fmt::format("\n  {} for {}: {}", variant->name()->str(), target->name()->str(), faults[variant->blob()]);
    }
  }
  throw format::BadPack(message);
}

Condition decode_condition(const format::Family& family, const format::Condition& condition) {
  const format::Fact& fact = *family.facts()->Get(condition.fact());
  if (!format::is_axis(fact)) return {fact.name()->str(), "", condition.min(), condition.max()};
  if (condition.min() != condition.max()) throw format::BadPack("a rule takes a range of an axis");
  return {fact.name()->str(), fact.values()->Get(condition.min())->str()};
}

Target decode_target(const format::Pack& pack, const format::Target& stored) {
  Target target{.name = stored.name()->str(),
                .encoding = stored.encoding(),
                .machine_code = stored.machine_code(),
                .tuned_on = flatbuffers::GetString(stored.tuned_on())};
  stored.compatibility()->UnPackTo(&target.compatibility);
  if (stored.recipe()) stored.recipe()->UnPackTo(&target.recipe);
  for (const format::Variant* stored_variant : *stored.variants()) {
    Variant& variant = target.variants.emplace_back();
    stored_variant->UnPackTo(&variant);
    const std::vector<std::byte> frame = pack.stored(variant.blob);
    variant.frame.assign(reinterpret_cast<const char*>(frame.data()), frame.size());
  }
  for (const format::Family* family : *stored.families()) {
    for (const format::Rule* stored_rule : *family->rules()) {
      Rule rule{family->name()->str(), family->contract(), {}, target.variants[stored_rule->variant()].name};
      for (const format::Condition* condition : *stored_rule->conditions()) {
        rule.conditions.push_back(decode_condition(*family, *condition));
      }
      target.rules.push_back(std::move(rule));
    }
  }
  return target;
}

}  // namespace

format::Pack open_pack(const Path& path) try {
  format::Pack pack(path.string());
  if (!pack.has_stated_size()) throw format::BadPack(wrong_size);
  return pack;
} catch (const format::BadPack& failure) {
  throw unreadable(path, failure);
}

std::vector<Target> read_pack(const Path& path) try {
  const format::Pack pack(path.string());
  check_every_byte(pack);
  std::vector<Target> targets;
  for (const format::Target* target : *pack.index().targets()) targets.push_back(decode_target(pack, *target));
  return targets;
} catch (const format::BadPack& failure) {
  throw unreadable(path, failure);
}

}  // namespace kiln::compiler
