// Packing in parts. A shard is a run of a target's rules with their variants, so merging the shards in order gives
// the rules and the variants in the order of the whole.
#pragma once

#include "manifest/expand.hpp"
#include "support/shard.hpp"

namespace kiln::compiler {

void keep_shard(Expansion& expansion, Shard shard);

// Adds the shard to each target's name: "sm_90a shard 2/8".
void mark_shard(std::vector<Target>& targets, Shard shard);

// The pack that a whole set of shards, in any order, was cut from. Nothing if the packs are not shards.
std::optional<std::vector<Target>> join_shards(std::vector<std::vector<Target>>& packs);

}  // namespace kiln::compiler
