#pragma once

#include <map>

#include "support/files.hpp"

namespace kiln::compiler {

// An OpenCL C file with its includes in place. Nothing else is preprocessed, so conditions on a driver's own macros
// are left for that driver. The text names files by short names, and so does not depend on where they lie.
struct Source {
  std::string text;
  std::map<std::string, Path> files;  // by short name

  // Puts paths in place of the short names in a compiler's messages.
  std::string locate(const std::string& messages) const;
};

// An include is looked for beside the file that names it, then in `folders`. One that cannot be put in place becomes
// an #error, which matters only if a compiler reaches it.
Source read_source(const Path& file, const std::vector<Path>& folders);

// For C and C++, with its quotes.
std::string string_literal(std::string_view bytes);

}  // namespace kiln::compiler
