#include "device/opencl.hpp"

#include <array>

#include "backends/pocl.hpp"
#include "format/identity.hpp"
#include "pack/frame.hpp"
#include "pack/read.hpp"
#include "support/error.hpp"

// A worker ends soon and leaves its objects to the system, since some drivers take long to release them.
namespace kiln::compiler {
namespace {

Device describe(cl_device_id id, unsigned number) {
  const Words extensions = split(device_info<std::string>(id, CL_DEVICE_EXTENSIONS), ' ');
  const auto floats = device_info<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
  return {.number = number,
          .identity = format::identify(id),
          .type = is_cpu(id) ? "cpu" : "gpu",
          .vendor = device_info<std::string>(id, CL_DEVICE_VENDOR),
          .limits = {device_info<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE),
                     device_info<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                     device_info<cl_uint>(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT) * sizeof(float)},
          .has_double = contains(extensions, "cl_khr_fp64"),
          .has_half = contains(extensions, "cl_khr_fp16"),
          .rounds_correctly = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0};
}

class Driver {
 public:
  explicit Driver(cl_device_id device) : device_(device) {
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &error_);
    check(error_, "make a context");
  }

  std::string compile(const Variant& variant, const std::string& options) {
    const std::string source = decompress(variant.frame);
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context_, 1, &text, nullptr, &error_);
    check(error_, "take the source");
    build(program, options);
    check_signatures(program, variant);
    std::string binary(ask<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
    if (binary.empty()) throw Error("the driver hands back no binary");
    char* destination = binary.data();
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof destination, &destination, nullptr), "give the binary");
    return binary;
  }

  void load(const Variant& variant) {
    const std::string binary = decompress(variant.frame);
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    cl_program program = clCreateProgramWithBinary(context_, 1, &device_, &size, &bytes, nullptr, &error_);
    check(error_, "take the binary");
    build(program, "");
    for (const auto& kernel : variant.kernels) create_kernel(program, kernel->name);
    pocl::open_unpacked_functions();
  }

 private:
  void build(cl_program program, const std::string& options) const {
    const cl_int error = clBuildProgram(program, 1, &device_, options.c_str(), nullptr, nullptr);
    if (error == CL_SUCCESS) return;
    throw Error("the driver failed to build it (OpenCL error {})\n{}", error,
                ask<std::string>(clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG));
  }

  cl_kernel create_kernel(cl_program program, const std::string& name) {
    cl_kernel kernel = clCreateKernel(program, name.c_str(), &error_);
    check(error_, "make kernel " + name);
    return kernel;
  }

  // Clang checks a source without the driver's own macros, so the two can see different kernels.
  void check_signatures(cl_program program, const Variant& variant) {
    bool agree = ask<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS) == variant.kernels.size();
    for (const auto& expected : variant.kernels) {
      cl_kernel kernel = create_kernel(program, expected->name);
      std::array<std::size_t, 3> work_group{};
      std::ranges::copy(expected->work_group, work_group.begin());
      agree = agree && ask<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS) == expected->arguments.size() &&
              ask<decltype(work_group)>(clGetKernelWorkGroupInfo, kernel, device_, CL_KERNEL_COMPILE_WORK_GROUP_SIZE) ==
                  work_group;
    }
    if (agree) return;
    throw Error("its kernels, their arguments or their work-group sizes depend on macros that only the driver defines");
  }

  cl_device_id device_;
  cl_context context_;
  cl_int error_ = CL_SUCCESS;
};

}  // namespace

std::vector<Device> describe_devices() {
  std::vector<Device> devices;
  for (cl_device_id id : all_devices()) devices.push_back(describe(id, devices.size()));
  return devices;
}

void check(cl_int error, std::string_view action) {
  if (error != CL_SUCCESS) throw Error("the driver failed to {} (OpenCL error {})", action, error);
}

void run_job(Job job, unsigned device, const Path& folder) {
  Driver driver(all_devices().at(device));
  const Target target = read_pack(folder / "job.kiln").at(0);
  for (std::size_t i = 0; i < target.variants.size(); ++i) {
    std::string result;
    if (job == Job::compile) result = driver.compile(target.variants[i], join(target.recipe.options, " "));
    if (job == Job::load) driver.load(target.variants[i]);
    write_file(folder / std::to_string(i), result);
  }
}

}  // namespace kiln::compiler
