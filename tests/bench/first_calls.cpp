// Times the first call of a fresh process, whose context and operands are ready.
#include <cstdlib>
#include <filesystem>
#include <kiln/blas.hpp>

#include "process.hpp"
#include "runs.hpp"
#include "timing.hpp"
#include "workload.hpp"

namespace kiln::test {
namespace {

// An empty folder for PoCL's and NVIDIA's caches of compiled code.
class DriverCache {
 public:
  DriverCache() : path_(std::filesystem::temp_directory_path() / "kiln-bench-XXXXXX") {
    if (!mkdtemp(path_.data())) throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
  }
  DriverCache(const DriverCache&) = delete;
  DriverCache& operator=(const DriverCache&) = delete;
  ~DriverCache() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  void use() const {
    for (const char* variable : {"POCL_CACHE_DIR", "CUDA_CACHE_PATH"}) setenv(variable, path_.c_str(), 1);
  }

 private:
  std::string path_;
};

// Peers and drop-ins set themselves up in their first call. The native interface has a step of its own for that.
double time_opening(const Settings& settings, const Device& device) {
  const auto start = Clock::now();
  const Blas blas = open_blas(device.context(), device.id(), settings.pack.empty() ? nullptr : settings.pack.c_str());
  return seconds_since(start);
}

Timing first_call(const Settings& settings, const std::string& name, Case c) {
  const Device device(settings.device);
  const double opening = name == kKiln && settings.interface == "native" ? time_opening(settings, device) : 0;
  const auto library = open_contender(name, settings, device);
  if (!library->adapt(c)) return {name};
  const Trial trial(c, false);
  const Buffers buffers = trial.upload(library->memory());
  const auto start = Clock::now();
  const Call call = library->bind(c, buffers, {});
  const int status = call();
  library->memory().finish();
  const double seconds = opening + seconds_since(start);
  return {.library = name, .seconds = status == 0 ? seconds : 0, .fault = find_fault(trial, *library, buffers, status)};
}

Timing in_fresh_process(const Settings& settings, const std::string& name, const Case& c, const DriverCache& cache) {
  Timing timing;
  const std::string failure = run_in_child(
      [&](const Channel& send) {
        cache.use();
        send(to_json({.rows = {{.timings = {first_call(settings, name, c)}}}}));
      },
      [&](const std::string& line) { timing = results_from_json(line).rows.at(0).timings.at(0); }, settings.timeout);
  return failure.empty() ? timing : Timing{.library = name, .fault = failure};
}

}  // namespace

void time_first_calls(const Settings& settings, const std::vector<std::string>& labels, Results& results) {
  std::vector<std::string> names = results.peers;
  names.insert(names.begin(), kKiln);
  for (const std::string& label : labels) {
    const std::vector<DriverCache> caches(names.size());
    for (const char* state : {"empty cache", "warm cache"}) {
      Row row = empty_row(label);
      row.note = state;
      for (std::size_t i = 0; i < names.size(); ++i) {
        row.timings.push_back(in_fresh_process(settings, names[i], repeatable_case(label), caches[i]));
      }
      print_row(results, results.rows.emplace_back(std::move(row)));
    }
  }
}

}  // namespace kiln::test
