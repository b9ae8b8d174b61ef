// What libclBLAS.so.2 does besides computing: set-up, queues, status codes and transfers.
#include "session.hpp"
// After session.hpp, which chooses the OpenCL version.
#include <clBLAS.h>
#include <dlfcn.h>

#include <numeric>

namespace kiln::test {
namespace {

struct Clblas : testing::Test, Session {
  Clblas() { clblasSetup(); }
  ~Clblas() override { clblasTeardown(); }

  clblasStatus twice(cl_mem x) { return clblasSscal(2, 2, x, 0, 1, 1, &queue, 0, nullptr, nullptr); }
  cl_event gate() const { return clCreateUserEvent(device.context(), nullptr); }
};

cl_int state_of(cl_event event) {
  cl_int state = CL_COMPLETE;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
  return state;
}

// Checks that `event` waits for `gate`, lets it complete, and releases both.
void open_gate(cl_event gate, cl_event event) {
  EXPECT_GT(state_of(event), CL_RUNNING);
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_EQ(clWaitForEvents(1, &event), CL_SUCCESS);
  clReleaseEvent(event);
  clReleaseEvent(gate);
}

TEST_F(Clblas, ReportsItsVersion) {
  cl_uint major = 0, minor = 0, patch = 1;
  EXPECT_EQ(clblasGetVersion(&major, &minor, &patch), clblasSuccess);
  EXPECT_EQ((std::vector{major, minor, patch}), (std::vector<cl_uint>{2, 12, 0}));
}

TEST_F(Clblas, SetUpAndTeardownRepeat) {
  cl_mem x = upload({1, 2});
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(clblasSetup(), clblasSuccess);
    EXPECT_EQ(twice(x), clblasSuccess);
    clblasTeardown();
    EXPECT_EQ(twice(x), clblasNotInitialized);
    clblasTeardown();
  }
  EXPECT_EQ(download(x), (Floats{8, 16}));
}

TEST_F(Clblas, TeardownLetsWaitingWorkComplete) {
  cl_mem x = upload({1, 2});
  cl_event start = gate(), done = nullptr;
  ASSERT_EQ(clblasSscal(2, 2, x, 0, 1, 1, &queue, 1, &start, &done), clblasSuccess);
  clblasTeardown();
  open_gate(start, done);
  EXPECT_EQ(download(x), (Floats{2, 4}));
}

TEST_F(Clblas, EveryQueueGetsAnEventThatCoversTheResult) {
  const Queue other = device.make_queue();
  cl_command_queue queues[] = {other.get(), queue};
  cl_mem x = upload({1, 2});
  cl_event start = gate(), events[2] = {};
  ASSERT_EQ(clblasSscal(2, 2, x, 0, 1, 2, queues, 1, &start, events), clblasSuccess);
  open_gate(start, events[1]);
  EXPECT_EQ(state_of(events[0]), CL_COMPLETE);
  clReleaseEvent(events[0]);

  ASSERT_EQ(clblasSscal(2, 2, x, 0, 1, 2, queues, 0, nullptr, nullptr), clblasSuccess);
  EXPECT_EQ(download(x), (Floats{4, 8}));
}

TEST_F(Clblas, RefusesBadQueuesAndOptionsBeforeEnqueueing) {
  cl_mem x = upload({1, 2});
  const Session elsewhere;
  cl_command_queue mixed[] = {queue, elsewhere.queue}, with_null[] = {queue, nullptr};
  EXPECT_EQ(clblasSscal(2, 2, x, 0, 1, 0, &queue, 0, nullptr, nullptr), clblasInvalidValue);
  EXPECT_EQ(clblasSscal(2, 2, x, 0, 1, 1, nullptr, 0, nullptr, nullptr), clblasInvalidValue);
  EXPECT_EQ(clblasSscal(2, 2, x, 0, 1, 2, mixed, 0, nullptr, nullptr), clblasInvalidContext);
  EXPECT_EQ(clblasSscal(2, 2, x, 0, 1, 2, with_null, 0, nullptr, nullptr), clblasInvalidCommandQueue);
  EXPECT_EQ(clblasSscal(2, 2, x, 0, 1, 1, &queue, 1, nullptr, nullptr), clblasInvalidEventWaitList);
  EXPECT_EQ(clblasSscal(3, 2, x, 0, 1, 1, &queue, 0, nullptr, nullptr), clblasInsufficientMemVecX);
  EXPECT_EQ(clblasSnrm2(2, x, 2, x, 0, 1, nullptr, 1, &queue, 0, nullptr, nullptr), clblasInsufficientMemVecY);
  EXPECT_EQ(clblasCherk(clblasColumnMajor, clblasUpper, clblasTrans, 1, 1, 1, x, 0, 1, 0, x, 0, 1, 1, &queue, 0,
                        nullptr, nullptr),
            clblasInvalidValue);
  EXPECT_EQ(download(x), (Floats{1, 2}));
}

// Runs where there is no pack.
TEST_F(Clblas, WithoutPackSaysHowToBuildOne) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(twice(upload({1, 2})), clblasBuildProgramFailure);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("kiln pack"), std::string::npos);
}

// Both OpenCL drop-ins keep their handles in the same way, and this program does not link the other one.
TEST(Unload, WorkCompletesAndTheLibraryLoadsAgain) {
  using Sscal = int(size_t, float, cl_mem, size_t, size_t, cl_command_queue*, cl_event*);
  Session session;
  cl_mem x = session.upload({1, 2});
  for (int round = 0; round < 3; ++round) {
    void* library = dlopen(KILN_CLBLAST, RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
    EXPECT_EQ(reinterpret_cast<Sscal*>(dlsym(library, "CLBlastSscal"))(2, 2, x, 0, 1, &session.queue, nullptr), 0);
    EXPECT_EQ(dlclose(library), 0);
  }
  EXPECT_EQ(session.download(x), (Floats{8, 16}));
}

// Transfers go from a 5 x 6 matrix to a 7 x 4 one, both with offsets and padding.
struct Transfers : Clblas, testing::WithParamInterface<clblasOrder> {
  static constexpr size_t bytes = sizeof(float), a_offset = 11, lda = 8, b_offset = 3, ldb = 9;
  const clblasOrder order = GetParam();
  Floats a = Floats(64);
  const Floats blank = Floats(70, -1);

  Transfers() { std::iota(a.begin(), a.end(), 0); }

  size_t at(size_t ld, size_t row, size_t col) const {
    return order == clblasRowMajor ? row * ld + col : row + col * ld;
  }

  // B once a block of it has taken `value(row, col)`.
  Floats with_block(size_t top, size_t left, size_t rows, size_t cols, const auto& value) const {
    Floats b = blank;
    for (size_t row = 0; row < rows; ++row) {
      for (size_t col = 0; col < cols; ++col) b[b_offset + at(ldb, top + row, left + col)] = value(row, col);
    }
    return b;
  }

  // Runs a helper's blocking form and its Async form. `call(form, b, rest...)` adds the trailing arguments.
  template <bool to_host>
  void expect_both(auto blocking, auto async, const auto& call, const Floats& expected) {
    for (const bool is_async : {false, true}) {
      Floats host = blank;
      cl_mem buffer = upload(blank);
      const auto b = std::get<to_host ? 0 : 1>(std::tuple(host.data(), buffer));
      if (is_async) {
        cl_event start = gate(), done = nullptr;
        ASSERT_EQ(call(async, b, queue, 1, &start, &done), clblasSuccess);
        open_gate(start, done);
      } else {
        ASSERT_EQ(call(blocking, b, queue, 0, nullptr), clblasSuccess);
      }
      EXPECT_EQ(to_host ? host : download(buffer), expected) << (is_async ? "Async" : "blocking");
    }
  }
};

TEST_P(Transfers, MoveVectors) {
  Floats expected = blank;
  std::copy_n(&a[a_offset], 5, &expected[b_offset]);
  const auto from = [](auto source) {
    return [=](auto form, auto b, auto... rest) { return form(5, bytes, source, a_offset, b, b_offset, rest...); };
  };
  expect_both<false>(clblasWriteVector, clblasWriteVectorAsync, from(a.data()), expected);
  expect_both<true>(clblasReadVector, clblasReadVectorAsync, from(upload(a)), expected);
  expect_both<false>(clblasCopyVector, clblasCopyVectorAsync, from(upload(a)), expected);
}

TEST_P(Transfers, MoveMatrices) {
  const Floats expected = with_block(0, 0, 5, 4, [&](size_t i, size_t j) { return a[a_offset + at(lda, i, j)]; });
  const auto from = [&](auto source) {
    return [=, this](auto form, auto b, auto... rest) {
      return form(order, 5, 4, bytes, source, a_offset, lda, b, b_offset, ldb, rest...);
    };
  };
  expect_both<false>(clblasWriteMatrix, clblasWriteMatrixAsync, from(a.data()), expected);
  expect_both<true>(clblasReadMatrix, clblasReadMatrixAsync, from(upload(a)), expected);
  expect_both<false>(clblasCopyMatrix, clblasCopyMatrixAsync, from(upload(a)), expected);
}

TEST_P(Transfers, MoveBlocks) {
  for (const size_t rows : {3, 0}) {
    const Floats expected =
        with_block(4, 1, rows, 2, [&](size_t i, size_t j) { return a[a_offset + at(lda, 2 + i, 3 + j)]; });
    const auto from = [&](auto source) {
      return [=, this](auto form, auto b, auto... rest) {
        return form(order, bytes, source, a_offset, lda, 5, 6, 2, 3, b, b_offset, ldb, 7, 4, 4, 1, rows, 2, rest...);
      };
    };
    expect_both<false>(clblasWriteSubMatrix, clblasWriteSubMatrixAsync, from(a.data()), expected);
    expect_both<true>(clblasReadSubMatrix, clblasReadSubMatrixAsync, from(upload(a)), expected);
    expect_both<false>(clblasCopySubMatrix, clblasCopySubMatrixAsync, from(upload(a)), expected);
  }
}

TEST_P(Transfers, Fill) {
  const float value = 7;
  const auto constant = [&](size_t, size_t) { return value; };
  Floats run = blank;
  std::fill_n(&run[b_offset], 9, value);
  expect_both<false>(
      clblasFillVector, clblasFillVectorAsync,
      [&](auto form, auto b, auto... rest) { return form(9, bytes, b, b_offset, &value, rest...); }, run);
  const auto matrix = [&](size_t ld, size_t rows, size_t cols) {
    return [=, this, &value](auto form, auto b, auto... rest) {
      return form(order, bytes, b, b_offset, ld, rows, cols, &value, rest...);
    };
  };
  expect_both<false>(clblasFillMatrix, clblasFillMatrixAsync, matrix(3, 3, 3), run);
  expect_both<false>(clblasFillMatrix, clblasFillMatrixAsync, matrix(ldb, 7, 4), with_block(0, 0, 7, 4, constant));
  expect_both<false>(
      clblasFillSubMatrix, clblasFillSubMatrixAsync,
      [&](auto form, auto b, auto... rest) {
        return form(order, bytes, b, b_offset, ldb, 7, 4, 2, 1, 5, 3, &value, rest...);
      },
      with_block(2, 1, 5, 3, constant));
}

TEST_P(Transfers, RefuseBlocksThatDoNotFit) {
  cl_mem b = upload(blank);
  const auto write = [&](size_t ld, size_t top, size_t left) {
    return clblasWriteSubMatrix(order, bytes, a.data(), 0, lda, 5, 6, 0, 0, b, 0, ld, 7, 4, top, left, 3, 2, queue, 0,
                                nullptr);
  };
  EXPECT_EQ(write(ldb, 5, 0), clblasInvalidValue);
  EXPECT_EQ(write(ldb, 0, 3), clblasInvalidValue);
  EXPECT_EQ(write(ldb, SIZE_MAX, 0), clblasInvalidValue);
  EXPECT_EQ(write(3, 0, 0), clblasInvalidValue);
  EXPECT_EQ(clblasFillMatrix(order, bytes, b, 0, 10, 9, 9, a.data(), queue, 0, nullptr), clblasInvalidValue);
  EXPECT_EQ(download(b), blank);
}

TEST_P(Transfers, Allocate) {
  const size_t line = order == clblasRowMajor ? 6 : 5, lines = 30 / line;
  size_t ld = 0, size = 0;
  cl_int error = -1;
  ASSERT_EQ(clblasMatrixSizeInfo(order, 5, 6, bytes, 2, &ld, &size), clblasSuccess);
  EXPECT_EQ(std::pair(ld, size), std::pair(line + 2, (line + 2) * lines * bytes));

  const Buffer padded(clblasCreateMatrix(device.context(), order, 5, 6, bytes, 1, &ld, &size, &error),
                      clReleaseMemObject);
  ASSERT_EQ(error, CL_SUCCESS);
  EXPECT_EQ(std::pair(ld, size), std::pair(line + 1, (line + 1) * lines * bytes));
  EXPECT_EQ(download(as_mem(padded)).size() * bytes, size);

  EXPECT_EQ(clblasCreateMatrixWithLd(device.context(), order, 5, 6, bytes, line - 1, nullptr, &error), nullptr);
  EXPECT_EQ(error, clblasInvalidValue);
  EXPECT_EQ(clblasMatrixSizeInfo(order, SIZE_MAX / 2, 6, bytes, 0, nullptr, nullptr), clblasInvalidValue);

  const Buffer copied(clblasCreateMatrixFromHost(device.context(), order, 5, 6, bytes, ldb, a.data(), a_offset, lda,
                                                 queue, 0, nullptr, &error),
                      clReleaseMemObject);
  ASSERT_EQ(error, CL_SUCCESS);
  const Floats found = download(as_mem(copied));
  for (size_t i = 0; i < 30; ++i) EXPECT_EQ(found[at(ldb, i % 5, i / 5)], a[a_offset + at(lda, i % 5, i / 5)]);
}

INSTANTIATE_TEST_SUITE_P(Clblas, Transfers, testing::Values(clblasRowMajor, clblasColumnMajor));

}  // namespace
}  // namespace kiln::test
