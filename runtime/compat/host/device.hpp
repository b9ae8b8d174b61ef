// The one device that libblas.so.3 computes on, and the queues that calling threads borrow from it.
#pragma once

#include <array>
#include <kiln/blas.hpp>
#include <memory>

#include "common/call.hpp"

namespace kiln::compat {

using Buffer = Owned<cl_mem, clReleaseMemObject>;

// BLAS routines return no status, so a failure ends the program.
[[noreturn]] void stop(const char* cause);

struct Device {
  cl_context context;
  cl_device_id id;
  kiln_blas* blas;
  bool shares_memory;  // whether kernels work in place on a CL_MEM_USE_HOST_PTR buffer
  size_t alignment;    // of the start of a buffer, in bytes
  size_t largest_buffer;
};

// What one call at a time uses. Buffers for copied operands are kept, because drivers are slow to make and map them.
struct Lane {
  struct Spare {
    Buffer buffer;
    size_t bytes = 0;
  };

  const Device& device;
  Owned<cl_command_queue, clReleaseCommandQueue> queue;
  std::array<Spare, max_operands> spares;
};

struct ReturnLane {
  void operator()(Lane* lane) const;
};
using BorrowedLane = std::unique_ptr<Lane, ReturnLane>;

// The first call opens the device. Throws if there is none to use, or this process is a fork that has lost it.
BorrowedLane borrow_lane();

Buffer make_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host = nullptr);

}  // namespace kiln::compat
