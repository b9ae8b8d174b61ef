#include "tune/ranking.hpp"

#include <cmath>

namespace kiln::compiler {
namespace {

// Taking twice as long as the fastest choice counts as this many steps away from it.
constexpr double steps_per_halving = 8;
constexpr double steps_between_patterns = 100;
constexpr int origins_per_pattern = 8;

// About the number of parameters in which two choices differ; a long step counts for more.
double distance(const Choice& from, const Choice& to) {
  if (from.pattern != to.pattern) return steps_between_patterns;
  double steps = 0;
  for (const auto& [name, value] : from.parameters) {
    const std::int64_t other = to.parameters.at(name);
    if (value == other) continue;
    const double doublings = value > 0 && other > 0 ? std::abs(std::log2(static_cast<double>(value) / other)) : 1;
    steps += (1 + doublings) / 2;
  }
  return steps;
}

}  // namespace

std::vector<Measured> standings(const Study& study, const Problem& problem, const Results& results) {
  std::vector<Measured> measured;
  for (const Candidate& candidate : study.candidates) {
    if (const Record* record = results.best_known(problem, candidate)) measured.push_back({&candidate, record});
  }
  std::ranges::sort(measured, {},
                    [](const Measured& entry) { return std::pair(entry.record->ratio(), entry.candidate); });
  return measured;
}

Priority::Priority(const Problem& problem, const std::vector<Measured>& measured) {
  const double fastest = measured.empty() ? 1 : std::min(1.0, measured.front().record->ratio());
  const auto lag = [&](double ratio) { return steps_per_halving * std::log2(ratio / fastest); };
  origins_.push_back({&problem.present.choice, lag(1)});
  std::map<std::string, int> taken;
  for (const auto& [candidate, record] : measured) {
    if (++taken[candidate->choice.pattern] > origins_per_pattern) continue;
    origins_.push_back({&candidate->choice, lag(record->ratio())});
  }
}

double Priority::operator()(const Candidate& candidate) const {
  double least = INFINITY;
  for (const Origin& origin : origins_)
    least = std::min(least, origin.lag + distance(*origin.choice, candidate.choice));
  // Seeds come before everything else, the nearest first.
  return candidate.is_seed ? -1 / (1 + least) : least;
}

std::vector<Candidate> nearest_first(const Study& study) {
  std::multimap<double, const Candidate*> ranked;
  for (const Candidate& candidate : study.candidates) {
    double least = INFINITY;
    for (const Problem& problem : study.problems) least = std::min(least, Priority(problem, {})(candidate));
    ranked.emplace(least, &candidate);
  }
  std::vector<Candidate> candidates;
  for (const auto& [priority, candidate] : ranked) candidates.push_back(*candidate);
  return candidates;
}

}  // namespace kiln::compiler
