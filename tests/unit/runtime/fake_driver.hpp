// An OpenCL driver that runs nothing. It takes the place of the real one in any program that links it, records what is
// enqueued, counts live objects, and fails on request. Its device is an NVIDIA sm_90. It refuses to build a binary
// that starts with "refused".
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <kiln/kiln.hpp>
#include <mutex>
#include <string>
#include <vector>

namespace kiln::test {

// Serial numbers stand for objects, since addresses come round again.
struct Command {
  long serial;
  std::string name;  // a kernel's "binary.kernel", or "marker" or "fill"
  std::vector<long> waits;
  std::vector<long> arguments;  // a buffer's serial, or the first bytes of a value
  std::array<std::size_t, 3> global{}, local{}, offset{};
  bool has_event = false;
};

// Relaxed, so that the driver does not order threads and hide their races from the thread sanitizer.
class Counter {
 public:
  long add(long count) { return value_.fetch_add(count, std::memory_order_relaxed) + count; }
  void set(long value) { value_.store(value, std::memory_order_relaxed); }
  operator long() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<long> value_ = 0;
};

struct FakeDriver {
  Counter live_objects, live_bytes, serials;
  Counter buffers_made, programs_made, arguments_set;
  Counter forgetful;         // unless zero, commands and arguments are not recorded, so any pack can be run
  Counter calls_to_failure;  // the call that takes this to zero fails
  Counter memory_limit;      // zero for none; like NVIDIA's, the driver notices only when a buffer is first used
};
extern FakeDriver driver;
// Set while the driver runs, so that its own allocations can be told from the library's.
extern thread_local bool inside_driver;

struct FakeObject {
  FakeObject() { driver.live_objects.add(1); }
  virtual ~FakeObject() { driver.live_objects.add(-1); }
  const long serial = driver.serials.add(1);
  std::atomic<int> references = 1;
};

}  // namespace kiln::test

struct _cl_context : kiln::test::FakeObject {};

struct _cl_event : kiln::test::FakeObject {
  std::atomic<cl_int> status = CL_QUEUED;
};

struct _cl_command_queue : kiln::test::FakeObject {
  explicit _cl_command_queue(bool ordered, cl_context owner = nullptr) : in_order(ordered), context(owner) {}
  const bool in_order;
  cl_context context;
  std::mutex mutex;
  std::vector<kiln::test::Command> commands;
};

struct _cl_mem : kiln::test::FakeObject {
  _cl_mem(cl_context owner, long bytes, cl_mem_object_type kind = CL_MEM_OBJECT_BUFFER)
      : context(owner), size(bytes), type(kind) {
    kiln::test::driver.live_bytes.add(size);
  }
  ~_cl_mem() override { kiln::test::driver.live_bytes.add(-size); }
  cl_context context;
  const long size;
  const cl_mem_object_type type;
  std::vector<std::byte> mapped;
};

struct _cl_device_id {};

namespace kiln::test {
extern _cl_device_id only_device;
}
