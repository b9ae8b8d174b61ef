// What libblas.so.3 does with host memory, threads and processes, called through reference BLAS's own header.
#include <cblas-netlib.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>
#include <stdexcept>
#include <thread>

#include "session.hpp"

static bool xerbla_throws = false;

KILN_API void xerbla_(const char* name, const int* position, size_t length) {
  if (xerbla_throws) throw std::invalid_argument(std::string(name, length) + std::to_string(*position));
  reinterpret_cast<decltype(xerbla_)*>(dlsym(RTLD_NEXT, "xerbla_"))(name, position, length);
}

namespace kiln::test {
namespace {

using Doubles = std::vector<double>;

Doubles small_integers(size_t count) {
  std::minstd_rand random(count);
  Doubles values(count);
  for (double& value : values) value = static_cast<int>(random() % 9) - 4;
  return values;
}

double dot_of_ones() {
  const Doubles ones(5, 1);
  return cblas_ddot(5, ones.data(), 1, ones.data(), 1);
}

// Pages whose protection the test chooses, with none before or after.
class Pages {
 public:
  explicit Pages(size_t count) : count_(count) { protect(0, count, PROT_READ | PROT_WRITE); }
  ~Pages() { munmap(start_, (count_ + 2) * size); }
  std::byte* at(size_t page) const { return start_ + (page + 1) * size; }
  void protect(size_t page, size_t count, int access) const { ASSERT_EQ(mprotect(at(page), count * size, access), 0); }

  const size_t size = sysconf(_SC_PAGESIZE);

 private:
  size_t count_;
  std::byte* start_ =
      static_cast<std::byte*>(mmap(nullptr, (count_ + 2) * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

TEST(Host, ReadsInputsFromReadOnlyPagesAndNothingAroundThem) {
  const Pages pages(2);
  const int n = static_cast<int>(pages.size / sizeof(double));
  auto* x = reinterpret_cast<double*>(pages.at(0));
  double* y = x + n;
  std::fill_n(x, 2 * n, 1.0);
  pages.protect(0, 1, PROT_READ);
  cblas_daxpy(n - 1, 2, x + 1, 1, y + 1, 1);
  EXPECT_EQ(cblas_ddot(n, x, 1, y, 1), 3 * n - 2);
}

TEST(Host, DoesNotTouchInputsThatAlphaMakesIrrelevant) {
  Doubles c{1, 2, 3, 4};
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 2, 2, 3, 0, nullptr, 2, nullptr, 3, 2, c.data(), 2);
  EXPECT_EQ(c, (Doubles{2, 4, 6, 8}));
}

TEST(Host, InputsThatOverlapTheOutputAreReadAsTheyWere) {
  constexpr int n = 50000;
  for (const int shift : {-3, 0, 3}) {
    const Doubles before = small_integers(n + 6);
    Doubles found = before, expected = before;
    for (int i = 3; i < n + 3; ++i) expected[i] += 2 * before[i + shift];
    cblas_daxpy(n, 2, &found[3 + shift], 1, &found[3], 1);
    EXPECT_TRUE(found == expected) << shift;
  }
}

// Three 20 x 20 blocks of one matrix, wherever they lie: apart, interleaved or overlapping.
TEST(Host, MultipliesBlocksOfOneMatrix) {
  constexpr int n = 20, ld = 47;
  const Doubles before = small_integers(ld * 64);
  std::minstd_rand random(1);
  for (int round = 0; round < 200; ++round) {
    const size_t a = random() % (ld * 43), b = random() % (ld * 43), c = random() % (ld * 43);
    Doubles found = before, expected = before;
    for (int i = 0; i < n * n * n; ++i) {
      const int row = i % n, col = i / n % n, k = i / (n * n);
      expected[c + row + col * ld] += before[a + row + k * ld] * before[b + k + col * ld];
    }
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, &found[a], ld, &found[b], ld, 1, &found[c], ld);
    ASSERT_TRUE(found == expected) << a << ' ' << b << ' ' << c;
  }
}

// Complex numbers that are aligned only as their parts are take the copying path, as every operand does on a GPU.
// The result must be that of working in place, in the gaps too.
TEST(Host, CopiedOperandsGiveWhatSharedOnesGive) {
  constexpr int m = 9, n = 6, ld = 11, count = 2 * ld * ld;
  const double alpha[] = {2, 1}, zero[] = {0, 0};
  const auto compare = [&](const char* name, const auto& call) {
    std::array<Doubles, 2> results;
    for (const int shift : {0, 1}) {
      Doubles memory = small_integers(3 * count);
      memory.insert(memory.begin(), shift, 0);
      call(&memory[shift], &memory[shift + count], &memory[shift + 2 * count]);
      results[shift].assign(memory.begin() + shift, memory.end());
    }
    EXPECT_TRUE(results[0] == results[1] && results[0] != small_integers(3 * count)) << name;
  };
  for (const auto layout : {CblasRowMajor, CblasColMajor}) {
    compare("gemm", [&](auto a, auto b, auto c) {
      cblas_zgemm(layout, CblasConjTrans, CblasNoTrans, m, n, 4, alpha, a, ld, b, ld, zero, c, ld);
    });
    compare("gbmv", [&](auto a, auto x, auto y) {
      cblas_zgbmv(layout, CblasTrans, m, n, 1, 3, alpha, a, ld, x, -2, alpha, y, 3);
    });
    for (const auto uplo : {CblasUpper, CblasLower}) {
      compare("herk", [&](auto a, auto, auto c) { cblas_zherk(layout, uplo, CblasNoTrans, m, n, 2, a, ld, 0, c, ld); });
      compare("hpr2", [&](auto x, auto y, auto a) { cblas_zhpr2(layout, uplo, m, alpha, x, -1, y, 2, a); });
      compare("tbmv",
              [&](auto a, auto x, auto) { cblas_ztbmv(layout, uplo, CblasNoTrans, CblasNonUnit, m, 2, a, ld, x, -3); });
    }
  }
  compare("axpy", [&](auto x, auto y, auto) { cblas_zaxpy(m, alpha, x, 0, y, -2); });
  compare("axpy", [&](auto x, auto y, auto) { cblas_zaxpy(m, alpha, x, 2, y, 0); });
}

// The one element of the upper triangle starts on a page that is out of reach.
TEST(Host, CopyingLeavesTheOtherTriangleAlone) {
  const Pages pages(4);
  const int ld = static_cast<int>(pages.size / 8) + 1;
  std::byte* corner = pages.at(3) + 8;
  std::byte* c = corner - 16 * (ld + 1);
  pages.protect(2, 1, PROT_NONE);
  const double a[] = {1, 0, 2, 0};
  cblas_zherk(CblasColMajor, CblasLower, CblasNoTrans, 2, 1, 1, a, 2, 1, c, ld);
  EXPECT_EQ(*reinterpret_cast<double*>(c), 1);
  EXPECT_EQ(*reinterpret_cast<double*>(corner), 4);
}

TEST(Host, ThreadsUpdateInterleavedVectors) {
  constexpr int thread_count = 4, n = 1000, rounds = 100;
  const Doubles ones(2 * n, 1);
  Doubles y(2 * thread_count * n + 1);
  for (const int shift : {0, 1}) {
    std::ranges::fill(y, 0);
    std::vector<std::jthread> threads(thread_count);
    for (int i = 0; i < thread_count; ++i) {
      threads[i] = std::jthread([&, i] {
        const double alpha[] = {1, 0};
        for (int round = 0; round < rounds; ++round)
          cblas_zaxpy(n, alpha, ones.data(), 1, &y[shift + 2 * i], thread_count);
      });
    }
    threads.clear();
    EXPECT_EQ(std::ranges::count(y, rounds), y.size() - 1);
  }
}

TEST(Host, AProgramsXerblaMayThrow) {
  double a = 0;
  xerbla_throws = true;
  try {
    cblas_dger(CblasRowMajor, 1, 2, 1, &a, 1, &a, 1, &a, 1);
    ADD_FAILURE() << "the leading dimension was accepted";
  } catch (const std::invalid_argument& error) {
    EXPECT_STREQ(error.what(), "DGER  9");
  }
  xerbla_throws = false;
  EXPECT_EQ(dot_of_ones(), 5);
}

// Each statement runs in a program of its own, which has not used OpenCL yet.
struct HostProcess : testing::Test {
  HostProcess() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  // Ends as a child does that computes a dot product. The alarm turns a hang into a failure.
  [[noreturn]] static void end_like_child() {
    if (fork() == 0) {
      alarm(60);
      _exit(dot_of_ones() == 5 ? 0 : 1);
    }
    int status = 0;
    wait(&status);
    _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
  }

  static void compute_on(const char* device) {
    setenv("KILN_DEVICE", device, 1);
    std::exit(dot_of_ones() == 5 ? 0 : 1);
  }
};

TEST_F(HostProcess, ChildWorksIfForkedBeforeTheFirstCall) {
  EXPECT_EXIT(end_like_child(), testing::ExitedWithCode(0), "");
}

TEST_F(HostProcess, ChildStopsIfForkedAfterACall) {
  EXPECT_EXIT((dot_of_ones(), end_like_child()), testing::ExitedWithCode(128 + SIGABRT), "forked");
}

TEST_F(HostProcess, ChildStopsIfTheParentUsedOpenclByItself) {
  EXPECT_EXIT((Session().upload({1}), end_like_child()), testing::ExitedWithCode(128 + SIGABRT), "forked");
}

TEST_F(HostProcess, KilnDeviceChoosesTheDevice) {
  EXPECT_EXIT(compute_on("CPU"), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(compute_on(""), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(compute_on(Device("cpu").name().substr(2).c_str()), testing::ExitedWithCode(0), "");
  EXPECT_DEATH(compute_on("abacus"), "KILN_DEVICE=abacus names no device.*\n  0: ");
  EXPECT_DEATH(compute_on("99"), "KILN_DEVICE=99 names no device");
}

TEST_F(HostProcess, TheDefaultHandlersEndTheProgram) {
  double a = 0;
  EXPECT_EXIT(cblas_dgemv(CblasColMajor, CblasNoTrans, 2, 1, 1, &a, 1, &a, 0, 1, &a, 1), testing::ExitedWithCode(1),
              "Parameter 6 to routine DGEMV was incorrect");
  EXPECT_EXIT(cblas_dgemv(CblasRowMajor, CBLAS_TRANSPOSE{}, 1, 1, 1, &a, 1, &a, 1, 1, &a, 1),
              testing::ExitedWithCode(1), "Parameter 2 to routine cblas_dgemv was incorrect");
}

// Runs where there is no pack.
TEST_F(HostProcess, WithoutPackStopsAndSaysHowToBuildOne) { EXPECT_DEATH(dot_of_ones(), "kiln pack"); }

}  // namespace
}  // namespace kiln::test
