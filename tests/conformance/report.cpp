#include "report.hpp"

#include <condition_variable>
#include <iostream>

#include "support/blas/judge.hpp"

namespace kiln::test {

Report::Report(Index shown, Index patience, bool verbose)
    : shown_(shown), patience_(patience), verbose_(verbose), watchdog_(std::bind_front(&Report::watch, this)) {
  std::cout << std::unitbuf;
}

void Report::attempt(const std::string& group, const std::string& label, const std::function<void()>& check) {
  std::unique_lock lock(mutex_);
  running_[std::this_thread::get_id()] = {label, std::chrono::steady_clock::now()};
  if (verbose_) std::cout << label << '\n';
  lock.unlock();
  try {
    check();
    lock.lock();
    ++passed_;
    driver_failures_ = 0;
  } catch (const std::exception& error) {
    lock.lock();
    ++failed_;
    if (++failures_[group] <= shown_) std::cout << "FAIL " << label << "  " << error.what() << '\n';
    // A kernel that faults on a GPU takes its context with it, and all later failures say nothing new.
    constexpr Index most_driver_failures = 24;
    if (!dynamic_cast<const Mismatch*>(&error) && ++driver_failures_ == most_driver_failures)
      abandon("the driver fails");
  }
  running_.erase(std::this_thread::get_id());
}

void Report::watch(const std::stop_token& stop) {
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  while (!never.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
    for (const auto& [thread, check] : running_) {
      if (std::chrono::steady_clock::now() - check.start > patience_) abandon("a check hangs");
    }
  }
}

void Report::abandon(const char* reason) {
  std::cout << "stopping, because " << reason << ". Under way:\n";
  for (const auto& [thread, check] : running_) std::cout << "  " << check.label << '\n';
  ++failed_;
  std::_Exit(summarise());
}

int Report::summarise() {
  for (const auto& [group, count] : failures_) {
    if (count > shown_) std::cout << group << ": " << count << " failures\n";
  }
  std::cout << passed_ << " passed, " << failed_ << " failed\n";
  return failed_ == 0 && passed_ > 0 ? 0 : 1;
}

int Report::finish() {
  const std::lock_guard lock(mutex_);
  return summarise();
}

}  // namespace kiln::test
