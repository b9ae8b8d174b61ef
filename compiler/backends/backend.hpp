// The back ends that need no device.
#pragma once

#include <memory>

#include "device/device.hpp"

namespace kiln::compiler {

struct Compiled {
  std::string binary;
  std::string assembly;
  std::string report;  // registers, spills and local memory
};

struct Backend {
  virtual ~Backend() = default;

  // Names every tool and library that shapes a binary. It is an error if one is missing.
  virtual std::string toolchain() const = 0;
  // `all_flags` are `flags` and those for the user's options. A process may call it once: see cross.hpp.
  virtual Compiled compile(const std::string& source, const Words& all_flags,
                           const format::VariantT& variant) const = 0;

  format::Encoding encoding;
  std::string architecture;
  Limits limits;  // what every chip of the kind has; a table may know of more
  Words flags;    // for Clang
  std::string binary_extension, assembly_extension;
};

// Each gives null for a target that is not its own.
std::unique_ptr<Backend> nvidia_backend(const std::string& target);
std::unique_ptr<Backend> amd_backend(const std::string& target);

}  // namespace kiln::compiler
