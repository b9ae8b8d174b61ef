// What libclblast.so.1 does besides computing, called through CLBlast's own headers.
#include "session.hpp"
// After session.hpp, which chooses the OpenCL version.
#include <clblast.h>
#include <clblast_c.h>

#include <complex>
#include <thread>

namespace kiln::test {
namespace {

constexpr auto columns = CLBlastLayoutColMajor;
constexpr auto plain = CLBlastTransposeNo;

struct Clblast : testing::Test, Session {};

// Doubles a vector in the session's context.
void expect_scal_works(Session& session) {
  cl_mem x = session.upload({1, 2, 3});
  EXPECT_EQ(CLBlastSscal(3, 2, x, 0, 1, &session.queue, nullptr), CLBlastSuccess);
  EXPECT_EQ(session.download(x), (Floats{2, 4, 6}));
}

cl_uint references(const Session& session) {
  return ask<cl_uint>(clGetContextInfo, session.device.context(), CL_CONTEXT_REFERENCE_COUNT);
}

// Makes the drop-in open a handle without enqueueing anything, so that the context's references change at once.
void touch(Session& session) { EXPECT_EQ(CLBlastSscal(0, 2, nullptr, 0, 1, &session.queue, nullptr), CLBlastSuccess); }

TEST_F(Clblast, StatusNamesTheOperandAtFault) {
  cl_mem big = upload(Floats(16));
  cl_mem small = upload(Floats(3));
  const auto gemm = [&](cl_mem a, size_t lda, cl_mem b, size_t ldb, cl_mem c, size_t ldc) {
    return CLBlastSgemm(columns, plain, plain, 4, 4, 4, 1, a, 0, lda, b, 0, ldb, 0, c, 0, ldc, &queue, nullptr);
  };
  EXPECT_EQ(gemm(big, 3, big, 4, big, 4), CLBlastInvalidLeadDimA);
  EXPECT_EQ(gemm(big, 4, big, 3, big, 4), CLBlastInvalidLeadDimB);
  EXPECT_EQ(gemm(big, 4, big, 4, big, 3), CLBlastInvalidLeadDimC);
  EXPECT_EQ(gemm(small, 4, big, 4, big, 4), CLBlastInsufficientMemoryA);
  EXPECT_EQ(gemm(big, 4, small, 4, big, 4), CLBlastInsufficientMemoryB);
  EXPECT_EQ(gemm(big, 4, big, 4, small, 4), CLBlastInsufficientMemoryC);
  EXPECT_EQ(gemm(nullptr, 4, big, 4, big, 4), CLBlastInvalidMatrixA);
  EXPECT_EQ(gemm(big, 4, nullptr, 4, big, 4), CLBlastInvalidMatrixB);
  EXPECT_EQ(gemm(big, 4, big, 4, nullptr, 4), CLBlastInvalidMatrixC);

  const auto dot = [&](cl_mem result, size_t offset, cl_mem x, cl_mem y) {
    return CLBlastSdot(4, result, offset, x, 0, 1, y, 0, 1, &queue, nullptr);
  };
  EXPECT_EQ(dot(small, 0, small, big), CLBlastInsufficientMemoryX);
  EXPECT_EQ(dot(small, 0, big, small), CLBlastInsufficientMemoryY);
  EXPECT_EQ(dot(small, 3, big, big), CLBlastInsufficientMemoryScalar);
  EXPECT_EQ(dot(small, 0, nullptr, big), CLBlastInvalidVectorX);
  EXPECT_EQ(dot(small, 0, big, nullptr), CLBlastInvalidVectorY);
  EXPECT_EQ(dot(nullptr, 0, big, big), CLBlastInvalidVectorScalar);
}

TEST_F(Clblast, StatusUsesTheCallersNamesWhenKilnReordersOperands) {
  cl_mem big = upload(Floats(16));
  cl_mem small = upload(Floats(3));
  constexpr auto upper = CLBlastTriangleUpper;
  const auto symm = [&](cl_mem a, cl_mem b) {
    return CLBlastSsymm(columns, CLBlastSideRight, upper, 4, 4, 1, a, 0, 4, b, 0, 4, 0, big, 0, 4, &queue, nullptr);
  };
  EXPECT_EQ(symm(small, big), CLBlastInsufficientMemoryA);
  EXPECT_EQ(symm(big, small), CLBlastInsufficientMemoryB);
  EXPECT_EQ(CLBlastSsyrk(columns, upper, plain, 4, 4, 1, small, 0, 4, 0, big, 0, 4, &queue, nullptr),
            CLBlastInsufficientMemoryA);
  EXPECT_EQ(CLBlastSsyrk(columns, upper, plain, 4, 4, 1, big, 0, 4, 0, small, 0, 4, &queue, nullptr),
            CLBlastInsufficientMemoryC);
  EXPECT_EQ(CLBlastSsyr(columns, upper, 4, 1, small, 0, 1, big, 0, 4, &queue, nullptr), CLBlastInsufficientMemoryX);
}

TEST_F(Clblast, RefusesArgumentsThatMeanNothing) {
  cl_mem x = upload({1, 2, 3, 4});
  cl_command_queue no_queue = nullptr;
  EXPECT_EQ(CLBlastSscal(4, 2, x, 0, 1, nullptr, nullptr), CLBlastInvalidCommandQueue);
  EXPECT_EQ(CLBlastSscal(4, 2, x, 0, 1, &no_queue, nullptr), CLBlastInvalidCommandQueue);
  EXPECT_EQ(CLBlastSscal(SIZE_MAX, 2, x, 0, 1, &queue, nullptr), CLBlastInvalidDimension);
  EXPECT_EQ(clblast::Ger(clblast::Layout{7}, 1, 1, 1.0F, x, 0, 1, x, 1, 1, x, 2, 1, &queue),
            clblast::StatusCode::kInvalidValue);
  EXPECT_EQ(CLBlastSaxpyBatched(1, nullptr, x, nullptr, 1, x, nullptr, 1, 2, &queue, nullptr), CLBlastInvalidValue);
  EXPECT_EQ(download(x), (Floats{1, 2, 3, 4}));
}

TEST_F(Clblast, ResultOffsetsCountWhatClblastCounts) {
  cl_mem x = upload({0, 0, 3, 4});
  cl_mem result = upload(Floats(6, -1));
  ASSERT_EQ(clblast::Nrm2<std::complex<float>>(2, result, 1, x, 0, 1, &queue), clblast::StatusCode::kSuccess);
  ASSERT_EQ(CLBlastScasum(2, result, 2, x, 0, 1, &queue, nullptr), CLBlastSuccess);
  ASSERT_EQ(CLBlastiCamin(2, result, 1, x, 0, 1, &queue, nullptr), CLBlastSuccess);
  EXPECT_EQ(download(result), (Floats{-1, 0, 5, -1, 7, -1}));
}

TEST_F(Clblast, GemmWorksWithTheWorkspaceItAsksForAndWithLess) {
  constexpr size_t n = 300;
  size_t bytes = SIZE_MAX;
  ASSERT_EQ(CLBlastSGemmTempBufferSize(columns, plain, plain, n, n, n, 0, n, 0, n, 0, n, &queue, &bytes),
            CLBlastSuccess);
  ASSERT_LT(bytes, size_t{64} << 20);
  cl_mem ones = upload(Floats(n * n, 1));
  for (const size_t floats : {bytes / sizeof(float) + 1, size_t{1}}) {
    cl_mem c = upload(Floats(n * n));
    ASSERT_EQ(CLBlastSgemmWithTempBuffer(columns, plain, plain, n, n, n, 1, ones, 0, n, ones, 0, n, 0, c, 0, n, &queue,
                                         nullptr, upload(Floats(floats))),
              CLBlastSuccess);
    EXPECT_EQ(download(c), Floats(n * n, n));
  }
}

TEST_F(Clblast, TuningIsRefused) {
  std::unordered_map<std::string, size_t> parameters;
  constexpr auto single = clblast::Precision::kSingle;
  constexpr auto refused = clblast::StatusCode::kNotImplemented;
  EXPECT_EQ(clblast::OverrideParameters(device.id(), "Xgemm", single, parameters), refused);
  EXPECT_EQ(clblast::RetrieveParameters(device.id(), "Xgemm", single, parameters), refused);
  EXPECT_EQ(clblast::TuneXaxpy<float>(&queue, 64, 1, parameters), refused);
  EXPECT_EQ(CLBlastOverrideParameters(device.id(), "Xgemm", CLBlastPrecisionSingle, 0, nullptr, nullptr),
            CLBlastNotImplemented);
}

// A loaded program holds a reference to its context.
TEST_F(Clblast, FillCacheLoadsKernelsAndClearCacheReleasesThem) {
  ASSERT_EQ(CLBlastClearCache(), CLBlastSuccess);
  EXPECT_EQ(CLBlastFillCache(device.id()), CLBlastSuccess);
  const cl_uint unused = references(*this);
  touch(*this);
  const cl_uint opened = references(*this);
  ASSERT_EQ(clblast::FillCache(device.id()), clblast::StatusCode::kSuccess);
  EXPECT_GT(references(*this), opened + 20);
  ASSERT_EQ(clblast::ClearCache(), clblast::StatusCode::kSuccess);
  EXPECT_EQ(references(*this), unused);
  expect_scal_works(*this);
}

TEST(ClblastContexts, OnlyTheSixteenUsedLastAreKept) {
  std::vector<Session> sessions(18);
  const cl_uint unused = references(sessions[0]);
  for (Session& session : sessions) {
    touch(session);
    touch(sessions[0]);
  }
  for (size_t i = 0; i < sessions.size(); ++i) EXPECT_EQ(references(sessions[i]) == unused, i == 1 || i == 2) << i;
  for (Session& session : sessions) expect_scal_works(session);
}

TEST(ClblastContexts, ThreadsWorkWhileHandlesAreDropped) {
  std::vector<Session> sessions(4);
  std::vector<std::jthread> threads;
  threads.reserve(sessions.size());
  for (Session& session : sessions) {
    threads.emplace_back([&session] {
      for (int round = 0; round < 40; ++round) {
        expect_scal_works(session);
        if (round % 8 == 0) CLBlastClearCache();
      }
    });
  }
}

// Runs where there is no pack.
TEST_F(Clblast, WithoutPackSaysOnceHowToBuildOne) {
  cl_mem x = upload({1});
  testing::internal::CaptureStderr();
  EXPECT_EQ(CLBlastSscal(1, 2, x, 0, 1, &queue, nullptr), CLBlastDatabaseError);
  const std::string message = testing::internal::GetCapturedStderr();
  EXPECT_TRUE(message.find(device.name()) != std::string::npos && message.find("kiln pack") != std::string::npos)
      << message;

  testing::internal::CaptureStderr();
  EXPECT_EQ(CLBlastSscal(1, 2, x, 0, 1, &queue, nullptr), CLBlastDatabaseError);
  EXPECT_EQ(CLBlastFillCache(device.id()), CLBlastDatabaseError);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace kiln::test
