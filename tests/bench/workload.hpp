// Cases as the benchmark takes them.
#pragma once

#include "results.hpp"
#include "support/blas/library.hpp"

namespace kiln::test {

// Turns the names of suites into their cases, and sgemm:[NN|NT]:[64|128] into its four.
std::vector<std::string> expand(const std::vector<std::string>& words);

// Parses a case, with defaults that let an in-place routine repeat without overflow or underflow.
// Throws std::invalid_argument with the cause.
Case repeatable_case(const std::string& label);
// A row with the case's work, and no timings.
Row empty_row(const std::string& label);

// Checks a sample of the outputs of a call that gave `status`, and says what is wrong, if anything.
std::string find_fault(const Trial& trial, Library& library, const Buffers& buffers, int status);

}  // namespace kiln::test
