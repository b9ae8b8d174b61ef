// A Number within a struct that a planner fills in, with one layout for every dtype. Kernels that are often launched
// for little work take their values in one struct, since a driver charges for each argument.
#ifndef KILN_ANY_NUMBER_H
#define KILN_ANY_NUMBER_H

#ifdef __OPENCL_C_VERSION__
#include "number.h"
typedef struct {
  Number value;
} __attribute__((aligned(16))) AnyNumber;
#else
#include <array>
#include <cstddef>

#include "layout.h"
struct alignas(16) AnyNumber {
  std::array<std::byte, 16> value;
};
#endif

#endif
