// Checking a launch against the kernel's signature, and enqueueing it.
#include <cstring>

#include "library.hpp"

namespace kiln {
namespace {

using format::ArgumentKind;

[[noreturn]] void refuse(const kiln_kernel& kernel, const std::string& reason) {
  throw Error(KILN_INVALID_ARGUMENT, "cannot launch " + kernel.entry->name()->str() + ": " + reason);
}

bool suits(const Parameter& parameter, const kiln_argument& argument) {
  switch (parameter.kind) {
    case ArgumentKind::Value: return argument.size == parameter.size && argument.value;
    case ArgumentKind::Local: return argument.size > 0 && !argument.value;
    case ArgumentKind::Global:
    case ArgumentKind::Constant: return argument.size == sizeof(cl_mem);
    default: return argument.size == sizeof(cl_mem) && argument.value;
  }
}

void check_arguments(const kiln_kernel& kernel, std::span<const kiln_argument> arguments) {
  if (arguments.size() != kernel.parameters.size()) {
    refuse(kernel, text("it takes ", kernel.parameters.size(), " arguments, not ", arguments.size()));
  }
  // PoCL does not refuse too much local memory: it crashes.
  const cl_ulong limit = kernel.variant->library.local_memory;
  cl_ulong local_left = limit - std::min(limit, kernel.entry->local_memory());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const kiln_argument& argument = arguments[i];
    if (!suits(kernel.parameters[i], argument)) {
      const format::Argument& wanted = *kernel.entry->arguments()->Get(i);
      refuse(kernel, text("argument ", i, " is ", wanted.type()->c_str(), ' ', wanted.name()->c_str(),
                          ", and was given ", argument.size, argument.value ? " bytes" : " bytes with no value"));
    }
    if (kernel.parameters[i].kind != ArgumentKind::Local) continue;
    if (argument.size > local_left) refuse(kernel, text("it needs over the ", limit, " bytes of local memory"));
    local_left -= argument.size;
  }
}

// Zeros leave the choice to the driver.
std::array<std::size_t, 3> local_size(const kiln_kernel& kernel, const kiln_range& range) {
  if (range.dimensions < 1 || range.dimensions > 3) refuse(kernel, "a range has one, two or three dimensions");
  std::array<std::size_t, 3> required{}, given{1, 1, 1};
  kiln_kernel_work_group(&kernel, required.data());
  for (cl_uint i = 0; i < range.dimensions; ++i) given[i] = range.local[0] == 0 ? required[i] : range.local[i];
  if (required[0] != 0 && given != required) {
    refuse(kernel, text("its work-group must be ", required[0], 'x', required[1], 'x', required[2]));
  }
  return given;
}

// Values that the kernel already holds are not set again. Buffers always are, since a handle can be recycled.
void set_argument(const kiln_kernel& kernel, cl_uint index, const kiln_argument& argument) {
  std::vector<std::byte>& held = kernel.parameters[index].value;
  if (!held.empty() && std::memcmp(held.data(), argument.value, argument.size) == 0) return;
  held.clear();
  check_opencl(clSetKernelArg(kernel.handle.get(), index, argument.size, argument.value), "clSetKernelArg");
  if (kernel.parameters[index].kind != ArgumentKind::Value) return;
  const auto* bytes = static_cast<const std::byte*>(argument.value);
  held.assign(bytes, bytes + argument.size);
}

}  // namespace
}  // namespace kiln

kiln_status kiln_launch(const kiln_kernel* kernel, const kiln_order* order, const kiln_range* range,
                        const kiln_argument* arguments, size_t argument_count) {
  using namespace kiln;
  return guarded([&] {
    require_argument(kernel && order && range && (arguments || argument_count == 0),
                     "an argument of kiln_launch is null");
    kernel->variant->load();
    check_arguments(*kernel, {arguments, argument_count});
    const auto local = local_size(*kernel, *range);
    const bool has_offset = (range->offset[0] | range->offset[1] | range->offset[2]) != 0;

    const std::lock_guard lock(kernel->launching);
    for (cl_uint i = 0; i < argument_count; ++i) set_argument(*kernel, i, arguments[i]);
    check_opencl(clEnqueueNDRangeKernel(order->queue, kernel->handle.get(), range->dimensions,
                                        has_offset ? range->offset : nullptr, range->global,
                                        local[0] != 0 ? local.data() : nullptr, order->wait_count,
                                        order->wait_count > 0 ? order->wait_list : nullptr, order->event),
                 "clEnqueueNDRangeKernel");
  });
}
