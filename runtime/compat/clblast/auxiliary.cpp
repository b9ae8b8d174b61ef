// The rest of libclblast.so.1: its cache, and its tuning interface, which has no meaning for packed kernels.
#include <string>
#include <unordered_map>

#include "call.hpp"
#include "signatures.hpp"

namespace kiln::compat {
namespace {

int load_every_variant(const Handle& handle) {
  for (size_t i = 0; const kiln_variant* variant = kiln_variant_at(kiln_blas_library(handle.get()), i); ++i) {
    if (kiln_load(variant) != KILN_OK) return failure_code(clblast_codes);
  }
  return CL_SUCCESS;
}

// Kernels belong to a context. Before the program has used one, loading them in a passing context still checks the
// pack and warms the driver's own cache.
int preload_in_passing(cl_device_id device) {
  cl_int error = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error);
  if (error != CL_SUCCESS) return error;
  kiln_blas* blas = nullptr;
  const kiln_status status = kiln_blas_open(context, device, nullptr, &blas);
  clReleaseContext(context);
  return status == KILN_OK ? load_every_variant(Handle(blas, kiln_blas_close)) : failure_code(clblast_codes);
}

}  // namespace

KILN_API int CLBlastFillCache(cl_device_id device) try {
  const std::vector<Handle> handles = handles_of(device);
  if (handles.empty()) return preload_in_passing(device);
  for (const Handle& handle : handles) {
    if (const int failure = load_every_variant(handle)) return failure;
  }
  return CL_SUCCESS;
} catch (const std::exception&) {
  return CL_OUT_OF_HOST_MEMORY;
}

KILN_API int CLBlastClearCache() {
  drop_handles();
  return CL_SUCCESS;
}

KILN_API int CLBlastOverrideParameters(cl_device_id, const char*, int, size_t, const char**, const size_t*) {
  return status_not_implemented;
}

}  // namespace kiln::compat

#pragma GCC visibility push(default)
namespace clblast {

enum class Precision;
using Parameters = std::unordered_map<std::string, size_t>;
constexpr StatusCode refused{kiln::compat::status_not_implemented};

StatusCode FillCache(cl_device_id device) { return StatusCode{kiln::compat::CLBlastFillCache(device)}; }
StatusCode ClearCache() { return StatusCode{kiln::compat::CLBlastClearCache()}; }
StatusCode RetrieveParameters(cl_device_id, const std::string&, Precision, Parameters&) { return refused; }
StatusCode OverrideParameters(cl_device_id, const std::string&, Precision, const Parameters&) { return refused; }

// The arguments after the name are the types of the problem's sizes.
#define TUNER(Name, ...)                                                                              \
  template <class T>                                                                                  \
  StatusCode Name(cl_command_queue*, __VA_ARGS__, double, Parameters&) {                              \
    return refused;                                                                                   \
  }                                                                                                   \
  template StatusCode Name<float>(cl_command_queue*, __VA_ARGS__, double, Parameters&);               \
  template StatusCode Name<double>(cl_command_queue*, __VA_ARGS__, double, Parameters&);              \
  template StatusCode Name<cl_half>(cl_command_queue*, __VA_ARGS__, double, Parameters&);             \
  template StatusCode Name<std::complex<float>>(cl_command_queue*, __VA_ARGS__, double, Parameters&); \
  template StatusCode Name<std::complex<double>>(cl_command_queue*, __VA_ARGS__, double, Parameters&);

TUNER(TuneXaxpy, size_t)
TUNER(TuneXdot, size_t)
TUNER(TuneXgemv, size_t, size_t)
TUNER(TuneXger, size_t, size_t)
TUNER(TuneCopy, size_t, size_t)
TUNER(TunePad, size_t, size_t)
TUNER(TuneTranspose, size_t, size_t)
TUNER(TunePadtranspose, size_t, size_t)
TUNER(TuneXgemm, size_t, size_t, size_t)
TUNER(TuneXgemmDirect, size_t, size_t, size_t)
TUNER(TuneInvert, size_t, size_t, size_t)

}  // namespace clblast
#pragma GCC visibility pop
