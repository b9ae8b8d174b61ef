#include "handle.hpp"

#include "core/failure.hpp"

using namespace kiln;

kiln_status kiln_blas_open(cl_context context, cl_device_id device, const char* path, kiln_blas** blas) {
  if (blas) *blas = nullptr;
  kiln_library* library = nullptr;
  const kiln_status status = kiln_open(context, device, path, &library);
  return status == KILN_OK ? kiln_blas_adopt(library, context, device, blas) : status;
}

kiln_status kiln_blas_adopt(kiln_library* library, cl_context context, cl_device_id device, kiln_blas** blas) {
  Library owned(library);
  if (blas) *blas = nullptr;
  return guarded([&] {
    require_argument(library && blas, "the library, or the place for the handle, is null");
    auto handle = std::make_unique<kiln_blas>();
    handle->library = std::move(owned);
    handle->context = context;
    if (device) {
      handle->largest_buffer = device_info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
      handle->machine.compute_units = device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
    }
    if (device && device_info<cl_bool>(device, CL_DEVICE_IMAGE_SUPPORT)) {
      handle->machine.image_width = device_info<std::size_t>(device, CL_DEVICE_IMAGE2D_MAX_WIDTH);
      handle->machine.image_height = device_info<std::size_t>(device, CL_DEVICE_IMAGE2D_MAX_HEIGHT);
    }
    *blas = handle.release();
  });
}

void kiln_blas_close(kiln_blas* blas) { delete blas; }

kiln_library* kiln_blas_library(kiln_blas* blas) { return blas->library.get(); }

void kiln_blas_limit_workspace(kiln_blas* blas, size_t bytes) {
  const auto bound = static_cast<Index>(std::min<std::size_t>(bytes, UNBOUNDED));
  if (blas->workspace_bound.exchange(bound) > bound) blas->pool.clear();
}
