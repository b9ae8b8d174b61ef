// One run of the program: its settings, its device, and the threads that share out its jobs.
#pragma once

#include "report.hpp"
#include "support/blas/library.hpp"

namespace kiln::test {

struct Settings {
  std::string device, pack, interface;
  std::string routines, variants;  // as for matches()
  std::string dtypes;              // their letters
  Index depth, largest, seed, threads;
  Index shown, patience;
  bool verbose;
};

// Whether the name fits one of some shell patterns with commas between them.
bool matches(const std::string& patterns, const std::string& name);

struct TypedRoutine {
  const Routine* routine;
  kiln_dtype dtype;
};

class Session {
 public:
  using Job = std::function<void(Library&)>;

  explicit Session(const Settings& settings);

  const Settings& settings() const { return settings_; }
  const Device& device() const { return device_; }
  Report& report() { return report_; }
  // The routines that the settings ask for and the device has the types for.
  const std::vector<TypedRoutine>& chosen() const { return chosen_; }
  bool is_chosen(const Case& c) const;
  // A seed that depends only on the run's seed and the name, so that a filter changes no case.
  std::uint64_t seed_for(const std::string& name) const;

  // Runs the jobs on at most `threads` threads. Each thread has a library of its own, with its own queue.
  void run(const std::vector<Job>& jobs, Index threads);
  // Runs and reports one case, unless the interface cannot express it. `variant` is the one being forced, if any.
  void check(Case c, Library& library, const std::string& variant = "") {
    check(std::move(c), library, device_, variant);
  }
  void check(Case c, Library& library, const Device& device, const std::string& variant = "");
  std::set<std::string> symbols_used() const;

 private:
  Settings settings_;
  Device device_;
  Report report_;
  std::vector<TypedRoutine> chosen_;
  std::vector<std::unique_ptr<Library>> libraries_;
};

}  // namespace kiln::test
