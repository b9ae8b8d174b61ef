// Makes the call that a case describes, in the order that it asks for, and checks all that comes of it.
#pragma once

#include "support/blas/library.hpp"

namespace kiln::test {

// Throws Mismatch if the library breaks the contract, and std::runtime_error if the driver fails.
// `effort` is as for Judge.
void execute(const Case& c, Library& library, const Device& device, Index effort);

}  // namespace kiln::test
