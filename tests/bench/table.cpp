// Results as text.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iomanip>
#include <sstream>

#include "results.hpp"

namespace kiln::test {
namespace {

constexpr int kLabelWidth = 38;

std::string time_cell(const Results& results, const Row& row, const std::string& library) {
  const Timing* timing = row.find(library);
  if (!timing) return "-";
  return short_number(timing->seconds * (results.first_calls ? 1e3 : 1e6)) + (timing->fault.empty() ? "" : "!");
}

std::string speed_cell(const Results& results, const Row& row) {
  const Timing* kiln = row.find(kKiln);
  if (!kiln || results.first_calls) return "";
  return short_number((row.flops > 0 ? row.flops : row.bytes) / kiln->seconds / 1e9) +
         (row.flops > 0 ? " GF/s" : " GB/s");
}

// Rows with a note, such as those of forced variants, do not count.
void print_against(const Results& results, const std::string& peer) {
  constexpr std::size_t kWorstShown = 8;
  std::vector<std::pair<double, const Row*>> ratios;
  double logarithms = 0;
  for (const Row& row : results.rows) {
    if (row.ratio(peer) == 0 || !row.note.empty()) continue;
    ratios.emplace_back(row.ratio(peer), &row);
    logarithms += std::log(row.ratio(peer));
  }
  if (ratios.empty()) return;
  std::ranges::sort(ratios);
  const auto losses = std::ranges::count_if(ratios, [](const auto& entry) { return entry.first < 1; });
  const double median = (ratios[(ratios.size() - 1) / 2].first + ratios[ratios.size() / 2].first) / 2;
  std::printf("\nAgainst %s: geometric mean %.2fx, median %.2fx, slower in %td of %zu. The worst:\n", peer.c_str(),
              std::exp(logarithms / static_cast<double>(ratios.size())), median, losses, ratios.size());
  ratios.resize(std::min(kWorstShown, (ratios.size() + 3) / 4));
  for (const auto& [ratio, row] : ratios) {
    std::printf("%8.2fx  %s  %s\n", ratio, row->label.c_str(), row->timings.front().variants.c_str());
  }
}

}  // namespace

std::string short_number(double value) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2) << value;
  return text.str();
}

void print_heading(const Results& results) {
  std::printf("%s, %s interface\n", results.device.c_str(), results.interface.c_str());
  if (results.launch_seconds > 0) {
    std::printf("launch floor %.2f us, copy bandwidth %.1f GB/s\n", results.launch_seconds * 1e6,
                results.copy_bandwidth / 1e9);
  }
  std::printf("\n%-*s %9s %12s", kLabelWidth, results.first_calls ? "first call, ms" : "microseconds a call",
              kKiln.c_str(), "");
  for (const std::string& peer : results.peers) std::printf(" %9s %7s", peer.c_str(), "ratio");
  std::printf("\n");
}

void print_row(const Results& results, const Row& row) {
  std::printf("%-*s %9s %12s", kLabelWidth, row.label.c_str(), time_cell(results, row, kKiln).c_str(),
              speed_cell(results, row).c_str());
  for (const std::string& peer : results.peers) {
    const std::string ratio = row.ratio(peer) > 0 ? short_number(row.ratio(peer)) + "x" : "";
    std::printf(" %9s %7s", time_cell(results, row, peer).c_str(), ratio.c_str());
  }
  std::printf("%s%s\n", row.note.empty() ? "" : "  ", row.note.c_str());
  std::fflush(stdout);
}

void print_summary(const Results& results) {
  for (const std::string& peer : results.peers) print_against(results, peer);
  const char* heading = "\nFaults:\n";
  for (const Row& row : results.rows) {
    for (const Timing& timing : row.timings) {
      if (timing.fault.empty()) continue;
      const std::string what = row.label + (row.note.empty() ? "" : " (" + row.note + ")");
      std::printf("%s  %s on %s: %s\n", heading, timing.library.c_str(), what.c_str(), timing.fault.c_str());
      heading = "";
    }
  }
}

}  // namespace kiln::test
