// The kinds of run. Each prints its rows as they come.
#pragma once

#include "contenders.hpp"
#include "results.hpp"

namespace kiln::test {

// Names the device and the peers and, if `with_limits`, measures the launch floor and the copy bandwidth.
Results survey(const Settings& settings, bool with_limits);
void time_repeated_calls(const Settings& settings, const std::vector<std::string>& labels, Results& results);
void time_first_calls(const Settings& settings, const std::vector<std::string>& labels, Results& results);

}  // namespace kiln::test
