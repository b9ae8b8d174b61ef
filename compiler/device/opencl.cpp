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

template <class Value, class Query, class... Subject>
Value ask(Query query, Subject... subject) {
  Value value{};
  check(query(subject..., sizeof value, &value, nullptr), "answer a query");
  return value;
}

template <class Query, class... Subject>
std::string ask_text(Query query, Subject... subject) {
  std::size_t size = 0;
  check(query(subject..., 0, nullptr, &size), "answer a query");
  std::string text(size, '\0');
  check(query(subject..., size, text.data(), nullptr), "answer a query");
  return text.substr(0, text.find('\0'));
}

// Having no platform, or no device on one, is an error to OpenCL and an empty list here.
template <class Handle, class Query, class... Subject>
std::vector<Handle> ask_list(Query query, Subject... subject) {
  cl_uint count = 0;
  if (query(subject..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  check(query(subject..., count, handles.data(), nullptr), "list its devices");
  return handles;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  return ask_list<cl_device_id>(clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL});
}

Device describe(cl_device_id id) {
  Device device;
  check(format::identify(id, device.identity), "name its device");
  device.type = ask<cl_device_type>(clGetDeviceInfo, id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU ? "cpu" : "gpu";
  device.vendor = ask_text(clGetDeviceInfo, id, CL_DEVICE_VENDOR);
  device.limits = {ask<cl_ulong>(clGetDeviceInfo, id, CL_DEVICE_LOCAL_MEM_SIZE),
                   ask<std::size_t>(clGetDeviceInfo, id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                   ask<cl_uint>(clGetDeviceInfo, id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT) * sizeof(float)};
  const Words extensions = split(ask_text(clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS), ' ');
  device.has_double = contains(extensions, "cl_khr_fp64");
  device.has_half = contains(extensions, "cl_khr_fp16");
  device.rounds_correctly = (ask<cl_device_fp_config>(clGetDeviceInfo, id, CL_DEVICE_SINGLE_FP_CONFIG) &
                             CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  return device;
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
                ask_text(clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG));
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
  const auto platforms = ask_list<cl_platform_id>(clGetPlatformIDs);
  for (unsigned platform = 0; platform < platforms.size(); ++platform) {
    unsigned index = 0;
    for (cl_device_id id : devices_of(platforms[platform])) {
      Device& device = devices.emplace_back(describe(id));
      device.platform = platform;
      device.index = index++;
    }
  }
  return devices;
}

void check(cl_int error, std::string_view action) {
  if (error != CL_SUCCESS) throw Error("the driver failed to {} (OpenCL error {})", action, error);
}

cl_device_id device_at(unsigned platform, unsigned device) {
  return devices_of(ask_list<cl_platform_id>(clGetPlatformIDs).at(platform)).at(device);
}

void run_job(Job job, unsigned platform, unsigned device, const Path& folder) {
  Driver driver(device_at(platform, device));
  const Target target = read_pack(folder / "job.kiln").at(0);
  for (std::size_t i = 0; i < target.variants.size(); ++i) {
    std::string result;
    if (job == Job::compile) result = driver.compile(target.variants[i], join(target.recipe.options, " "));
    if (job == Job::load) driver.load(target.variants[i]);
    write_file(folder / std::to_string(i), result);
  }
}

}  // namespace kiln::compiler
