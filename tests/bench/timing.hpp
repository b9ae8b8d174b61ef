// The one way in which everything here is timed.
#pragma once

#include <chrono>

#include "support/blas/library.hpp"

namespace kiln::test {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Issues `count` calls back to back, and gives the seconds a call until all are complete.
double time_round(const Call& call, Memory& memory, Index count);

// Warms up, then gives the median over rounds. It takes about `budget` seconds, or a few calls if they are longer.
// `reset` runs between rounds, off the clock.
double time_calls(const Call& call, Memory& memory, double budget, const std::function<void()>& reset = [] {});

}  // namespace kiln::test
