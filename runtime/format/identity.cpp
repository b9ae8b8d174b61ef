#include "identity.hpp"

#include <CL/cl_ext.h>

#include "opencl.hpp"

namespace kiln::format {

DeviceIdentity identify(cl_device_id device) {
  auto* const platform = device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  DeviceIdentity identity;
  identity.device_name = device_info<std::string>(device, CL_DEVICE_NAME);
  identity.device_version = device_info<std::string>(device, CL_DEVICE_VERSION);
  identity.driver_version = device_info<std::string>(device, CL_DRIVER_VERSION);
  identity.platform_version = ask<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_VERSION);

  // PoCL and Mesa drive the same chips, and take neither cubins nor code objects.
  const auto platform_name = ask<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  if (platform_name == "NVIDIA CUDA") {
    identity.architecture = text("sm_", device_info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
                                 device_info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  } else if (platform_name == "AMD Accelerated Parallel Processing" && identity.device_name.starts_with("gfx")) {
    identity.architecture = identity.device_name.substr(0, identity.device_name.find(':'));
  }
  return identity;
}

}  // namespace kiln::format
