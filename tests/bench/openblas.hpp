// OpenBLAS as a peer.
#pragma once

#include "support/blas/library.hpp"

namespace kiln::test {

// Null if it is not installed.
std::unique_ptr<Library> open_openblas(const Device& device);

}  // namespace kiln::test
