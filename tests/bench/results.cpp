#include "results.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace kiln::test {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timing, library, variants, seconds, fault)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Row, label, note, flops, bytes, timings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Results, device, interface, peers, first_calls, launch_seconds, copy_bandwidth, rows)

const Timing* Row::find(const std::string& library) const {
  const auto found = std::ranges::find(timings, library, &Timing::library);
  return found != timings.end() && found->seconds > 0 ? &*found : nullptr;
}

double Row::ratio(const std::string& peer) const {
  return is_right() && find(kKiln) && find(peer) ? find(peer)->seconds / find(kKiln)->seconds : 0;
}

std::string to_json(const Results& results) { return nlohmann::json(results).dump(); }

Results results_from_json(const std::string& text) {
  auto results = nlohmann::json::parse(text).get<Results>();
  for (const Row& row : results.rows) {
    if (row.timings.empty()) throw std::runtime_error(row.label + " has no timings");
  }
  return results;
}

}  // namespace kiln::test
