// Threads, contexts, exit and dlclose on a real driver. Usage: kiln-lifetimes-test LIBKILN_BLAS [DEVICE]
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <kiln/blas.h>

#include <kiln/kiln.hpp>
#include <thread>

#include "support/device.hpp"

namespace kiln::test {
namespace {

const char* library_path = "";
const char* device_choice = "";

// The library, loaded for as long as this lives, and a handle of it.
class LoadedBlas {
 public:
  explicit LoadedBlas(const Device& device) : library_(dlopen(library_path, RTLD_NOW)) {
    if (!library_) throw std::runtime_error(dlerror());
    expect_ok(find<decltype(kiln_blas_open)>("kiln_blas_open")(device.context(), device.id(), nullptr, &handle_));
  }
  LoadedBlas(const LoadedBlas&) = delete;
  ~LoadedBlas() { find<decltype(kiln_blas_close)>("kiln_blas_close")(handle_); }

  void trmm(const kiln_order& order, const kiln_matrix& a, const kiln_matrix& b) const {
    const kiln_call call{handle_, order};
    expect_ok(find<decltype(kiln_trmm)>("kiln_trmm")(&call, KILN_LEFT, {1}, &a, &b));
  }

 private:
  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library_.get(), name));
  }

  void expect_ok(kiln_status status) const {
    if (status != KILN_OK) throw Error(*find<decltype(kiln_last_error)>("kiln_last_error")());
  }

  Owned<void*, dlclose> library_;
  kiln_blas* handle_ = nullptr;
};

// Two running sums down the columns of a constant matrix. Each is several launches, with workspace.
class Sums {
 public:
  Sums(const Device& device, float value) : memory_(device), value_(value) {
    const std::vector<float> ones(order * order, 1), values(order * order, value);
    memory_.write(a_, 0, ones.data(), bytes);
    memory_.write(b_, 0, values.data(), bytes);
    memory_.finish();
  }

  void enqueue(const LoadedBlas& blas, cl_command_queue queue) {
    const kiln_matrix a{as_mem(a_), KILN_F32, order, order, order, 0, KILN_LOWER};
    const kiln_matrix b{as_mem(b_), KILN_F32, order, order, order};
    cl_event first = nullptr;
    blas.trmm({queue, 0, nullptr, &first}, a, b);
    blas.trmm({queue, 1, &first, &done_}, a, b);
    clReleaseEvent(first);
  }

  void expect_result() {
    check_opencl(clWaitForEvents(1, &done_), "clWaitForEvents");
    clReleaseEvent(done_);
    std::vector<float> result(order * order);
    memory_.read(b_, 0, result.data(), bytes);
    memory_.finish();
    for (int i = 0; i < order * order; ++i) {
      const int triangular_number = (i % order + 1) * (i % order + 2) / 2;
      ASSERT_EQ(result[i], value_ * triangular_number) << "element " << i;
    }
  }

 private:
  static constexpr int order = 150, bytes = order * order * sizeof(float);
  DeviceMemory memory_;
  float value_;
  Buffer a_ = memory_.allocate(bytes), b_ = memory_.allocate(bytes);
  cl_event done_ = nullptr;
};

TEST(Lifetimes, SixteenThreadsShareAHandleOnEveryKindOfQueue) {
  const Device device(device_choice);
  const LoadedBlas blas(device);
  const auto out_of_order =
      device.info<cl_command_queue_properties>(CL_DEVICE_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  const Queue ordered = device.make_queue(), unordered = device.make_queue(out_of_order);
  std::array<std::jthread, 16> threads;
  for (int id = 0; id < std::ssize(threads); ++id) {
    threads[id] = std::jthread([&, id] {
      for (int turn = 0; turn < 12; ++turn) {
        const std::array queues{ordered, unordered, device.make_queue(), device.make_queue(out_of_order)};
        Sums sums(device, static_cast<float>(1 + id + 16 * turn));
        sums.enqueue(blas, queues[turn % 4].get());
        sums.expect_result();
      }
    });
  }
}

TEST(Lifetimes, WorkInFlightOutlivesItsHandleAndTheLibrary) {
  for (int turn = 1; turn <= 20; ++turn) {
    const Device device(device_choice);
    const Queue queue = device.make_queue();
    Sums sums(device, static_cast<float>(turn));
    cl_event gate = clCreateUserEvent(device.context(), nullptr);
    check_opencl(clEnqueueBarrierWithWaitList(queue.get(), 1, &gate, nullptr), "clEnqueueBarrierWithWaitList");
    sums.enqueue(LoadedBlas(device), queue.get());
    EXPECT_EQ(dlopen(library_path, RTLD_NOW | RTLD_NOLOAD), nullptr) << "the library is still loaded";
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    sums.expect_result();
  }
}

TEST(Lifetimes, AProgramMayExitWithWorkInFlight) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto enqueue_and_exit = [] {
    const Device device(device_choice);
    const Queue queue = device.make_queue();
    const LoadedBlas blas(device);
    Sums sums(device, 0);
    sums.enqueue(blas, queue.get());
    sums.expect_result();
    for (int i = 0; i < 200; ++i) sums.enqueue(blas, queue.get());
    std::exit(0);
  };
  EXPECT_EXIT(enqueue_and_exit(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace kiln::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (argc > 1) kiln::test::library_path = argv[1];
  if (argc > 2) kiln::test::device_choice = argv[2];
  return RUN_ALL_TESTS();
}
