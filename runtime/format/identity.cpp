#include "identity.hpp"

#include <CL/cl_ext.h>

#include "text.hpp"

namespace kiln::format {

cl_int identify(cl_device_id device, DeviceIdentity& identity) {
  cl_int error = CL_SUCCESS;
  const auto ask = [&](auto get_info, auto object, cl_uint name, auto& value) {
    if (error == CL_SUCCESS) error = get_info(object, name, sizeof value, &value, nullptr);
  };
  const auto ask_text = [&](auto get_info, auto object, cl_uint name) {
    std::size_t size = 0;
    if (error == CL_SUCCESS) error = get_info(object, name, 0, nullptr, &size);
    std::string value(size, '\0');
    if (error == CL_SUCCESS) error = get_info(object, name, size, value.data(), nullptr);
    return value.substr(0, value.find('\0'));
  };

  cl_platform_id platform = nullptr;
  ask(clGetDeviceInfo, device, CL_DEVICE_PLATFORM, platform);
  identity = {.device_name = ask_text(clGetDeviceInfo, device, CL_DEVICE_NAME),
              .device_version = ask_text(clGetDeviceInfo, device, CL_DEVICE_VERSION),
              .driver_version = ask_text(clGetDeviceInfo, device, CL_DRIVER_VERSION),
              .platform_version = ask_text(clGetPlatformInfo, platform, CL_PLATFORM_VERSION)};

  // PoCL and Mesa drive the same chips, and take neither cubins nor code objects.
  const std::string platform_name = ask_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  if (platform_name == "NVIDIA CUDA") {
    cl_uint major = 0, minor = 0;
    ask(clGetDeviceInfo, device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major);
    ask(clGetDeviceInfo, device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, minor);
    identity.architecture = text("sm_", major, minor);
  } else if (platform_name == "AMD Accelerated Parallel Processing" && identity.device_name.starts_with("gfx")) {
    identity.architecture = identity.device_name.substr(0, identity.device_name.find(':'));
  }
  return error;
}

}  // namespace kiln::format
