#include "pack/merge.hpp"

#include "cli/commands.hpp"
#include "pack/read.hpp"
#include "pack/shard.hpp"
#include "pack/write.hpp"

namespace kiln::compiler {
namespace {

std::vector<Target> merged(std::vector<std::vector<Target>> packs) {
  if (auto whole = join_shards(packs)) return *std::move(whole);
  std::vector<Target> targets;
  for (std::vector<Target>& pack : packs) {
    for (Target& target : pack) merge_target(targets, std::move(target));
  }
  return targets;
}

void merge(const Arguments& arguments) {
  const Path output = arguments.output(arguments.operands.front());
  std::vector<std::vector<Target>> packs;
  for (const std::string& file : arguments.operands) packs.push_back(read_pack(file));
  const std::vector<Target> targets = merged(std::move(packs));
  publish_pack(targets, encode_pack(targets), output, arguments.has("install"));
}

}  // namespace

Command merge_command() {
  return {"merge", "PACK...", "Join packs into one", 1, any_number, {output_option, install_option}, merge};
}

}  // namespace kiln::compiler
