// Inputs for kernels/functions.h, and what each row must give.
#pragma once

#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

namespace kiln::test {

constexpr long double pi = std::numbers::pi_v<long double>;

// The argument is reduced exactly, so that zeros are zeros.
inline long double sin_pi(long double x) {
  const long double turn = remainderl(x, 2);
  const long double folded = fabsl(turn) > 0.5L ? copysignl(1, turn) - turn : turn;
  return folded == 0 ? copysignl(0, x) : sinl(pi * folded);
}
inline long double cos_pi(long double x) { return sin_pi(0.5L - fabsl(remainderl(x, 2))); }

struct Expected {
  const char* expression;
  long double value;
  double allowed_error;
};

template <class Real>
std::vector<Expected> expected_rows(long double x, long double y, int n) {
  int whole = 0;
  long double part = 0;
  return {
#define ROW(expression, exact, in_float, in_double) \
  {#expression, static_cast<long double>(exact), std::vector<double>{in_float, in_double}[sizeof(Real) / 8]},
#include "kernels/functions.h"
#undef ROW
  };
}

// In units in the last place. Infinity counts as the power of two after the largest number.
template <class Real>
long double error_of(Real result, long double exact) {
  using Limits = std::numeric_limits<Real>;
  if (std::isnan(result) || std::isnan(exact)) return std::isnan(result) && std::isnan(exact) ? 0 : HUGE_VALL;
  const long double top = ldexpl(1, Limits::max_exponent);
  const auto bounded = [&](long double value) { return fmaxl(-top, fminl(value, top)); };
  const int exponent = std::max(ilogbl(fminl(fabsl(exact), Limits::max())), Limits::min_exponent - 1);
  return ldexpl(fabsl(bounded(result) - bounded(exact)), Limits::digits - 1 - exponent);
}

// Triples of x, y and n: each pair of special values, then random ones of moderate size and of every size.
template <class Real>
std::vector<Real> math_inputs(int random_count) {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> special{Limits::quiet_NaN()};
  for (const Real size : std::vector<Real>{0, Limits::denorm_min(), Limits::min() / 3, Limits::min(), 0.5, 1, 1.5, 2, 3,
                                           100, Limits::max(), Limits::infinity()}) {
    special.insert(special.end(), {size, -size});
  }
  std::mt19937 random(1);
  const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  const auto draw = [&](bool moderate) {
    const int exponent =
        moderate ? between(-2, 10) : between(Limits::min_exponent - Limits::digits, Limits::max_exponent);
    return std::ldexp(std::uniform_real_distribution<Real>(-1, 1)(random), exponent);
  };
  std::vector<Real> inputs;
  for (const Real x : special) {
    for (const Real y : special) inputs.insert(inputs.end(), {x, y, Real(between(-20, 20))});
  }
  for (int i = 0; i < random_count; ++i) {
    inputs.insert(inputs.end(), {draw(i % 4 < 2), draw(i % 2 == 0), Real(between(-20, 20))});
  }
  return inputs;
}

}  // namespace kiln::test
