// Times calls back to back, each library in turn on each case.
#include <thread>

#include "process.hpp"
#include "runs.hpp"
#include "timing.hpp"
#include "workload.hpp"

namespace kiln::test {
namespace {

// A row is sent before each library's turn with this as the last fault, so the parent knows whom to blame for a crash.
const std::string kUnfinished = "unfinished";

class Runner {
 public:
  Runner(const Settings& settings, const std::vector<std::string>& peers, const Channel& send)
      : settings_(settings), device_(settings.device), peers_(peers), send_(send) {
    for (const std::string& peer : peers) libraries_[peer] = open_contender(peer, settings, device_);
    libraries_[kKiln] = open_contender(kKiln, settings, device_);
    native_ = dynamic_cast<Native*>(libraries_[kKiln].get());
  }

  void run(const std::vector<std::string>& labels, std::size_t rows_done) {
    std::size_t rows = 0;
    for (const std::string& label : labels) {
      const Case c = repeatable_case(label);
      for (const kiln_variant* variant : variants_to_force(c)) {
        if (rows++ >= rows_done) run_row(label, c, variant);
      }
    }
  }

 private:
  std::set<const kiln_variant*> planned(const Case& c, const kiln_variant* preferred) {
    kiln_prefer(native_->loader(), preferred);
    return native_->selections(c);
  }

  // The first is null, which leaves the choice to the pack's rules.
  std::vector<const kiln_variant*> variants_to_force(const Case& c) {
    std::vector<const kiln_variant*> variants = {nullptr};
    if (!settings_.variants) return variants;
    for (const kiln_variant* variant : native_->variants()) {
      if (std::string_view(kiln_variant_name(variant)).find(*settings_.variants) == std::string_view::npos) continue;
      if (planned(c, variant).contains(variant)) variants.push_back(variant);
    }
    return variants;
  }

  void run_row(const std::string& label, const Case& c, const kiln_variant* forced) {
    Row row = empty_row(label);
    take_turn(row, kKiln, c, forced);
    if (!forced) {
      for (const std::string& peer : peers_) take_turn(row, peer, c, nullptr);
    }
    send_(to_json({.rows = {row}}));
  }

  void take_turn(Row& row, const std::string& name, Case c, const kiln_variant* forced) {
    Library& library = *libraries_.at(name);
    const bool offered = library.adapt(c);
    if (!offered && name != kKiln) return;
    Timing& timing = row.timings.emplace_back(Timing{.library = name, .fault = kUnfinished});
    if (forced) row.note = kiln_variant_name(forced);
    send_(to_json({.rows = {row}}));
    if (&library == native_) {
      for (const kiln_variant* variant : planned(c, forced)) {
        timing.variants += (timing.variants.empty() ? "" : " ") + std::string(kiln_variant_name(variant));
      }
    }
    timing.fault.clear();
    if (offered) measure(library, c, row, timing);
  }

  void measure(Library& library, const Case& c, const Row& row, Timing& timing) {
    if (!trial_ || to_text(trial_->problem()) != to_text(c)) trial_.emplace(c, false);
    Memory& memory = library.memory();
    const Buffers buffers = trial_->upload(memory);
    const Call call = library.bind(c, buffers, {});
    const int status = call();
    memory.finish();
    timing.fault = find_fault(*trial_, library, buffers, status);
    if (status != 0) return;

    // Other in-place routines keep the size of their outputs, or add the same amount with each call.
    const auto reset = [&] {
      if (c.routine->is_triangular()) trial_->restore_outputs(memory, buffers);
    };
    const double budget = settings_.budget > 0 ? settings_.budget : device_.is_cpu() ? 0.2 : 0.04;
    // A GPU stays throttled after drawing full power, and a CPU library's idle threads spin for a while.
    constexpr auto kRest = std::chrono::milliseconds(150);
    constexpr double kHeavyBytes = 4 << 20;
    std::this_thread::sleep_until(last_heavy_work_ + kRest);
    timing.seconds = time_calls(call, memory, budget, reset);
    if (device_.is_cpu() || row.bytes >= kHeavyBytes) last_heavy_work_ = Clock::now();
  }

  const Settings& settings_;
  Device device_;
  std::vector<std::string> peers_;
  const Channel& send_;
  std::map<std::string, std::unique_ptr<Library>> libraries_;
  Native* native_;
  std::optional<Trial> trial_;
  Clock::time_point last_heavy_work_;
};

}  // namespace

void time_repeated_calls(const Settings& settings, const std::vector<std::string>& labels, Results& results) {
  std::optional<Row> unfinished;
  const auto add = [&](Row row) {
    // A forced variant is compared with the peers' times in the row above.
    if (!row.note.empty()) {
      const std::vector<Timing>& above = results.rows.back().timings;
      row.timings.insert(row.timings.end(), above.begin() + 1, above.end());
    }
    print_row(results, results.rows.emplace_back(std::move(row)));
    unfinished.reset();
  };
  const auto receive = [&](const std::string& line) {
    unfinished = results_from_json(line).rows.at(0);
    if (unfinished->timings.back().fault != kUnfinished) add(*unfinished);
  };
  const auto work = [&](const Channel& send) {
    Runner(settings, results.peers, send).run(labels, results.rows.size());
  };
  for (std::string failure; !(failure = run_in_child(work, receive, settings.timeout)).empty();) {
    if (!unfinished) throw std::runtime_error(failure);
    unfinished->timings.back().fault = failure;
    add(*unfinished);
  }
}

}  // namespace kiln::test
