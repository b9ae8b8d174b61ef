#include "device.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

#include "format/choice.hpp"

namespace kiln::compat {
namespace {

using namespace std::chrono_literals;
using Queue = decltype(Lane::queue);

// A driver's threads and its link to the device do not survive fork, so a command in the child would never end.
constexpr const char* lost_in_fork =
    "OpenCL does not work in a process that was forked after its parent had used it\n"
    "  fork before the first BLAS call, or start a new program (in Python, multiprocessing's \"spawn\")";

std::atomic<bool> has_used_driver;
bool is_forked = false;
bool has_lost_driver = false;

[[gnu::constructor]] void watch_for_fork() {
  pthread_atfork(nullptr, nullptr, [] {
    is_forked = true;
    has_lost_driver = has_used_driver;
  });
}

Queue make_queue(cl_context context, cl_device_id device) {
  cl_int error = CL_SUCCESS;
  Queue queue(clCreateCommandQueue(context, device, 0, &error));
  check_opencl(error, "clCreateCommandQueue");
  return queue;
}

// The parent may have used the driver without this library, and only a command that never ends shows that.
void wait_in_child(cl_event event) {
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  while (ask<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE) {
    if (std::chrono::steady_clock::now() > deadline) stop(lost_in_fork);
    std::this_thread::sleep_for(1ms);
  }
}

// OpenCL lets a driver work on a copy of host memory, so this writes to a buffer and looks where the write went.
bool works_in_place(cl_context context, cl_device_id device, size_t alignment) {
  std::vector<cl_int> storage(3 * alignment);
  const auto address = reinterpret_cast<uintptr_t>(storage.data());
  cl_int* probe = &storage[(3 * alignment - address % (2 * alignment)) / sizeof(cl_int)];  // no better aligned
  const Buffer buffer = make_buffer(context, CL_MEM_USE_HOST_PTR, sizeof *probe, probe);
  const Queue queue = make_queue(context, device);
  const cl_int mark = 1;
  cl_event event = nullptr;
  check_opencl(clEnqueueWriteBuffer(queue.get(), buffer.get(), CL_FALSE, 0, sizeof mark, &mark, 0, nullptr, &event),
               "clEnqueueWriteBuffer");
  const Owned<cl_event, clReleaseEvent> released(event);
  check_opencl(clFlush(queue.get()), "clFlush");
  if (is_forked) wait_in_child(event);
  check_opencl(clFinish(queue.get()), "clFinish");
  return *probe == mark;
}

Device open(cl_device_id id) {
  cl_int error = CL_SUCCESS;
  Owned<cl_context, clReleaseContext> context(clCreateContext(nullptr, 1, &id, nullptr, nullptr, &error));
  check_opencl(error, "clCreateContext");
  const size_t alignment = device_info<cl_uint>(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  const bool shares_memory = works_in_place(context.get(), id, alignment) && is_cpu(id);
  const size_t largest_buffer = device_info<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  kiln_blas* blas = nullptr;
  check(kiln_blas_open(context.get(), id, nullptr, &blas));
  return {context.release(), id, blas, shares_memory, alignment, largest_buffer};
}

// The first device that a pack fits, among those that KILN_DEVICE allows.
Device open_first() {
  std::string causes;
  const char* choice = std::getenv("KILN_DEVICE");
  for (cl_device_id id : chosen_devices("KILN_DEVICE", choice ? choice : "")) {
    try {
      return open(id);
    } catch (const Error& error) {
      causes += text(causes.empty() ? "" : "\nkiln: ", error.what());
    }
  }
  throw Error(KILN_NO_PACK, causes);
}

struct Pool {
  Device device = open_first();
  std::mutex mutex;
  std::vector<Lane*> idle;
};

// Never destroyed: at exit the driver may already be gone, and other threads may still be calling.
Pool& pool() {
  static auto* const instance = new Pool;
  return *instance;
}

}  // namespace

void stop(const char* cause) {
  std::fprintf(stderr, "kiln: %s\n", cause);
  std::abort();
}

Buffer make_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host) {
  cl_int error = CL_SUCCESS;
  Buffer buffer(clCreateBuffer(context, flags, bytes, host, &error));
  check_opencl(error, "clCreateBuffer");
  return buffer;
}

BorrowedLane borrow_lane() {
  if (has_lost_driver) stop(lost_in_fork);
  has_used_driver = true;
  auto& [device, mutex, idle] = pool();
  const std::scoped_lock lock(mutex);
  if (idle.empty()) return BorrowedLane(new Lane{device, make_queue(device.context, device.id)});
  BorrowedLane lane(idle.back());
  idle.pop_back();
  return lane;
}

void ReturnLane::operator()(Lane* lane) const {
  constexpr size_t largest_kept = size_t{128} << 20;
  for (Lane::Spare& spare : lane->spares) {
    if (spare.bytes > largest_kept) spare = {};
  }
  const std::scoped_lock lock(pool().mutex);
  pool().idle.push_back(lane);
}

}  // namespace kiln::compat
