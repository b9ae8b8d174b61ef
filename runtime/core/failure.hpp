// Inside the libraries a failure is a kiln::Error; at the C interface it becomes a status.
#pragma once

#include "format/opencl.hpp"

namespace kiln {

// Whether the driver ran out of something, so that the same request may succeed later.
inline bool is_shortage(cl_int error) {
  return error == CL_OUT_OF_HOST_MEMORY || error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_RESOURCES;
}

inline void require_argument(bool condition, const char* message) {
  if (!condition) throw Error(KILN_INVALID_ARGUMENT, message);
}

// Makes the exception that is being handled this thread's last failure.
inline kiln_status report_exception() noexcept {
  const auto report = [](const kiln_error& error) { return kiln_set_error(&error); };
  try {
    throw;
  } catch (const Error& error) {
    return report({error.status(), error.opencl_error(), error.operand(), error.what()});
  } catch (const std::bad_alloc&) {
    return report({KILN_OUT_OF_MEMORY, CL_SUCCESS, 0, "the host is out of memory"});
  } catch (const std::exception& error) {
    return report({KILN_INVALID_ARGUMENT, CL_SUCCESS, 0, error.what()});
  }
}

template <class Body>
kiln_status guarded(const Body& body) noexcept {
  try {
    body();
    return KILN_OK;
  } catch (const std::exception&) {
    return report_exception();
  }
}

}  // namespace kiln
