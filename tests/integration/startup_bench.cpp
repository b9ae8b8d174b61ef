// Times the example filter from a ready context to its first result: from its pack, and from source with the driver's
// cache cold and warm. Each sample is a fresh process.
//   kiln-startup-bench PACK SOURCE_FOLDER [DEVICE]
#include <fmt/core.h>

#include <chrono>
#include <kiln/typed.hpp>

#include "support/device.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace {

using namespace kiln::compiler;
using kiln::check_opencl;

cl_kernel from_source(const kiln::test::Device& device, const Path& folder) {
  std::filesystem::current_path(folder);
  const std::string source = read_file("blur.cl");
  const char* text = source.c_str();
  cl_program program = clCreateProgramWithSource(device.context(), 1, &text, nullptr, nullptr);
  check_opencl(clBuildProgram(program, 0, nullptr, "-I.", nullptr, nullptr), "clBuildProgram");
  return clCreateKernel(program, "blur", nullptr);
}

cl_kernel from_pack(const kiln::test::Device& device, const Path& pack) {
  const kiln::Library library = kiln::open_library(device.context(), device.id(), pack.c_str());
  return kiln::typed::Selected(library.get(), "blur", 1, {}).create_kernel("blur").release();
}

// Blurring an image of one grey changes nothing, which is easy to check.
double sample(const Path& input, const std::string& choice) {
  constexpr cl_int side = 128;
  const kiln::test::Device device(choice);
  kiln::test::DeviceMemory memory(device);
  const std::string grey(side * side, 'x');
  std::string result(grey.size(), '\0');
  const kiln::test::Buffer in = memory.allocate(grey.size()), out = memory.allocate(grey.size());
  memory.write(in, 0, grey.data(), grey.size());
  memory.finish();

  const auto start = std::chrono::steady_clock::now();
  cl_kernel kernel = std::filesystem::is_directory(input) ? from_source(device, input) : from_pack(device, input);
  const cl_mem buffers[] = {kiln::test::as_mem(in), kiln::test::as_mem(out)};
  for (cl_uint i = 0; i < 2; ++i) {
    check_opencl(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), "clSetKernelArg");
    check_opencl(clSetKernelArg(kernel, 2 + i, sizeof side, &side), "clSetKernelArg");
  }
  const std::size_t range[] = {side, side};
  check_opencl(clEnqueueNDRangeKernel(memory.queue(), kernel, 2, nullptr, range, nullptr, 0, nullptr, nullptr),
               "launch");
  memory.read(out, 0, result.data(), result.size());
  memory.finish();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  if (result != grey) throw Error("the result is wrong");
  return time.count();
}

double median(const std::string& input, const std::string& choice, bool warm) {
  constexpr int samples = 7;
  const TemporaryFolder caches;
  std::vector<double> times;
  for (int i = 0; i <= samples; ++i) {
    const std::string cache = caches / std::to_string(warm ? 0 : i);
    const Outcome outcome = run_program({std::filesystem::read_symlink("/proc/self/exe"), "--sample", input, choice},
                                        {"POCL_CACHE_DIR=" + cache, "CUDA_CACHE_PATH=" + cache});
    if (!outcome.failure.empty()) throw Error("{}", outcome.output);
    if (i > 0) times.push_back(std::stod(split(outcome.output, '\n').back()));
  }
  std::ranges::sort(times);
  return times[samples / 2];
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3 && argc != 4) throw Error("usage: kiln-startup-bench PACK SOURCE_FOLDER [gpu | cpu | DEVICE_NAME]");
  const std::string choice = argc == 4 ? argv[3] : "";
  if (argv[1] == std::string_view("--sample")) {
    fmt::print("{}\n", sample(argv[2], choice));
    return 0;
  }
  const double pack = median(argv[1], choice, false);
  fmt::print("pack, cold   {:8.2f} ms\n", pack);
  for (const bool warm : {false, true}) {
    const double source = median(argv[2], choice, warm);
    fmt::print("source, {} {:8.2f} ms, {:.1f} times as long\n", warm ? "warm" : "cold", source, source / pack);
  }
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
