// Asking a driver. A failure throws kiln::Error. Whatever calls these links OpenCL.
#pragma once

#include <kiln/kiln.hpp>
#include <vector>

#include "text.hpp"

namespace kiln {

[[noreturn, gnu::cold]] inline void throw_opencl_error(cl_int error, const char* function) {
  const bool exhausted = error == CL_OUT_OF_HOST_MEMORY || error == CL_MEM_OBJECT_ALLOCATION_FAILURE;
  throw Error(exhausted ? KILN_OUT_OF_MEMORY : KILN_OPENCL_ERROR, text(function, " failed with OpenCL error ", error),
              0, error);
}

inline void check_opencl(cl_int error, const char* function) {
  if (error != CL_SUCCESS) throw_opencl_error(error, function);
}

// `query` is a clGet*Info function, and `subject` its arguments up to the name of what is asked.
template <class Value, class Query, class... Subject>
Value ask(Query query, Subject... subject) {
  const auto read = [&](std::size_t room, void* to, std::size_t* size) {
    check_opencl(query(subject..., room, to, size), "a query");
  };
  Value value{};
  if constexpr (std::is_same_v<Value, std::string>) {
    std::size_t size = 0;
    read(0, nullptr, &size);
    value.resize(size);
    read(size, value.data(), nullptr);
    return value.substr(0, value.find('\0'));
  } else {
    read(sizeof value, &value, nullptr);
    return value;
  }
}

template <class Value>
Value device_info(cl_device_id device, cl_device_info name) {
  return ask<Value>(clGetDeviceInfo, device, name);
}

inline bool is_cpu(cl_device_id device) {
  return (device_info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

// Having no platform, or no device on one, is an error to OpenCL and an empty list here.
template <class Handle, class Query, class... Subject>
std::vector<Handle> ask_list(Query query, Subject... subject) {
  cl_uint count = 0;
  if (query(subject..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  check_opencl(query(subject..., count, handles.data(), nullptr), "listing the devices");
  return handles;
}

// A device's number is its position here.
inline std::vector<cl_device_id> all_devices() {
  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : ask_list<cl_platform_id>(clGetPlatformIDs)) {
    const auto own = ask_list<cl_device_id>(clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL});
    devices.insert(devices.end(), own.begin(), own.end());
  }
  return devices;
}

}  // namespace kiln
