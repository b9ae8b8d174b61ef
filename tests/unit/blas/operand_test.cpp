// The operand checks, against the positions that BLAS defines, found one element at a time.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <limits>
#include <set>

#include "routine.hpp"
#include "unit/runtime/fake_driver.hpp"

namespace kiln::test {
namespace {

using blas::Access;
using blas::Operands;

template <class Check>
kiln_status status_of(const Check& check) {
  try {
    check();
    return KILN_OK;
  } catch (const Error& error) {
    EXPECT_EQ(error.operand(), 'a');
    return error.status();
  }
}

Index between(Index low, Index high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

// Where CBLAS keeps an element of the matrix as stored, or -1 if it does not.
Index blas_position(const kiln_matrix& m, Index i, Index j) {
  const bool by_rows = m.flags & KILN_ROW_MAJOR, lower = m.flags & KILN_LOWER, upper = m.flags & KILN_UPPER;
  if ((lower && j > i) || (upper && i > j)) return -1;
  const Index n = m.rows, below = upper ? 0 : m.below, above = lower ? 0 : m.above;
  if (m.flags & KILN_PACKED) {
    if (by_rows) return m.offset + (lower ? i * (i + 1) / 2 + j : i * (2 * n - i - 1) / 2 + j);
    return m.offset + (upper ? j * (j + 1) / 2 + i : j * (2 * n - j - 1) / 2 + i);
  }
  if (!(m.flags & KILN_BANDED)) return m.offset + (by_rows ? i * m.ld + j : j * m.ld + i);
  if (i - j > below || j - i > above) return -1;
  return m.offset + (by_rows ? i * m.ld + below + j - i : j * m.ld + above + i - j);
}

RC_GTEST_PROP(OperandChecks, AViewFindsEveryElementAndTheSmallestBufferIsEnough, ()) {
  const unsigned triangle = *rc::gen::element<unsigned>(0, KILN_LOWER, KILN_UPPER);
  const unsigned storage = *rc::gen::element<unsigned>(0, KILN_BANDED, triangle ? KILN_PACKED : 0);
  kiln_matrix m{nullptr, KILN_F64, between(1, 9), between(1, 9), 0, between(0, 5)};
  m.flags = triangle | storage | between(0, KILN_ROW_MAJOR | KILN_TRANSPOSE);
  if (triangle) m.cols = m.rows;
  m.below = between(0, 11), m.above = between(0, 11);
  const Index band = (triangle == KILN_UPPER ? 0 : m.below) + (triangle == KILN_LOWER ? 0 : m.above) + 1;
  const Index least_ld = storage == KILN_BANDED ? band : m.flags & KILN_ROW_MAJOR ? m.cols : m.rows;
  m.ld = least_ld + between(0, 2);

  const blas::Matrix seen = Operands(nullptr).matrix('a', &m, Access::read);
  const View view = m.flags & KILN_TRANSPOSE ? transposed(seen.view) : seen.view;
  Index last = 0;
  for (Index i = 0; i < m.rows; ++i) {
    for (Index j = 0; j < m.cols; ++j) {
      RC_ASSERT((is_stored(view, i, j) ? position(view, i, j) : -1) == blas_position(m, i, j));
      last = std::max(last, blas_position(m, i, j));
    }
  }

  _cl_context context;
  const auto status_with = [&](Index bytes) {
    _cl_mem buffer(&context, bytes);
    m.buffer = &buffer;
    return status_of([&] { Operands(&context).matrix('a', &m, Access::read); });
  };
  RC_ASSERT(status_with(8 * last + 8) == KILN_OK);
  RC_ASSERT(status_with(8 * last + 7) == KILN_BUFFER_TOO_SMALL);
  m.ld = least_ld - 1;
  RC_ASSERT(status_with(1 << 20) == (storage == KILN_PACKED ? KILN_OK : KILN_INVALID_STRIDE));
}

RC_GTEST_PROP(OperandChecks, ABatchOfOutputsIsRefusedExactlyWhenItOverlaps, ()) {
  kiln_matrix m{nullptr, KILN_F32, between(1, 3), between(1, 3), between(3, 12), 0, unsigned(between(0, 1))};
  m.batch_stride = between(0, 20);
  const bool strided = between(0, 1);
  std::vector<Index> offsets(between(1, 4));
  std::set<Index> taken;
  for (Index item = 0; item < std::ssize(offsets); ++item) {
    offsets[item] = strided ? item * m.batch_stride : between(0, 40);
    for (Index i = 0; i < m.rows * m.cols; ++i) taken.insert(offsets[item] + blas_position(m, i % m.rows, i / m.rows));
  }
  const auto status = [&](Access access) {
    const Operands operands(nullptr);
    return status_of([&] {
      strided ? operands.matrix('a', &m, access, std::ssize(offsets)) : operands.matrices('a', &m, access, offsets);
    });
  };
  const bool apart = std::ssize(taken) == m.rows * m.cols * std::ssize(offsets);
  RC_ASSERT(status(Access::write) == (apart ? KILN_OK : KILN_INVALID_STRIDE));
  RC_ASSERT(status(Access::read) == KILN_OK);
}

TEST(OperandChecks, VectorsRunEitherWayFromTheLowestPosition) {
  _cl_context context;
  _cl_mem buffer(&context, 4 * 9);
  const Operands operands(&context);
  for (const Index stride : {3, -3}) {
    kiln_vector x{&buffer, KILN_F32, 3, stride, 2};
    EXPECT_EQ(operands.vector('a', &x).run.offset, stride > 0 ? 2 : 8);
    x.offset = 3;
    EXPECT_EQ(status_of([&] { operands.vector('a', &x); }), KILN_BUFFER_TOO_SMALL);
  }
  const kiln_vector repeated{&buffer, KILN_F32, 1000, 0, 8}, every_third{&buffer, KILN_F32, 2, 3};
  EXPECT_EQ(operands.vector('a', &repeated).size, 1000);
  const auto batch = [&](std::vector<Index> offsets) {
    return status_of([&] { operands.vectors('a', &every_third, Access::write, offsets); });
  };
  EXPECT_EQ(batch({2, 0, 1}), KILN_OK);
  EXPECT_EQ(batch({3, 0, 1}), KILN_INVALID_STRIDE);
  EXPECT_EQ(batch({6, 1}), KILN_BUFFER_TOO_SMALL);
}

TEST(OperandChecks, NonsenseIsRefusedWithoutOverflow) {
  constexpr Index huge = std::numeric_limits<Index>::max();
  _cl_context context, other;
  _cl_mem buffer(&context, 1 << 20), foreign(&other, 1 << 20), image(&context, 1 << 20, CL_MEM_OBJECT_IMAGE2D);
  const std::vector<std::pair<kiln_matrix, kiln_status>> cases{
      {{&buffer, KILN_F32, -1, 2, 2}, KILN_INVALID_SIZE},
      {{&buffer, KILN_F32, huge, huge, huge}, KILN_INVALID_SIZE},
      {{&buffer, KILN_F32, 2, 2, 2, -1}, KILN_INVALID_SIZE},
      {{&buffer, KILN_F32, 2, 2, 2, huge}, KILN_BUFFER_TOO_SMALL},
      {{&buffer, KILN_F32, 2, 5, Index{1} << 62}, KILN_BUFFER_TOO_SMALL},
      {{&buffer, KILN_F32, 2, 2, 9, huge, KILN_BANDED, 1, 1}, KILN_BUFFER_TOO_SMALL},
      {{&buffer, KILN_F32, 2, 2, 9, 0, KILN_BANDED, huge, huge}, KILN_INVALID_SIZE},
      {{&buffer, KILN_F32, 2, 2, 2, 0, 0, 0, 0, huge}, KILN_BUFFER_TOO_SMALL},
      {{&buffer, KILN_F32, 2, 2, 2, 8, 0, 0, 0, -4}, KILN_INVALID_STRIDE},
      {{&buffer, KILN_F32, 2, 3, 2, 0, KILN_LOWER}, KILN_INVALID_SIZE},
      {{&buffer, KILN_F32, 2, 2, 2, 0, KILN_LOWER | KILN_UPPER}, KILN_INVALID_ARGUMENT},
      {{&buffer, KILN_F32, 2, 2, 2, 0, KILN_SYMMETRIC}, KILN_INVALID_ARGUMENT},
      {{&buffer, KILN_F32, 2, 2, 2, 0, 1 << 20}, KILN_INVALID_ARGUMENT},
      {{&buffer, KILN_U32, 2, 2, 2}, KILN_INVALID_ARGUMENT},
      {{nullptr, KILN_F32, 2, 2, 2}, KILN_INVALID_BUFFER},
      {{&foreign, KILN_F32, 2, 2, 2}, KILN_INVALID_BUFFER},
      {{&image, KILN_F32, 2, 2, 2}, KILN_INVALID_BUFFER},
      {{nullptr, KILN_F32, 0, 2, 0, huge}, KILN_OK}};
  for (const auto& entry : cases) {
    EXPECT_EQ(status_of([&] { Operands(&context).matrix('a', &entry.first, Access::read, 3); }), entry.second)
        << "case " << &entry - cases.data();
  }
  EXPECT_EQ(status_of([&] { Operands(&context).matrix('a', nullptr, Access::read); }), KILN_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace kiln::test
