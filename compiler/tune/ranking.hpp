// Which candidates to measure next.
#pragma once

#include "tune/journal.hpp"

namespace kiln::compiler {

struct Measured {
  const Candidate* candidate;
  const Record* record;
};

// The right candidates that have been timed on the problem, fastest first.
std::vector<Measured> standings(const Study& study, const Problem& problem, const Results& results);

// Lower is sooner: the distance to a measured choice, plus steps for how far that one lags behind the fastest. So the
// search descends one parameter at a time from the fastest choice, and widens when that is stuck.
class Priority {
 public:
  Priority(const Problem& problem, const std::vector<Measured>& measured);
  double operator()(const Candidate& candidate) const;

 private:
  struct Origin {
    const Choice* choice;
    double lag;
  };
  std::vector<Origin> origins_;
};

// The study's candidates in the order to try them when nothing has been measured.
std::vector<Candidate> nearest_first(const Study& study);

}  // namespace kiln::compiler
