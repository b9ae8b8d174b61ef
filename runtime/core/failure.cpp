#include <kiln/kiln.h>

#include <cstring>

namespace {

// Plain storage: reporting a failure cannot fail, and no destructor outlives a dlclose.
thread_local kiln_error last_error{KILN_OK, CL_SUCCESS, 0, ""};
thread_local char last_message[4096];

}  // namespace

const kiln_error* kiln_last_error() { return &last_error; }

kiln_status kiln_set_error(const kiln_error* error) {
  const char* message = error->message ? error->message : "";
  const std::size_t length = strnlen(message, sizeof last_message - 1);
  std::memmove(last_message, message, length);
  last_message[length] = '\0';
  last_error = {error->status, error->opencl_error, error->operand, last_message};
  return last_error.status;
}
