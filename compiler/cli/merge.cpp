#include "pack/merge.hpp"

#include "cli/commands.hpp"
#include "pack/read.hpp"
#include "pack/shard.hpp"
#include "pack/write.hpp"

namespace kiln::compiler {
namespace {

void merge(const Arguments& arguments) {
  const Path output = arguments.output(arguments.operands.front());
  std::vector<std::vector<Target>> packs;
  for (const std::string& file : arguments.operands) packs.push_back(read_pack(file));
  if (const auto whole = join_shards(packs)) return publish_pack(*whole, output, arguments.has("install"));
  std::vector<Target> targets;
  for (std::vector<Target>& pack : packs) {
    for (Target& target : pack) merge_target(targets, std::move(target));
  }
  publish_pack(targets, output, arguments.has("install"));
}

}  // namespace

Command merge_command() {
  return {"merge", "PACK...", "Join packs into one", 1, any_number, {output_option, install_option}, merge};
}

}  // namespace kiln::compiler
