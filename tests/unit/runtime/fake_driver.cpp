#include "fake_driver.hpp"

#include <CL/cl_ext.h>

#include <cstring>

namespace kiln::test {
FakeDriver driver;
_cl_device_id only_device;
thread_local bool inside_driver = false;
}  // namespace kiln::test

using namespace kiln::test;

struct _cl_program : FakeObject {
  std::string binary;
};

struct _cl_kernel : FakeObject {
  std::string name;
  std::vector<long> arguments;
};

namespace {

template <class Body>
cl_int unless_failing(const Body& body) {
  if (driver.calls_to_failure > 0 && driver.calls_to_failure.add(-1) == 0) return CL_OUT_OF_HOST_MEMORY;
  inside_driver = true;
  const cl_int error = body();
  inside_driver = false;
  return error;
}

template <class Make>
auto create(cl_int* error, const Make& make) {
  decltype(make()) made = nullptr;
  *error = unless_failing([&] { return made = make(), CL_SUCCESS; });
  return made;
}

cl_int retain(FakeObject* object) {
  return unless_failing([&] { return ++object->references, CL_SUCCESS; });
}

cl_int release(FakeObject* object) {
  if (--object->references == 0) delete object;
  return CL_SUCCESS;
}

struct Answer {
  std::size_t room;
  void* to;
  std::size_t* size;

  template <class Value>
  cl_int operator()(const Value& value) const {
    return unless_failing([&] {
      if (size) *size = sizeof value;
      if (to && room < sizeof value) return CL_INVALID_VALUE;
      if (to) std::memcpy(to, &value, sizeof value);
      return CL_SUCCESS;
    });
  }
};

cl_int record(cl_command_queue queue, Command command, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  if ((wait_count == 0) != (waits == nullptr)) return CL_INVALID_EVENT_WAIT_LIST;
  for (cl_uint i = 0; i < wait_count; ++i) command.waits.push_back(waits[i]->serial);
  command.has_event = event != nullptr;
  command.serial = event ? (*event = new _cl_event)->serial : driver.serials.add(1);
  if (driver.forgetful) return CL_SUCCESS;
  const std::lock_guard lock(queue->mutex);
  queue->commands.push_back(std::move(command));
  return CL_SUCCESS;
}

}  // namespace

#pragma GCC visibility push(default)

cl_int clRetainContext(cl_context context) { return retain(context); }
cl_int clRetainCommandQueue(cl_command_queue queue) { return retain(queue); }
cl_int clRetainMemObject(cl_mem memory) { return retain(memory); }
cl_int clRetainEvent(cl_event event) { return retain(event); }
cl_int clReleaseContext(cl_context context) { return release(context); }
cl_int clReleaseCommandQueue(cl_command_queue queue) { return release(queue); }
cl_int clReleaseMemObject(cl_mem memory) { return release(memory); }
cl_int clReleaseEvent(cl_event event) { return release(event); }
cl_int clReleaseProgram(cl_program program) { return release(program); }
cl_int clReleaseKernel(cl_kernel kernel) { return release(kernel); }

cl_int clGetPlatformIDs(cl_uint, cl_platform_id* platforms, cl_uint* count) {
  if (platforms) *platforms = nullptr;
  if (count) *count = 1;
  return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id, cl_device_type, cl_uint, cl_device_id* devices, cl_uint* count) {
  if (devices) *devices = &only_device;
  if (count) *count = 1;
  return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties*, cl_uint, const cl_device_id*,
                           void (*)(const char*, const void*, size_t, void*), void*, cl_int* error) {
  return create(error, [] { return new _cl_context; });
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id, cl_command_queue_properties, cl_int* error) {
  return create(error, [&] { return new _cl_command_queue(true, context); });
}

cl_int clFlush(cl_command_queue) { return CL_SUCCESS; }
cl_int clFinish(cl_command_queue) { return CL_SUCCESS; }

cl_int clGetPlatformInfo(cl_platform_id, cl_platform_info name, size_t room, void* to, size_t* size) {
  const Answer answer{room, to, size};
  return name == CL_PLATFORM_NAME ? answer("NVIDIA CUDA") : answer("OpenCL 3.0");
}

cl_int clGetDeviceInfo(cl_device_id, cl_device_info name, size_t room, void* to, size_t* size) {
  const Answer answer{room, to, size};
  switch (name) {
    case CL_DEVICE_PLATFORM: return answer(cl_platform_id{});
    case CL_DEVICE_TYPE: return answer(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return answer(cl_uint{1024});
    case CL_DEVICE_NAME: return answer("Fake GPU");
    case CL_DEVICE_VERSION: return answer("OpenCL 3.0");
    case CL_DRIVER_VERSION: return answer("580");
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: return answer(cl_uint{9});
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV: return answer(cl_uint{0});
    case CL_DEVICE_MAX_COMPUTE_UNITS: return answer(cl_uint{4});
    case CL_DEVICE_IMAGE_SUPPORT: return answer(cl_bool{CL_FALSE});
    case CL_DEVICE_LOCAL_MEM_SIZE: return answer(cl_ulong{48 << 10});
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return answer(cl_ulong{1} << 32);
    default: return CL_INVALID_VALUE;
  }
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t room, void* to, size_t* size) {
  if (name == CL_QUEUE_CONTEXT) return Answer{room, to, size}(queue->context);
  if (name == CL_QUEUE_DEVICE) return Answer{room, to, size}(&only_device);
  const cl_command_queue_properties properties = queue->in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  return Answer{room, to, size}(properties);
}

cl_int clGetEventInfo(cl_event event, cl_event_info, size_t room, void* to, size_t* size) {
  return Answer{room, to, size}(event->status.load());
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t room, void* to, size_t* size) {
  const Answer answer{room, to, size};
  if (name == CL_MEM_CONTEXT) return answer(memory->context);
  return name == CL_MEM_TYPE ? answer(memory->type) : answer(memory->size);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags, size_t size, void*, cl_int* error) {
  driver.buffers_made.add(1);
  return create(error, [&] { return new _cl_mem(context, static_cast<long>(size)); });
}

cl_mem clCreateImage(cl_context context, cl_mem_flags, const cl_image_format*, const cl_image_desc* shape, void*,
                     cl_int* error) {
  const auto size = static_cast<long>(shape->image_width * shape->image_height * 16);
  return create(error, [&] { return new _cl_mem(context, size, shape->image_type); });
}

cl_program clCreateProgramWithBinary(cl_context, cl_uint, const cl_device_id*, const size_t* sizes,
                                     const unsigned char** binaries, cl_int*, cl_int* error) {
  driver.programs_made.add(1);
  return create(error, [&] {
    auto* program = new _cl_program;
    program->binary.assign(binaries[0], binaries[0] + sizes[0]);
    return program;
  });
}

cl_int clBuildProgram(cl_program program, cl_uint, const cl_device_id*, const char*, void (*)(cl_program, void*),
                      void*) {
  return unless_failing([&] { return program->binary.starts_with("refused") ? CL_INVALID_BINARY : CL_SUCCESS; });
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* error) {
  return create(error, [&] {
    auto* kernel = new _cl_kernel;
    kernel->name = program->binary + '.' + name;
    return kernel;
  });
}

// Tests pass no value of a pointer's size, so such an argument is a buffer.
cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  driver.arguments_set.add(1);
  return unless_failing([&] {
    if (driver.forgetful) return CL_SUCCESS;
    kernel->arguments.resize(std::max<std::size_t>(kernel->arguments.size(), index + 1));
    long& argument = kernel->arguments[index] = 0;
    if (value) std::memcpy(&argument, value, std::min(size, sizeof argument));
    if (argument != 0 && size == sizeof(cl_mem)) argument = (*static_cast<const cl_mem*>(value))->serial;
    return CL_SUCCESS;
  });
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* waits,
                              cl_event* event) {
  return unless_failing([&] {
    Command command{.name = kernel->name, .arguments = kernel->arguments};
    std::copy_n(global, dimensions, command.global.begin());
    if (local) std::copy_n(local, dimensions, command.local.begin());
    if (offset) std::copy_n(offset, dimensions, command.offset.begin());
    return record(queue, std::move(command), wait_count, waits, event);
  });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return unless_failing([&] { return record(queue, {.name = "marker"}, wait_count, waits, event); });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem, const void*, size_t, size_t, size_t, cl_uint wait_count,
                           const cl_event* waits, cl_event* event) {
  if (driver.memory_limit > 0 && driver.live_bytes > driver.memory_limit) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return unless_failing([&] { return record(queue, {.name = "fill"}, wait_count, waits, event); });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void* color, const size_t*, const size_t*,
                          cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return clEnqueueFillBuffer(queue, image, color, 1, 0, 1, wait_count, waits, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem, cl_bool, size_t, size_t, const void*, cl_uint wait_count,
                            const cl_event* waits, cl_event* event) {
  return unless_failing([&] { return record(queue, {.name = "write"}, wait_count, waits, event); });
}

void* clEnqueueMapBuffer(cl_command_queue, cl_mem memory, cl_bool, cl_map_flags, size_t offset, size_t, cl_uint,
                         const cl_event*, cl_event*, cl_int* error) {
  return create(error, [&] { return memory->mapped.resize(memory->size), memory->mapped.data() + offset; });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue, cl_mem, void*, cl_uint, const cl_event*, cl_event*) {
  return CL_SUCCESS;
}

#pragma GCC visibility pop
