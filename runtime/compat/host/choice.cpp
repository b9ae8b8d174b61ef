#include "choice.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <cstring>
#include <iterator>

#include "core/failure.hpp"

namespace kiln::compat {
namespace {

// A platform that cannot list its devices is taken to have none.
template <class Item>
std::vector<Item> list(const auto& query) {
  cl_uint count = 0;
  if (query(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Item> items(count);
  if (query(count, items.data(), nullptr) != CL_SUCCESS) return {};
  return items;
}

std::string name_of(cl_device_id device) { return device_info<std::array<char, 1024>>(device, CL_DEVICE_NAME).data(); }

std::vector<cl_device_id> all_devices() {
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : list<cl_platform_id>(clGetPlatformIDs)) {
    const auto query = [&](auto... rest) { return clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, rest...); };
    std::ranges::copy(list<cl_device_id>(query), std::back_inserter(devices));
  }
  return devices;
}

bool is_allowed(cl_device_id device, size_t number, const std::string& wanted) {
  if (strcasecmp(wanted.c_str(), "cpu") == 0) return has_type(device, CL_DEVICE_TYPE_CPU);
  if (strcasecmp(wanted.c_str(), "gpu") == 0) return has_type(device, CL_DEVICE_TYPE_GPU);
  // Longer numbers are parts of names, such as 4090.
  const bool is_number = !wanted.empty() && wanted.size() <= 2 && std::ranges::all_of(wanted, isdigit);
  return is_number ? std::stoul(wanted) == number : strcasestr(name_of(device).c_str(), wanted.c_str()) != nullptr;
}

}  // namespace

bool has_type(cl_device_id device, cl_device_type type) {
  return (device_info<cl_device_type>(device, CL_DEVICE_TYPE) & type) != 0;
}

std::vector<cl_device_id> candidate_devices() {
  const std::vector<cl_device_id> devices = all_devices();
  if (devices.empty()) throw Error(KILN_OPENCL_ERROR, "there is no OpenCL device\n  install a driver, such as PoCL");
  const char* wanted = std::getenv("KILN_DEVICE");
  std::vector<cl_device_id> gpus, others;
  std::string listing;
  for (size_t i = 0; i < devices.size(); ++i) {
    listing += text("\n  ", i, ": ", name_of(devices[i]));
    if (wanted && !is_allowed(devices[i], i, wanted)) continue;
    (has_type(devices[i], CL_DEVICE_TYPE_GPU) ? gpus : others).push_back(devices[i]);
  }
  if (gpus.empty() && others.empty()) {
    throw Error(KILN_INVALID_ARGUMENT,
                text("KILN_DEVICE=", wanted, " names no device; give cpu, gpu, a number or part of a name", listing));
  }
  gpus.insert(gpus.end(), others.begin(), others.end());
  return gpus;
}

}  // namespace kiln::compat
