#include "device.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <vector>

namespace kiln::test {
namespace {

std::string name_of(cl_device_id device) {
  std::array<char, 1024> name{};
  check_opencl(clGetDeviceInfo(device, CL_DEVICE_NAME, name.size(), name.data(), nullptr), "clGetDeviceInfo");
  return name.data();
}

std::vector<cl_device_id> devices_of(cl_device_type type) {
  constexpr cl_uint kMost = 64;
  std::vector<cl_platform_id> platforms(kMost);
  cl_uint count = 0;
  check_opencl(clGetPlatformIDs(kMost, platforms.data(), &count), "clGetPlatformIDs");
  platforms.resize(std::min(count, kMost));
  std::vector<cl_device_id> found;
  for (cl_platform_id platform : platforms) {
    std::array<cl_device_id, kMost> devices{};
    if (clGetDeviceIDs(platform, type, kMost, devices.data(), &count) != CL_SUCCESS) continue;
    found.insert(found.end(), devices.begin(), devices.begin() + std::min(count, kMost));
  }
  return found;
}

cl_device_id choose(const std::string& choice) {
  if (choice.empty() || choice == "gpu" || choice == "cpu") {
    const auto devices = devices_of(choice == "cpu" ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
    if (!devices.empty()) return devices.front();
  }
  std::string names;
  for (cl_device_id device : devices_of(CL_DEVICE_TYPE_ALL)) {
    if (name_of(device).find(choice) != std::string::npos) return device;
    names += "\n  " + name_of(device);
  }
  throw std::runtime_error("no OpenCL device matches \"" + choice + "\" among:" + names);
}

}  // namespace

void check_opencl(cl_int status, const char* action) {
  if (status != CL_SUCCESS) throw std::runtime_error(action + (" failed with " + std::to_string(status)));
}

Device::Device(const std::string& choice) : id_(choose(choice)) {
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, 1, &id_, nullptr, nullptr, &status);
  check_opencl(status, "clCreateContext");
  context_ = {context, clReleaseContext};
}

std::string Device::name() const { return name_of(id_); }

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
  static constexpr std::align_val_t kAlignment{128};  // as PoCL aligns its buffers
  return {operator new(size, kAlignment), [](void* memory) { operator delete(memory, kAlignment); }};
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
