// Cases that are written out, not drawn.
#pragma once

#include "support/blas/case.hpp"

namespace kiln::test {

// Inputs that broke other libraries, with their right results.
std::vector<Case> reported_cases();
// Solves whose orders lie just under the sizes of blocks, and half ones whose unknowns lie in the dtype's range while
// their right-hand sides, scaled or updated, do not.
std::vector<Case> long_solves();
// Float products to be held against a float FMA loop, in every order of the operands. None for other routines.
std::vector<Case> accuracy_cases(const Routine& routine, kiln_dtype dtype, Index largest);
// Sizes that keep a large GPU busy.
std::vector<Case> large_cases();
// Operands of more than 2^31 elements. Each case takes up to 18 GiB of device memory.
std::vector<Case> huge_cases();

}  // namespace kiln::test
