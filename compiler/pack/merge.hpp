#pragma once

#include "pack/target.hpp"

namespace kiln::compiler {

// Joins `target` to the one that is for the same devices, or else appends it.
void merge_target(std::vector<Target>& targets, Target target);

}  // namespace kiln::compiler
