#include "support/parallel.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace kiln::compiler {
namespace {

class ProgressBar {
 public:
  ProgressBar(std::string_view activity, std::size_t total) : activity_(activity), total_(total) { draw(); }
  ~ProgressBar() {
    if (visible_) std::fputs("\r\x1b[K", stderr);
  }

  void advance() {
    const std::lock_guard lock(mutex_);
    ++done_;
    draw();
  }

 private:
  void draw() const {
    constexpr std::size_t width = 30;
    if (!visible_) return;
    fmt::print(stderr, "\r{} [{:<{}}] {}/{}", activity_, std::string(width * done_ / total_, '='), width, done_,
               total_);
  }

  std::string_view activity_;
  std::size_t total_;
  std::size_t done_ = 0;
  bool visible_ = total_ > 1 && isatty(STDERR_FILENO) != 0;
  std::mutex mutex_;
};

}  // namespace

unsigned processor_count() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void for_each_in_parallel(std::string_view activity, std::size_t count, unsigned jobs,
                          const std::function<void(std::size_t)>& work) {
  ProgressBar progress(activity, count);
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next = 0;
  const auto take_work = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        work(i);
        progress.advance();
      } catch (...) {
        failures[i] = std::current_exception();
        next = count;
      }
    }
  };
  std::vector<std::jthread> threads;
  while (threads.size() < std::min<std::size_t>(jobs, count)) threads.emplace_back(take_work);
  threads.clear();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace kiln::compiler
