// A sum of products in extended precision, with what it takes to bound the error of computing it in a dtype.
#pragma once

#include <cmath>

#include "support/number.hpp"

namespace kiln::test {

using Extended = long double;
using Wide = std::complex<Extended>;

template <class T>
Extended magnitude(std::complex<T> value) {
  return Extended{std::abs(value.real())} + std::abs(value.imag());
}

// The textbook product. Real factors stay real, so that an Inf does not breed a NaN in an imaginary part of zero.
inline Wide times(Wide a, Wide b) {
  if (a.imag() == 0 && b.imag() == 0) return a.real() * b.real();
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

struct Sum {
  Wide value = 0;
  Extended size = 0;     // the sum of the terms' magnitudes
  Extended squares = 0;  // and of their squares
  Extended gain = 1;     // how much a term that underflows is magnified afterwards
  Index terms = 0;

  Sum& add(Wide a, Wide b = 1) {
    const Extended term = magnitude(a) * magnitude(b);
    value += times(a, b);
    size += term;
    squares += term * term;
    ++terms;
    return *this;
  }

  Sum& add(const Sum& other) {
    value += other.value;
    size += other.size;
    squares += other.squares;
    gain = std::max(gain, other.gain);
    terms += other.terms;
    return *this;
  }

  Sum& scale(Wide factor) {
    const Extended growth = magnitude(factor);
    value = times(value, factor);
    size *= growth;
    squares *= growth * growth;
    gain *= std::max<Extended>(1, growth);
    return *this;
  }

  // In units of roundoff. Each product and scaling errs in proportion to its size. The roundings of the additions add
  // up like a random walk, in proportion to the partial sums, which the result and the terms' norm bound between them.
  // The worst-case bound of terms * size would let a deep sum lose whole terms unnoticed.
  Extended error_units() const {
    return 4 * size + 3 * std::sqrt(static_cast<Extended>(terms)) * (magnitude(value) + std::sqrt(squares));
  }
};

}  // namespace kiln::test
