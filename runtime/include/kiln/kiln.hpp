// The loader for C++: ownership by scope, and exceptions for statuses.
#pragma once

#include <kiln/kiln.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace kiln {

class Error : public std::runtime_error {
 public:
  Error(kiln_status status, const std::string& message, char operand = 0, cl_int opencl_error = CL_SUCCESS)
      : std::runtime_error(message), status_(status), opencl_error_(opencl_error), operand_(operand) {}
  explicit Error(const kiln_error& error) : Error(error.status, error.message, error.operand, error.opencl_error) {}

  kiln_status status() const { return status_; }
  cl_int opencl_error() const { return opencl_error_; }
  char operand() const { return operand_; }

 private:
  kiln_status status_;
  cl_int opencl_error_;
  char operand_;
};

// Throws this thread's last failure unless the status is KILN_OK.
inline void check(kiln_status status) {
  if (status != KILN_OK) throw Error(*kiln_last_error());
}

template <auto release>
struct Releaser {
  template <class Object>
  void operator()(Object* object) const {
    release(object);
  }
};

// Owns a handle of Kiln or OpenCL: Owned<cl_mem, clReleaseMemObject>.
template <class Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

using Library = Owned<kiln_library*, kiln_close>;

inline Library open_library(cl_context context, cl_device_id device, const char* path = nullptr) {
  kiln_library* library = nullptr;
  check(kiln_open(context, device, path, &library));
  return Library(library);
}

// The memory must outlive the library.
inline Library open_library(cl_context context, cl_device_id device, const void* pack, size_t size) {
  kiln_library* library = nullptr;
  check(kiln_open_memory(context, device, pack, size, &library));
  return Library(library);
}

}  // namespace kiln
