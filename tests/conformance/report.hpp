// Counts results from all threads, and prints the failures.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "support/number.hpp"

namespace kiln::test {

class Report {
 public:
  // At most `shown` failures are printed for each group. A check that takes `patience` seconds ends the program.
  Report(Index shown, Index patience, bool verbose);

  // Runs one check, which fails by throwing. `label` is what repeats it.
  void attempt(const std::string& group, const std::string& label, const std::function<void()>& check);
  // Prints the totals, and gives the program's exit status.
  int finish();

 private:
  struct Running {
    std::string label;
    std::chrono::steady_clock::time_point start;
  };

  void watch(const std::stop_token& stop);
  int summarise();
  [[noreturn]] void abandon(const char* reason);

  Index shown_;
  std::chrono::seconds patience_;
  bool verbose_;
  std::mutex mutex_;
  Index passed_ = 0, failed_ = 0;
  Index driver_failures_ = 0;  // since the last pass
  std::map<std::string, Index> failures_;
  std::map<std::thread::id, Running> running_;
  std::jthread watchdog_;
};

}  // namespace kiln::test
