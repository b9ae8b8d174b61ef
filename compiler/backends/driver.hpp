// The back end for any device: its own driver compiles, in kiln-device workers.
#pragma once

#include "device/device.hpp"
#include "pack/target.hpp"
#include "support/cache.hpp"

namespace kiln::compiler {

// Refuses a variant that needs more local memory or a larger work-group than `owner` has.
void check_fit(const format::VariantT& variant, const Limits& limits, std::string_view owner);

// Turns a target of checked sources into one of binaries for the device. A fresh process has loaded each binary.
Target build_with_driver(Target sources, const Device& device, const Cache& cache, unsigned jobs);

}  // namespace kiln::compiler
