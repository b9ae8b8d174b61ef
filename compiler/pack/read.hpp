#pragma once

#include "format/pack.hpp"
#include "pack/target.hpp"
#include "support/files.hpp"

namespace kiln::compiler {

// Checks the header, the index and the file's size. An error names the file.
format::Pack open_pack(const Path& path);

// Reads everything, and so checks every byte. An error names the variants that are hurt.
std::vector<Target> read_pack(const Path& path);

}  // namespace kiln::compiler
