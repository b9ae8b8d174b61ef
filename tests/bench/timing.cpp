#include "timing.hpp"

#include <algorithm>

namespace kiln::test {

double time_round(const Call& call, Memory& memory, Index count) {
  const auto start = Clock::now();
  int failures = 0;
  for (Index i = 0; i < count; ++i) failures += call() != 0;
  memory.finish();
  const double seconds = seconds_since(start);
  if (failures > 0) throw std::runtime_error("a repeated call failed");
  return seconds / static_cast<double>(count);
}

double time_calls(const Call& call, Memory& memory, double budget, const std::function<void()>& reset) {
  constexpr double kMostCalls = 1000, kLongestRound = 0.02, kSlowCall = 0.5;
  const double round_seconds = std::min(budget / 6, kLongestRound);
  const auto start = Clock::now();
  Index count = 1;
  double estimate = 0;
  do {
    estimate = time_round(call, memory, count);
    count = static_cast<Index>(std::clamp(round_seconds / estimate, 1., kMostCalls));
    reset();
  } while (seconds_since(start) < budget / 6);
  // Waking up is lost in so long a call.
  if (estimate > std::max(kSlowCall, budget)) return estimate;

  std::vector<double> rounds;
  while (rounds.size() < 3 || seconds_since(start) < budget) {
    rounds.push_back(time_round(call, memory, count));
    reset();
  }
  std::ranges::sort(rounds);
  return (rounds[(rounds.size() - 1) / 2] + rounds[rounds.size() / 2]) / 2;
}

}  // namespace kiln::test
