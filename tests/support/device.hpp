// The OpenCL device that a test program runs on, and buffers on it or elsewhere. Failures throw std::runtime_error.
#pragma once

#include <memory>
#include <string>

#include "format/opencl.hpp"

namespace kiln::test {

using Queue = std::shared_ptr<_cl_command_queue>;
using Event = std::shared_ptr<_cl_event>;

// A device with a context of its own.
class Device {
 public:
  // The first that the choice allows, as for KILN_DEVICE.
  explicit Device(const std::string& choice);

  cl_device_id id() const { return id_; }
  cl_context context() const { return context_.get(); }
  std::string name() const;
  bool is_cpu() const { return kiln::is_cpu(id_); }
  Queue make_queue(cl_command_queue_properties properties = 0) const;

  template <class T>
  T info(cl_device_info what) const {
    return device_info<T>(id_, what);
  }

 private:
  cl_device_id id_;
  std::shared_ptr<_cl_context> context_;
};

// A cl_mem, a host pointer or a CUDA pointer, according to the Memory that made it.
using Buffer = std::shared_ptr<void>;

// Where a library keeps its operands. Operations run in order, and sizes count bytes.
class Memory {
 public:
  virtual ~Memory() = default;
  virtual Buffer allocate(std::size_t size) = 0;
  // `from` must stay unchanged until finish().
  virtual void write(const Buffer& to, std::size_t offset, const void* from, std::size_t size) = 0;
  virtual void read(const Buffer& from, std::size_t offset, void* to, std::size_t size) = 0;
  // Copies from the start of `from`.
  virtual void copy(const Buffer& from, const Buffer& to, std::size_t offset, std::size_t size) = 0;
  virtual void finish() = 0;
};

class DeviceMemory final : public Memory {
 public:
  explicit DeviceMemory(const Device& device) : context_(device.context()), queue_(device.make_queue()) {}

  cl_command_queue queue() const { return queue_.get(); }
  Buffer allocate(std::size_t size) override;
  void write(const Buffer& to, std::size_t offset, const void* from, std::size_t size) override;
  void read(const Buffer& from, std::size_t offset, void* to, std::size_t size) override;
  void copy(const Buffer& from, const Buffer& to, std::size_t offset, std::size_t size) override;
  void finish() override;

 private:
  cl_context context_;
  Queue queue_;
};

class HostMemory final : public Memory {
 public:
  Buffer allocate(std::size_t size) override;
  void write(const Buffer& to, std::size_t offset, const void* from, std::size_t size) override;
  void read(const Buffer& from, std::size_t offset, void* to, std::size_t size) override;
  void copy(const Buffer& from, const Buffer& to, std::size_t offset, std::size_t size) override;
  void finish() override {}
};

inline cl_mem as_mem(const Buffer& buffer) { return static_cast<cl_mem>(buffer.get()); }
inline std::byte* as_bytes(const Buffer& buffer) { return static_cast<std::byte*>(buffer.get()); }

}  // namespace kiln::test
