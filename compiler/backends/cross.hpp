// Each variant is cross-compiled by a process of its own. LLVM keeps facts about NVPTX kernels in a global table keyed
// by address, so in a shared process one kernel can be optimised for another's work-group size. It also ends the
// process on errors that it cannot report.
#pragma once

#include "backends/backend.hpp"

namespace kiln::compiler {

// Null if no back end serves the target.
std::unique_ptr<Backend> find_backend(const std::string& target);

// Runs `kiln cross-compile TARGET FOLDER`. Failures throw SourceError.
Compiled compile_in_worker(const std::string& target, const std::string& source, const Words& flags,
                           const format::VariantT& variant);
// What that command does.
void serve_as_worker(const std::string& target, const Path& folder);

}  // namespace kiln::compiler
