// CLBlast as a peer.
#pragma once

#include "support/blas/library.hpp"

namespace kiln::test {

// Null if it is not installed. `tunings` are JSON files that its tuners wrote, whose best parameters it then uses.
std::unique_ptr<Library> open_clblast(const Device& device, const std::vector<std::string>& tunings);

}  // namespace kiln::test
