#include "pack/merge.hpp"

#include "cli/commands.hpp"
#include "pack/read.hpp"
#include "pack/write.hpp"

namespace kiln::compiler {
namespace {

void merge(const Arguments& arguments) {
  const Path output = arguments.output(arguments.operands.front());
  std::vector<Target> targets;
  for (const std::string& file : arguments.operands) {
    for (Target& target : read_pack(file)) merge_target(targets, std::move(target));
  }
  publish_pack(targets, output, arguments.has("install"));
}

}  // namespace

Command merge_command() {
  return {"merge", "PACK...", "Join packs into one", 1, any_number, {output_option, install_option}, merge};
}

}  // namespace kiln::compiler
