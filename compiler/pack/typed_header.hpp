#pragma once

#include "pack/target.hpp"

namespace kiln::compiler {

constexpr std::string_view header_banner = "// Written by `kiln pack`; edits will be lost.";

// A C++ header with a class for each family and a method for each kernel, in a namespace made from `name`.
// Unless `embedded` is empty, the header holds these bytes of a pack too.
std::string typed_header(const std::string& name, const std::vector<Target>& targets, std::string_view embedded);

}  // namespace kiln::compiler
