#include "queue_call.hpp"

#include <atomic>
#include <cstdio>

namespace kiln::compat {
namespace {

constexpr int status_invalid_dimension = -1017;

StatusCodes::ForOperand codes_for(const StatusCodes& codes, char operand) {
  switch (operand) {
    case 'a': return {-1022, -1016, -1011};
    case 'b': return {-1021, -1015, -1010};
    case 'c': return {-1020, -1014, -1009};
    case 'x': return {-1019, -1013, -1008};
    case 'y': return {-1018, -1012, -1007};
    case 'z': return codes.z;
    case 'r': return codes.slot;
    default: return {CL_INVALID_MEM_OBJECT, CL_INVALID_VALUE, CL_INVALID_VALUE};
  }
}

int explained(const kiln_error& error, int code) {
  static std::atomic<unsigned> printed;
  const unsigned kind = 1U << error.status;
  if ((printed.fetch_or(kind) & kind) == 0) std::fprintf(stderr, "kiln: %s\n", error.message);
  return code;
}

}  // namespace

int failure_code(const StatusCodes& codes, char operand) {
  const kiln_error& error = *kiln_last_error();
  switch (error.status) {
    case KILN_INVALID_SIZE: return status_invalid_dimension;
    case KILN_INVALID_STRIDE: return codes_for(codes, operand).invalid_step;
    case KILN_INVALID_BUFFER: return codes_for(codes, operand).invalid_buffer;
    case KILN_BUFFER_TOO_SMALL: return codes_for(codes, operand).too_small;
    case KILN_NO_PACK: return explained(error, codes.no_pack);
    case KILN_BAD_PACK: return explained(error, codes.bad_pack);
    case KILN_NO_VARIANT: return explained(error, status_not_implemented);
    case KILN_OUT_OF_MEMORY: return error.opencl_error != CL_SUCCESS ? error.opencl_error : CL_OUT_OF_HOST_MEMORY;
    default: return error.opencl_error != CL_SUCCESS ? error.opencl_error : CL_INVALID_VALUE;
  }
}

int QueueCall::begin_on(const kiln_order& order) {
  if (has_invalid_value_) return CL_INVALID_VALUE;
  cl_context context = nullptr;
  if (const cl_int error = context_of(order.queue, context)) return error;
  if (const cl_int error = clGetCommandQueueInfo(order.queue, CL_QUEUE_DEVICE, sizeof device_, &device_, nullptr)) {
    return error;
  }
  if (find_handle(context, device_, handle_) != KILN_OK) return failure_code(codes_);
  native_.blas = handle_.get();
  native_.order = order;
  return CL_SUCCESS;
}

int QueueCall::end(kiln_status status) {
  if (status == KILN_OK) return CL_SUCCESS;
  if (status == KILN_NO_VARIANT && device_lacks_dtype()) return codes_.no_double;
  return failure_code(codes_, callers_name(kiln_last_error()->operand));
}

// Kiln names matrices and vectors by their order, which for symm, syrk and syr is not the caller's.
char QueueCall::callers_name(char native_name) const {
  char next_matrix = 'a';
  char next_vector = 'x';
  for (const Operand* operand : operands()) {
    if (operand->name == 'r') continue;
    char& name = operand->is_vector() ? next_vector : next_matrix;
    if (name++ == native_name) return operand->name;
  }
  return native_name;
}

bool QueueCall::device_lacks_dtype() const {
  cl_device_fp_config doubles = 0;
  clGetDeviceInfo(device_, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, nullptr);
  return real_of(dtype) == KILN_F64 && doubles == 0;
}

}  // namespace kiln::compat
