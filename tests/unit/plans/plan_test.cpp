// For random problems, machines and workspace bounds: a plan's steps stay inside the problem, do not overlap, and
// cover all of it. No device is used. Usage: kiln-plan-test PACK...
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <kiln/kiln.hpp>
#include <numeric>
#include <random>
#include <set>

#include "gemm.hpp"
#include "simulator.hpp"
#include "syr2k.hpp"
#include "triangular.hpp"

namespace kiln::test {
namespace {

using blas::Matrix;
using blas::Plan;

// Multiply-adds of one item.
constexpr Index most_work = 3'000'000;

std::vector<Library> libraries;

Index between(Index low, Index high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

// Three sizes in any order, whose product is small enough to work out. Small and large ones are about as likely.
std::array<Index, 3> any_sizes() {
  std::array<Index, 3> sizes{};
  Index room = most_work;
  const Index first = between(0, 2);
  for (Index i = 0; i < 3; ++i) {
    const Index most = std::min(room, *rc::gen::element<Index>(8, 80, 300, 300, 1500));
    room /= sizes[(first + i) % 3] = between(1, most);
  }
  return sizes;
}

enum class Structure { general, triangular, symmetric };
enum class Role { input, output, overwritten, unread };

class Problem {
 public:
  const kiln_dtype dtype = *rc::gen::element(KILN_F32, KILN_F32, KILN_F16);
  Index batch = *rc::gen::element<Index>(1, 1, 1, 2, 3);
  const int alpha = *rc::gen::element(1, -2, 3, 5, 0);

  Matrix operand(Index rows, Index cols, Structure structure, Role role) {
    const bool by_rows = between(0, 1), aligned = between(0, 1), input = role == Role::input || role == Role::unread;
    const Index line = by_rows ? cols : rows, ld = aligned ? round_up(line, 8) : line + between(0, 2);
    const bool repeated = input && between(0, 3) == 0;
    const View view =
        blas::general_view(aligned ? 0 : between(0, 5), 1, ld, repeated ? 0 : ld * (by_rows ? rows : cols));
    Matrix matrix{{reinterpret_cast<cl_mem>(&handles_.at(operand_count_++))},
                  dtype,
                  rows,
                  cols,
                  by_rows ? transposed(view) : view,
                  batch};
    if (structure != Structure::general) (between(0, 1) ? matrix.view.lowest : matrix.view.highest) = 0;
    if (structure == Structure::symmetric) matrix.view.flags = VIEW_MIRRORED;
    if (structure == Structure::triangular && between(0, 1)) matrix.view.flags = VIEW_UNIT;

    RC_LOG() << rows << " x " << cols << (by_rows ? " by rows, ld " : " by columns, ld ") << ld << "\n";
    const bool has_values = role == Role::input || role == Role::output;
    for_each_stored(matrix, [&](Index item, Index row, Index col) {
      const bool on_diagonal = structure == Structure::triangular && row == col;
      if (on_diagonal && matrix.view.flags == VIEW_UNIT) return;
      const auto value = static_cast<Value>(on_diagonal ? 1 : random_());
      simulator_.define(matrix, item, row, col, has_values ? std::optional(value) : std::nullopt, !input);
    });
    return matrix;
  }

  // Every item, a row after another; zeros if it is not to be read.
  std::vector<Value> values(const Matrix& matrix, bool readable = true) {
    std::vector<Value> result(matrix.batch * matrix.rows * matrix.cols);
    for (Index i = 0; readable && i < std::ssize(result); ++i) {
      result[i] =
          simulator_.element(matrix, i / matrix.cols / matrix.rows, i / matrix.cols % matrix.rows, i % matrix.cols);
    }
    return result;
  }

  // Calls `expected(product, index)` for each stored element of C = A B, and requires that it holds.
  template <class Expected>
  static void check_product(const std::vector<Value>& a, const std::vector<Value>& b_transposed, const Matrix& c,
                            Expected expected) {
    const Index k = std::ssize(a) / c.rows / c.batch;
    for_each_stored(c, [&](Index item, Index row, Index col) {
      const Value* a_row = a.data() + (item * c.rows + row) * k;
      const Value product =
          std::inner_product(a_row, a_row + k, b_transposed.data() + (item * c.cols + col) * k, Value{0});
      if (!expected(product, (item * c.rows + row) * c.cols + col)) RC_FAIL("an element is wrong");
    });
  }

  template <class Planner>
  void solve(const Planner& planner) {
    kiln_library* library = libraries.at(between(0, std::ssize(libraries) - 1)).get();
    const blas::Machine machine{*rc::gen::element<Index>(1, 2, 3, 16, 132), between(8, 200), between(16, 400)};
    const Index bound = between(0, Index{1} << between(10, 24));
    Plan plan(library, machine, bound, *rc::gen::arbitrary<bool>());
    planner(plan);
    RC_ASSERT(plan.workspace_bytes() <= bound);
    for (const blas::Launch& launch : plan.launches()) RC_LOG() << kiln_variant_name(launch.variant.get()) << '\n';
    RC_CLASSIFY(plan.scratch_bytes() > 0, "scratch");
    RC_CLASSIFY(plan.uses_counters(), "counters");
    RC_CLASSIFY(!plan.images().empty(), "images");
    RC_CLASSIFY(plan.launches().size() > 3, "many launches");
    simulator_.run(plan);
  }

  Role input_role() const { return alpha == 0 ? Role::unread : Role::input; }

 private:
  template <class Visit>
  static void for_each_stored(const Matrix& matrix, Visit visit) {
    for (Index item = 0; item < matrix.batch; ++item) {
      for (Index col = 0; col < matrix.cols; ++col) {
        for (Index row = 0; row < matrix.rows; ++row) {
          if (is_stored(matrix.view, row, col)) visit(item, row, col);
        }
      }
    }
  }

  Simulator simulator_{dtype};
  std::minstd_rand random_;
  std::array<char, 3> handles_{};
  int operand_count_ = 0;
};

RC_GTEST_PROP(Plans, Gemm, ()) {
  Problem problem;
  auto [m, n, k] = any_sizes();
  std::array<Structure, 3> structure{};
  const Index special = between(0, 5);
  if (special < 2) {
    structure[special] = *rc::gen::element(Structure::triangular, Structure::symmetric);
    const Index order = between(1, 400), other = between(1, std::min<Index>(400, most_work / (order * order)));
    k = order;
    m = special == 0 ? order : other;
    n = special == 0 ? other : order;
  } else if (special == 2) {
    structure[2] = Structure::symmetric;
    m = n = std::min(m, n);
  }
  const int beta = *rc::gen::element(0, 1, 7);
  const Matrix a = problem.operand(m, k, structure[0], problem.input_role());
  const Matrix b = problem.operand(k, n, structure[1], problem.input_role());
  const Matrix c = problem.operand(m, n, structure[2], beta == 0 ? Role::overwritten : Role::output);
  const auto before = problem.values(c, beta != 0);
  problem.solve([&](Plan& plan) { plan_gemm(plan, problem.alpha, a, b, beta, c); });
  const auto after = problem.values(c);
  Problem::check_product(
      problem.values(a, problem.alpha != 0), problem.values(b.transposed(), problem.alpha != 0), c,
      [&](Value product, Index i) { return after[i] == problem.alpha * product + beta * before[i]; });
}

RC_GTEST_PROP(Plans, Syr2k, ()) {
  Problem problem;
  problem.batch = 1;
  const Index n = between(1, 300), k = between(1, 20);
  const Matrix a = problem.operand(n, k, Structure::general, problem.input_role());
  const Matrix b = problem.operand(n, k, Structure::general, problem.input_role());
  const Matrix c = problem.operand(n, n, Structure::symmetric, Role::output);
  auto rest = problem.values(c);
  problem.solve([&](Plan& plan) { plan_syr2k(plan, problem.alpha, a, b, 1, c); });
  const auto after = problem.values(c), a_rows = problem.values(a, problem.alpha != 0),
             b_rows = problem.values(b, problem.alpha != 0);
  Problem::check_product(a_rows, b_rows, c, [&](Value product, Index i) {
    rest[i] += problem.alpha * product;
    return true;
  });
  Problem::check_product(b_rows, a_rows, c,
                         [&](Value product, Index i) { return after[i] == problem.alpha * product + rest[i]; });
}

// A solve with one column is trsv's.
void check_triangular(bool solve) {
  Problem problem;
  const Index m = between(1, *rc::gen::element<Index>(100, 100, 700));
  const Index n = between(solve ? 2 : 1, std::min<Index>(600, most_work / (m * m)));
  const bool read = problem.alpha != 0;
  const Matrix a = problem.operand(m, m, Structure::triangular, problem.input_role());
  const Matrix b = problem.operand(m, n, Structure::general, read ? Role::output : Role::overwritten);
  const auto before = problem.values(b, read), before_transposed = problem.values(b.transposed(), read);
  problem.solve([&](Plan& plan) { (solve ? blas::plan_trsm : blas::plan_trmm)(plan, problem.alpha, a, b); });
  const auto after = problem.values(b);
  if (solve && read) {
    Problem::check_product(problem.values(a), problem.values(b.transposed()), b,
                           [&](Value product, Index i) { return product == problem.alpha * before[i]; });
  } else {
    Problem::check_product(problem.values(a, read), before_transposed, b,
                           [&](Value product, Index i) { return after[i] == problem.alpha * product; });
  }
}

RC_GTEST_PROP(Plans, Trmm, ()) { check_triangular(false); }
RC_GTEST_PROP(Plans, Trsm, ()) { check_triangular(true); }

kiln_library* open_preferring(const char* path, const std::string& text) {
  setenv("KILN_PREFER", text.c_str(), 1);
  kiln_library* library = nullptr;
  check(kiln_open_target(path, nullptr, &library));
  return libraries.emplace_back(library).get();
}

// Some patterns are chosen only for problems too large to work out here, so each is also forced in turn.
void open_with_each_pattern(const char* path) {
  const kiln_library* library = open_preferring(path, "");
  std::set<std::string> patterns;
  for (std::size_t i = 0; kiln_variant_at(library, i); ++i) {
    const std::string name = kiln_variant_name(kiln_variant_at(library, i));
    if (name.starts_with("gemm/")) patterns.insert(name.substr(0, name.find('.') + 1));
  }
  for (const std::string& pattern : patterns) open_preferring(path, pattern);
}

}  // namespace
}  // namespace kiln::test

int main(int argc, char** argv) try {
  testing::InitGoogleTest(&argc, argv);
  std::for_each(argv + 1, argv + argc, kiln::test::open_with_each_pattern);
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
