#include "pack/shard.hpp"

#include <set>

#include "pack/merge.hpp"
#include "support/error.hpp"

namespace kiln::compiler {
namespace {

constexpr std::string_view mark = " shard ";

Shard take_mark(std::vector<Target>& pack) {
  Shard shard;
  for (Target& target : pack) {
    const std::size_t start = target.name.rfind(mark);
    if (start == std::string::npos) continue;
    shard = parse_shard(target.name.substr(start + mark.size())).value_or(shard);
    target.name.erase(start);
  }
  return shard;
}

}  // namespace

void keep_shard(Expansion& expansion, Shard shard) {
  // Shards are cut where each brings in an equal share of new variants.
  const std::size_t total = expansion.instances.size();
  std::set<std::string> seen, kept;
  std::vector<Rule> rules;
  for (const Rule& rule : expansion.rules) {
    seen.insert(rule.variant);
    if ((seen.size() - 1) * shard.count / total + 1 != shard.number) continue;
    rules.push_back(rule);
    kept.insert(rule.variant);
  }
  expansion.rules = std::move(rules);
  std::erase_if(expansion.instances, [&](const Instance& instance) { return !kept.contains(instance.name); });
}

void mark_shard(std::vector<Target>& targets, Shard shard) {
  if (shard.count == 1) return;
  for (Target& target : targets) target.name += fmt::format("{}{}/{}", mark, shard.number, shard.count);
}

std::optional<std::vector<Target>> join_shards(std::vector<std::vector<Target>>& packs) {
  std::vector<Shard> shards;
  std::ranges::transform(packs, std::back_inserter(shards), take_mark);
  const std::size_t count = std::ranges::max(shards, {}, &Shard::count).count;
  if (count == 1) return std::nullopt;
  std::vector<Target> whole;
  for (std::size_t number = 1; number <= count; ++number) {
    const auto is_next = [&](Shard shard) { return shard.number == number && shard.count == count; };
    const auto next = std::ranges::find_if(shards, is_next);
    if (next == shards.end()) throw Error("shard {}/{} is missing; merge all of them at once", number, count);
    std::vector<Target>& pack = packs[next - shards.begin()];
    if (number == 1) {
      whole = std::move(pack);
    } else if (names_of(pack) == names_of(whole)) {
      for (std::size_t i = 0; i < whole.size(); ++i) join_target(whole[i], std::move(pack[i]));
    } else {
      throw Error("shard {}/{} is for other targets than the first", number, count);
    }
  }
  if (packs.size() != count) throw Error("merge the {} shards by themselves, each once", count);
  return whole;
}

}  // namespace kiln::compiler
