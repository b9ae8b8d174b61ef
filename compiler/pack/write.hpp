#pragma once

#include "pack/target.hpp"
#include "support/files.hpp"

namespace kiln::compiler {

// The bytes of a pack file. They depend on nothing but the targets.
std::string encode_pack(const std::vector<Target>& targets);

// Appends a target, numbering its name (local, local-2) if that is taken.
void add_target(std::vector<Target>& targets, Target target);

// Writes the encoded targets as a pack that the user asked for, and says what it holds. With `keep_current`, a file
// that already has these bytes is left untouched.
void publish_pack(const std::vector<Target>& targets, std::string_view bytes, const Path& path, bool keep_current);

}  // namespace kiln::compiler
