// cuBLAS as a peer. It is loaded at run time, so the build needs nothing of CUDA.
#pragma once

#include "support/blas/library.hpp"

namespace kiln::test {

// On CUDA's first device. Null if cuBLAS 13 is not installed.
std::unique_ptr<Library> open_cublas();

}  // namespace kiln::test
