/* Preloaded to make the driver work on a copy of host memory, as OpenCL allows and as a discrete GPU does. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <kiln/kiln.h>

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* error) {
  __typeof__(clCreateBuffer)* create = dlsym(RTLD_NEXT, "clCreateBuffer");
  if (flags & CL_MEM_USE_HOST_PTR) flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  return create(context, flags, size, host, error);
}
