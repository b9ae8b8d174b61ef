#include <kiln/kiln.hpp>

#include "process.hpp"
#include "runs.hpp"
#include "timing.hpp"

namespace kiln::test {
namespace {

constexpr const char* kProbes = R"(
  kernel void nothing(global const uint4* from, global uint4* to) {}
  kernel void copy(global const uint4* from, global uint4* to) { to[get_global_id(0)] = from[get_global_id(0)]; })";

// The probes are plain OpenCL, so that they show what the driver allows and owe nothing to Kiln.
void measure_limits(const Device& device, Results& results) {
  constexpr double kBudget = 0.2;
  constexpr std::size_t kGroup = 256, kItemBytes = 16;
  const std::size_t size = std::size_t{device.is_cpu() ? 256U : 512U} << 20;
  DeviceMemory memory(device);
  const Buffers buffers = {memory.allocate(size), memory.allocate(size)};
  // Pages that were never written can all be one page of zeros.
  const cl_uint pattern = 0x3f9e0652;
  check_opencl(
      clEnqueueFillBuffer(memory.queue(), as_mem(buffers[0]), &pattern, sizeof pattern, 0, size, 0, nullptr, nullptr),
      "clEnqueueFillBuffer");
  const char* source = kProbes;
  const Owned<cl_program, clReleaseProgram> program(
      clCreateProgramWithSource(device.context(), 1, &source, nullptr, nullptr));
  check_opencl(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr), "clBuildProgram");

  const auto time_kernel = [&](const char* name, std::size_t items, std::size_t group) {
    const Owned<cl_kernel, clReleaseKernel> kernel(clCreateKernel(program.get(), name, nullptr));
    for (cl_uint i = 0; i < buffers.size(); ++i) {
      cl_mem buffer = as_mem(buffers[i]);
      check_opencl(clSetKernelArg(kernel.get(), i, sizeof(cl_mem), static_cast<void*>(&buffer)), "clSetKernelArg");
    }
    const Call launch = [&] {
      return clEnqueueNDRangeKernel(memory.queue(), kernel.get(), 1, nullptr, &items, &group, 0, nullptr, nullptr);
    };
    time_round(launch, memory, 1);
    return time_calls(launch, memory, kBudget);
  };
  results.launch_seconds = time_kernel("nothing", 1, 1);
  results.copy_bandwidth = 2 * static_cast<double>(size) / time_kernel("copy", size / kItemBytes, kGroup);
}

}  // namespace

Results survey(const Settings& settings, bool with_limits) {
  Results results;
  const std::string failure = run_in_child(
      [&](const Channel& send) {
        const Device device(settings.device);
        results = {device.name(), settings.interface, choose_peers(settings, device)};
        open_contender(kKiln, settings, device);
        if (with_limits) measure_limits(device, results);
        send(to_json(results));
      },
      [&](const std::string& line) { results = results_from_json(line); }, settings.timeout);
  if (!failure.empty()) throw std::runtime_error(failure);
  return results;
}

}  // namespace kiln::test
