// What each interface holds over many calls and contexts, and after faults. The pack is the BLAS for the fake device.
#include <kiln/blas.hpp>
// After blas.hpp, which chooses the OpenCL version.
#include <clBLAS.h>
#include <clblast_c.h>

#include "heap.hpp"

extern "C" void saxpy_(const int* n, const float* alpha, const float* x, const int* incx, float* y, const int* incy);

namespace kiln::test {
namespace {

constexpr int order = 600;

// A program's context, which lives on if a library keeps it.
struct Session {
  Owned<cl_context, clReleaseContext> context{new _cl_context};
  Owned<cl_command_queue, clReleaseCommandQueue> own_queue{new _cl_command_queue(true, context.get())};
  cl_command_queue queue = own_queue.get();
  _cl_mem a{context.get(), sizeof(float) * order* order}, b{context.get(), sizeof(float) * order* order};
  Blas blas;
};

// Each calls trmm, which from some order on takes workspace and several kernels.
int native(Session& session, int n) {
  if (!session.blas) {
    kiln_blas* opened = nullptr;
    if (const kiln_status status = kiln_blas_open(session.context.get(), &only_device, nullptr, &opened)) return status;
    session.blas.reset(opened);
  }
  const kiln_call call{session.blas.get(), {session.queue}};
  const kiln_matrix a{&session.a, KILN_F32, n, n, n, 0, KILN_LOWER}, b{&session.b, KILN_F32, n, n, n};
  return kiln_trmm(&call, KILN_LEFT, {1}, &a, &b);
}

int clblast(Session& session, int n) {
  return CLBlastStrmm(CLBlastLayoutColMajor, CLBlastSideLeft, CLBlastTriangleLower, CLBlastTransposeNo,
                      CLBlastDiagonalNonUnit, n, n, 1, &session.a, 0, n, &session.b, 0, n, &session.queue, nullptr);
}

int clblas(Session& session, int n) {
  return clblasStrmm(clblasColumnMajor, clblasLeft, clblasLower, clblasNoTrans, clblasNonUnit, n, n, 1, &session.a, 0,
                     n, &session.b, 0, n, 1, &session.queue, 0, nullptr, nullptr);
}

struct Interface {
  const char* name;
  int (*trmm)(Session&, int);
};

class Memory : public testing::TestWithParam<Interface> {
 protected:
  Memory() {
    driver.forgetful.set(1);
    // The first use makes the table of contexts, which is never destroyed.
    use_a_context();
    drop_contexts();
  }
  ~Memory() override { drop_contexts(); }

  static void drop_contexts() {
    CLBlastClearCache();
    clblasTeardown();
    clblasSetup();
  }

  static void use_a_context() {
    clblasSetup();
    Session session;
    ASSERT_EQ(GetParam().trmm(session, order), 0);
  }

  static void fail_each_step(Counter& steps_to_failure) {
    const int failures = at_each_step(steps_to_failure, [](const auto& disturbed) {
      Session session;
      disturbed([&] { return GetParam().trmm(session, order); });
      EXPECT_EQ(GetParam().trmm(session, order), 0) << kiln_last_error()->message;
      drop_contexts();
    });
    EXPECT_GT(failures, 20);
  }
};

TEST_P(Memory, IsFlatOverAMillionCalls) {
  Session session;
  const auto call = [&](int count) {
    for (int i = 0; i < count; ++i) ASSERT_EQ(GetParam().trmm(session, 1 + i % order), 0);
  };
  call(order);
  const auto warm = memory_in_use();
  call(1'000'000);
  EXPECT_EQ(memory_in_use(), warm);
}

TEST_P(Memory, IsFlatOverAThousandContexts) {
  const auto at_first = memory_in_use();
  for (int i = 0; i < 16; ++i) use_a_context();
  const auto with_a_full_table = memory_in_use();
  for (int i = 0; i < 1000; ++i) use_a_context();
  EXPECT_EQ(memory_in_use(), with_a_full_table);
  drop_contexts();
  EXPECT_EQ(memory_in_use(), at_first);
}

TEST_P(Memory, IsGivenBackIfAnyOpenClCallFails) { fail_each_step(driver.calls_to_failure); }
TEST_P(Memory, IsGivenBackIfAnyAllocationFails) { fail_each_step(allocations_to_failure); }

INSTANTIATE_TEST_SUITE_P(, Memory,
                         testing::Values(Interface{"native", native}, Interface{"clblast", clblast},
                                         Interface{"clblas", clblas}),
                         [](const auto& test) { return test.param.name; });

// It has one context, for the life of the process.
TEST(HostBlasMemory, IsFlatOverAMillionCalls) {
  driver.forgetful.set(1);
  std::array<float, 64> x{}, y{};
  const auto call = [&](int count) {
    for (int i = 0, step = 1; i < count; ++i) {
      const int n = 1 + i % x.size();
      const float alpha = 2;
      saxpy_(&n, &alpha, x.data(), &step, y.data(), &step);
    }
  };
  call(x.size());
  const auto warm = memory_in_use();
  const long arguments = driver.arguments_set;
  call(1'000'000);
  EXPECT_EQ(memory_in_use(), warm);
  EXPECT_GT(driver.arguments_set, arguments + 1'000'000) << "the calls did not reach the driver";
}

}  // namespace
}  // namespace kiln::test
