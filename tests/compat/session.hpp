#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "support/device.hpp"

namespace kiln::test {

// A context and a queue, with buffers of floats.
struct Session {
  Device device{"cpu"};
  DeviceMemory memory{device};
  cl_command_queue queue = memory.queue();
  std::vector<Buffer> buffers;

  cl_mem upload(const std::vector<float>& values) {
    buffers.push_back(memory.allocate(values.size() * sizeof(float)));
    memory.write(buffers.back(), 0, values.data(), values.size() * sizeof(float));
    memory.finish();
    return as_mem(buffers.back());
  }

  std::vector<float> download(cl_mem buffer) const {
    const auto bytes = ask<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
    std::vector<float> values(bytes / sizeof(float));
    check_opencl(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr), "reading");
    return values;
  }
};

using Floats = std::vector<float>;

}  // namespace kiln::test
