// Any bytes from a driver are sealed, left alone or refused with an Error, and sealing twice changes nothing.
// The seed is a binary of PoCL 3.1 for the kernels below, with each file in it cut to a few bytes.
#include "backends/pocl.hpp"

#include "support/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace kiln;
  format::VariantT variant;
  for (const char* name : {"fixed", "loose"})
    variant.kernels.emplace_back(std::make_unique<format::KernelT>())->name = name;
  variant.kernels.front()->work_group = {8, 4, 1};

  std::optional<std::string> sealed;
  try {
    sealed = compiler::pocl::seal({data, size}, variant);
  } catch (const compiler::Error&) {
    return 0;
  }
  if (sealed && compiler::pocl::seal(*sealed, variant) != sealed) std::abort();
  return 0;
}
