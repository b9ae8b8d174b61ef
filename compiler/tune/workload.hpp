// One problem as buffers and a call, ready for any variant of its family. This is part of kiln-device alone.
#pragma once

#include <kiln/blas.h>

#include <functional>
#include <span>

#include "tune/study.hpp"

namespace kiln::compiler {

// A scalar type of OpenCL C, or bf16.
struct Element {
  std::string name;
  std::size_t bytes;
  double tolerance;  // of a result, relative to the largest in its buffer; zero for an integer
  double (*load)(const void*);
  void (*store)(void*, double);
};

const Element& element_named(const std::string& name);

// A buffer that starts with random numbers.
struct Array {
  const Element* element;
  std::int64_t count;
  double scale = 1;                // of the numbers
  std::int64_t diagonal_step = 0;  // if set, each element at a multiple of it is one
};

struct Workload {
  std::vector<Array> arrays;
  // Enqueues the problem once. The library already prefers the candidate's variant.
  std::function<void(const kiln_call&, const Candidate&, std::span<const cl_mem>)> run;
};

// A call of the BLAS routine whose planner launches the family.
Workload blas_workload(const Study& study, const Numbers& sizes);

// The launch that a user's manifest describes. The target must outlive the workload.
Workload launch_workload(const Study& study, const Numbers& sizes, const Target& target);

// Null if there is none.
const kiln_variant* variant_named(const kiln_library* library, const std::string& name);

}  // namespace kiln::compiler
