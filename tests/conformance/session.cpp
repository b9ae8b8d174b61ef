#include "session.hpp"

#include <fnmatch.h>

#include <atomic>
#include <future>

#include "execute.hpp"

namespace kiln::test {
namespace {

// How many multiplications the reference may spend.
Index effort_for(const Case& c, Index depth) {
  constexpr Index usual = 300'000, most = 10'000'000;
  // Two worst errors compare fairly only over many outputs.
  if (c.rival) return most / 3;
  const Index share = c.routine->has_matrix() ? c.m * c.n * std::max(c.k, std::min(c.m, c.n)) * c.batch / 100 : 0;
  return std::min(most, std::max(usual * depth, share));
}

}  // namespace

bool matches(const std::string& patterns, const std::string& name) {
  return std::ranges::any_of(split(patterns, ','), [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), FNM_EXTMATCH) == 0;
  });
}

Session::Session(const Settings& settings)
    : settings_(settings), device_(settings.device), report_(settings.shown, settings.patience, settings.verbose) {
  const bool has_double = device_.info<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  for (const Routine& routine : routines()) {
    const bool wide = routine.operation == Operation::dsdot || routine.operation == Operation::sdsdot;
    for (const kiln_dtype dtype : routine.dtype_list()) {
      if (!has_double && (wide || about(dtype).real == KILN_F64)) continue;
      if (settings.dtypes.find(about(dtype).letter) == std::string::npos) continue;
      if (matches(settings.routines, routine.name(dtype))) chosen_.push_back({&routine, dtype});
    }
  }
  for (Index i = 0; i < settings.threads; ++i)
    libraries_.push_back(open_kiln(settings.interface, device_, settings.pack));
}

bool Session::is_chosen(const Case& c) const {
  return std::ranges::any_of(chosen_,
                             [&](TypedRoutine one) { return one.routine == c.routine && one.dtype == c.dtype; });
}

std::uint64_t Session::seed_for(const std::string& name) const {
  return std::hash<std::string>()(name + std::to_string(settings_.seed));
}

void Session::run(const std::vector<Job>& jobs, Index threads) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::min(threads, settings_.threads));
  for (std::size_t i = 0; i < workers.size(); ++i) {
    workers[i] = std::async(std::launch::async, [&, i] {
      for (std::size_t job = next++; job < jobs.size(); job = next++) jobs[job](*libraries_[i]);
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

void Session::check(Case c, Library& library, const Device& device, const std::string& variant) {
  if (!library.adapt(c)) return;
  const bool tiny = std::ranges::min(c.scale.values) < about(c.dtype).min_exponent / 3;
  const cl_device_info precision =
      about(c.dtype).real == KILN_F64 ? CL_DEVICE_DOUBLE_FP_CONFIG : CL_DEVICE_SINGLE_FP_CONFIG;
  if (tiny && !(device.info<cl_device_fp_config>(precision) & CL_FP_DENORM)) return;
  if (c.order == Order::unordered && !(device.info<cl_command_queue_properties>(CL_DEVICE_QUEUE_PROPERTIES) &
                                       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
    c.order = Order::held;
  }
  const std::string label = to_text(c) + (variant.empty() ? "" : " --force " + variant);
  const std::string group = variant.empty() ? c.name() : variant.substr(0, variant.find('.', variant.find('.') + 1));
  report_.attempt(group, label, [&] { execute(c, library, device, effort_for(c, settings_.depth)); });
}

std::set<std::string> Session::symbols_used() const {
  std::set<std::string> used;
  for (const auto& library : libraries_) used.merge(library->symbols_used());
  return used;
}

}  // namespace kiln::test
