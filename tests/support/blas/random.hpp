// A seeded generator (SplitMix64) whose draws, unlike those of <random>'s distributions, are the same everywhere.
#pragma once

#include <initializer_list>

#include "support/number.hpp"

namespace kiln::test {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  // Both ends are included.
  Index between(Index least, Index most) { return least + static_cast<Index>(next() % (most - least + 1)); }
  bool one_in(Index count) { return between(1, count) == 1; }
  // In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  template <class List>
  auto pick(const List& choices) {
    return choices.begin()[between(0, choices.size() - 1)];
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return pick<std::initializer_list<T>>(choices);
  }

 private:
  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  std::uint64_t state_;
};

}  // namespace kiln::test
