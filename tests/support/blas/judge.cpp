#include "judge.hpp"

#include <numeric>

namespace kiln::test {
namespace {

bool is_exact(const Case& c) {
  using enum Operation;
  const Operation op = c.routine->operation;
  if (op == swap || op == copy || op == im2col || op == find || c.data == Data::identity) return true;
  return c.data == Data::integers && !c.routine->is_solve() && op != nrm2 && op != rotg && op != rotmg;
}

Extended power_of_two(int exponent) { return std::ldexp(Extended{1}, exponent); }

}  // namespace

Range View::span(Index row) const {
  Index left = operand->below, right = operand->above;
  if (operand->flags & (KILN_SYMMETRIC | KILN_HERMITIAN)) left = right = std::max(left, right);
  if (is_transposed) std::swap(left, right);
  const Index first = std::clamp<Index>(row - left, 0, cols());
  return {first, std::clamp(row + right + 1, first, cols())};
}

Number View::operator()(Index row, Index col) const {
  const unsigned flags = operand->flags;
  if (row == col && flags & KILN_UNIT_DIAGONAL) return 1;
  const bool mirrored = flags & (KILN_SYMMETRIC | KILN_HERMITIAN) && !is_stored(row, col);
  if (is_transposed != mirrored) std::swap(row, col);
  const Number value = (*reader)(operand->position(item, row, col));
  if (row == col && flags & KILN_HERMITIAN) return value.real();
  return is_conjugated != (mirrored && flags & KILN_HERMITIAN) ? std::conj(value) : value;
}

Judge::Judge(const Case& c, const std::vector<Operand>& operands, std::vector<Reader> before, std::vector<Reader> after,
             Index effort)
    : case_(c),
      operands_(operands),
      before_(std::move(before)),
      after_(std::move(after)),
      effort_(effort),
      exact_(is_exact(c)),
      random_(c.seed) {}

void Judge::start_item(Index item, Index effort) {
  item_ = item;
  effort_ = effort;
}

View Judge::view(char name, const std::vector<Reader>& readers) const {
  const std::size_t index = index_of(operands_, name);
  const Operand& operand = operands_[index];
  return {&operand, &readers[index], item_, (operand.flags & KILN_TRANSPOSE) != 0,
          (operand.flags & KILN_CONJUGATE) != 0};
}

std::vector<Index> Judge::sample(Index size, Index count) {
  count = std::max<Index>(count, 4);
  std::vector<Index> chosen(std::min(size, count));
  std::iota(chosen.begin(), chosen.end(), 0);
  if (size <= count) return chosen;
  for (Index i = 1; i < count; ++i) chosen[i] = random_.between(i * size / count, (i + 1) * size / count - 1);
  chosen.back() = size - 1;
  return chosen;
}

Extended Judge::tolerance(kiln_dtype stored, const Sum& right) const {
  const Operation op = case_.routine->operation;
  const Dtype& compute =
      about(op == Operation::dsdot || op == Operation::sdsdot ? KILN_F64 : about(case_.dtype).compute);
  const Dtype& result = about(stored);
  // A complex term takes two roundings for each part, and tensor cores truncate their float sums of 16-bit products.
  const Extended slack = about(case_.dtype).bytes == 2 ? 4 : is_complex(case_.dtype) ? 2 : 1;
  const Extended underflow = (right.terms + 2) * right.gain * power_of_two(compute.min_exponent - compute.digits + 1);
  const Extended arithmetic = slack * (right.error_units() * power_of_two(-compute.digits) + underflow);
  const Extended least = power_of_two(result.min_exponent - result.digits + 1);
  // A solve feeds on its own stored results, so each of its terms carries their rounding.
  if (case_.routine->is_solve())
    return arithmetic + 4 * (right.size * power_of_two(-result.digits) + right.gain * least);
  return arithmetic + magnitude(right.value) * power_of_two(-result.digits) + least;
}

void Judge::expect(const View& result, Index row, Index col, const Sum& right) const {
  if (result.is_transposed) std::swap(row, col);
  const Operand& operand = *result.operand;
  const Number got = (*result.reader)(operand.position(result.item, row, col));
  const bool real = row == col && operand.flags & KILN_HERMITIAN;
  const Wide value = real ? right.value.real() : right.value;
  const Number nearest = rounded(operand.dtype, Number(value));

  bool good = got == nearest;
  if (!good && !is_finite(nearest)) {
    // Whether a complex product of an Inf is Inf or NaN, and in which part, depends on the order of its factors.
    good = is_complex(case_.dtype) ? !is_finite(got) : std::isnan(got.real()) && std::isnan(nearest.real());
  } else if (!good && !exact_) {
    const Extended bound = tolerance(operand.dtype, right);
    good = std::abs(got.real() - value.real()) <= bound && std::abs(got.imag() - value.imag()) <= (real ? 0 : bound);
  }
  if (good) return;
  const std::string item = case_.batch > 1 ? " of item " + std::to_string(result.item) : "";
  throw Mismatch(operand.name + ("(" + std::to_string(row)) + "," + std::to_string(col) + ")" + item + " is " +
                 to_text(got) + ", not " + to_text(nearest));
}

}  // namespace kiln::test
