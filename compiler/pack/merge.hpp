#pragma once

#include "pack/target.hpp"

namespace kiln::compiler {

// Adds the variants and rules of `target` to `joined`, which must be for the same devices.
void join_target(Target& joined, Target target);

// Joins `target` to the one that is for the same devices, or else appends it.
void merge_target(std::vector<Target>& targets, Target target);

}  // namespace kiln::compiler
