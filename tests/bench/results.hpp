// What a run measured, and the forms that it is shown in.
#pragma once

#include <string>
#include <vector>

namespace kiln::test {

inline const std::string kKiln = "Kiln";

// One library on one case.
struct Timing {
  std::string library;
  std::string variants;  // that the loader offered to Kiln's planners, through the native interface
  double seconds = 0;    // a call; zero if it did not run
  std::string fault;     // why it did not run, or what is wrong with its result
};

// Kiln comes first, then the peers that have the routine.
struct Row {
  std::string label;  // the case as typed
  std::string note;   // a forced variant, or the state of the driver's cache
  double flops = 0;   // zero where memory sets the pace
  double bytes = 0;
  std::vector<Timing> timings;

  bool is_right() const { return timings.front().fault.empty(); }
  // Null unless the library ran.
  const Timing* find(const std::string& library) const;
  // How many times faster Kiln is than the peer, or zero if there is no comparison.
  double ratio(const std::string& peer) const;
};

struct Results {
  std::string device;
  std::string interface;
  std::vector<std::string> peers;
  bool first_calls = false;
  double launch_seconds = 0;  // of an empty kernel, back to back
  double copy_bandwidth = 0;  // bytes read and written a second
  std::vector<Row> rows;
};

std::string to_json(const Results& results);
Results results_from_json(const std::string& text);

// Three significant digits, and no exponent.
std::string short_number(double value);
void print_heading(const Results& results);
void print_row(const Results& results, const Row& row);
// Each peer's geometric mean and worst cases, and every fault.
void print_summary(const Results& results);

// As SVG.
std::string draw_chart(const Results& results);

}  // namespace kiln::test
