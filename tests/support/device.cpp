#include "device.hpp"

#include <cstring>

#include "format/choice.hpp"

namespace kiln::test {

Device::Device(const std::string& choice) : id_(chosen_devices("--device", choice).front()) {
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, 1, &id_, nullptr, nullptr, &status);
  check_opencl(status, "clCreateContext");
  context_ = {context, clReleaseContext};
}

std::string Device::name() const { return info<std::string>(CL_DEVICE_NAME); }

Queue Device::make_queue(cl_command_queue_properties properties) const {
  cl_int status = CL_SUCCESS;
  cl_command_queue queue = clCreateCommandQueue(context(), id_, properties, &status);
  check_opencl(status, "clCreateCommandQueue");
  return {queue, clReleaseCommandQueue};
}

Buffer DeviceMemory::allocate(std::size_t size) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context_, CL_MEM_READ_WRITE, size, nullptr, &status);
  check_opencl(status, "clCreateBuffer");
  return {buffer, clReleaseMemObject};
}

void DeviceMemory::write(const Buffer& to, std::size_t offset, const void* from, std::size_t size) {
  check_opencl(clEnqueueWriteBuffer(queue(), as_mem(to), CL_FALSE, offset, size, from, 0, nullptr, nullptr),
               "clEnqueueWriteBuffer");
}

void DeviceMemory::read(const Buffer& from, std::size_t offset, void* to, std::size_t size) {
  check_opencl(clEnqueueReadBuffer(queue(), as_mem(from), CL_TRUE, offset, size, to, 0, nullptr, nullptr),
               "clEnqueueReadBuffer");
}

void DeviceMemory::copy(const Buffer& from, const Buffer& to, std::size_t offset, std::size_t size) {
  check_opencl(clEnqueueCopyBuffer(queue(), as_mem(from), as_mem(to), 0, offset, size, 0, nullptr, nullptr),
               "clEnqueueCopyBuffer");
}

void DeviceMemory::finish() { check_opencl(clFinish(queue()), "clFinish"); }

Buffer HostMemory::allocate(std::size_t size) {
  static constexpr std::align_val_t alignment{128};  // as PoCL aligns its buffers
  return {operator new(size, alignment), [](void* memory) { operator delete(memory, alignment); }};
}

void HostMemory::write(const Buffer& to, std::size_t offset, const void* from, std::size_t size) {
  std::memcpy(as_bytes(to) + offset, from, size);
}

void HostMemory::read(const Buffer& from, std::size_t offset, void* to, std::size_t size) {
  std::memcpy(to, as_bytes(from) + offset, size);
}

void HostMemory::copy(const Buffer& from, const Buffer& to, std::size_t offset, std::size_t size) {
  write(to, offset, from.get(), size);
}

}  // namespace kiln::test
