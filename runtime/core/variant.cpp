// What the index says of a variant, and handing its binary to the driver.
#include <cstring>

#include "library.hpp"

using namespace kiln;

namespace {

OwnedKernel create_kernel(cl_program program, const format::Kernel& entry) {
  cl_int error = CL_SUCCESS;
  OwnedKernel kernel(clCreateKernel(program, entry.name()->c_str(), &error));
  check_opencl(error, "clCreateKernel");
  return kernel;
}

}  // namespace

kiln_variant::kiln_variant(const kiln_library& owner, const OpenPack& pack, const format::Variant& variant)
    : library(owner),
      source(pack),
      entry(variant),
      named_by_environment(!owner.preferred_text.empty() && std::strstr(name(), owner.preferred_text.c_str())),
      kernels(variant.kernels()->size()) {
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    kernels[i].variant = this;
    kernels[i].entry = variant.kernels()->Get(i);
  }
}

void kiln_variant::trace() const {
  if (!library.trace_path.empty() && !traced.exchange(true)) library.trace(name());
}

void kiln_variant::build() const {
  const auto binary = source.pack.binary(entry.blob());
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  cl_int error = CL_SUCCESS;
  OwnedProgram built(
      clCreateProgramWithBinary(library.context.get(), 1, &library.device, &size, &bytes, nullptr, &error));
  check_opencl(error, "clCreateProgramWithBinary");
  check_opencl(clBuildProgram(built.get(), 1, &library.device, "", nullptr, nullptr), "clBuildProgram");

  for (const kiln_kernel& kernel : kernels) {
    kernel.handle = create_kernel(built.get(), *kernel.entry);
    kernel.parameters.clear();
    for (const format::Argument* argument : *kernel.entry->arguments()) {
      kernel.parameters.push_back({argument->kind(), argument->size(), {}});
    }
  }
  program = std::move(built);
}

void kiln_variant::load_once() const {
  require_argument(library.context != nullptr, "a library that was opened with no device cannot load");
  const std::lock_guard lock(library.loading);
  if (state == State::loaded) return;
  if (state == State::failed) throw Error(*failure);
  trace();
  const std::string subject = text("cannot load ", name(), " from ", source.name, ": ");
  try {
    build();
    state = State::loaded;
    return;
  } catch (const format::BadPack& error) {
    failure.emplace(KILN_BAD_PACK, subject + error.what() + "\n  build or install the pack again");
  } catch (const Error& error) {
    if (is_shortage(error.opencl_error())) throw;
    failure.emplace(error.status(), subject + error.what(), 0, error.opencl_error());
  }
  state = State::failed;
  library.log(failure->what());
  throw Error(*failure);
}

const kiln_variant* kiln_variant_at(const kiln_library* library, size_t index) {
  return index < library->variants.size() ? &library->variants[index] : nullptr;
}

const char* kiln_variant_name(const kiln_variant* variant) { return variant->name(); }

int64_t kiln_variant_constant(const kiln_variant* variant, const char* name, int64_t absent) {
  for (const format::Constant* constant : *variant->entry.constants()) {
    if (format::same_name(constant->name()->c_str(), name)) return constant->value();
  }
  return absent;
}

const kiln_kernel* kiln_variant_kernel(const kiln_variant* variant, const char* name) {
  for (const kiln_kernel& kernel : variant->kernels) {
    if (format::same_name(kernel.entry->name()->c_str(), name)) return &kernel;
  }
  return nullptr;
}

void kiln_kernel_work_group(const kiln_kernel* kernel, size_t size[3]) {
  const auto* required = kernel->entry->work_group();
  for (int i = 0; i < 3; ++i) size[i] = required ? required->Get(i) : 0;
}

kiln_status kiln_load(const kiln_variant* variant) {
  return guarded([&] {
    require_argument(variant, "the variant is null");
    variant->load();
  });
}

int kiln_is_loaded(const kiln_variant* variant) { return variant->state == kiln_variant::State::loaded; }

kiln_status kiln_create_kernel(const kiln_kernel* kernel, cl_kernel* created) {
  return guarded([&] {
    require_argument(kernel && created, "the kernel, or the place for the new one, is null");
    kernel->variant->load();
    *created = create_kernel(kernel->variant->program.get(), *kernel->entry).release();
  });
}
