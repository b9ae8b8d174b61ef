#include "tune/search.hpp"

#include <unistd.h>

#include <csignal>
#include <cstring>
#include <future>
#include <set>

#include "format/pack.hpp"
#include "pack/write.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "tune/ranking.hpp"

namespace kiln::compiler {
namespace {

using namespace std::chrono_literals;

// The candidates of a batch share a worker's start, its data and its runs of the reference.
constexpr std::size_t least_batch = 4, compiled_batch = 24;
// Of each problem. Screening is noisy, so time that it does not need goes to more of them.
constexpr std::size_t few_finalists = 3, many_finalists = 10;
constexpr double promising_ratio = 0.98;

struct Batch {
  const Study* study = nullptr;
  std::vector<const Candidate*> candidates;
};

using Compiled = std::vector<std::optional<Variant>>;

class Search {
 public:
  Search(const std::vector<Study>& studies, const SearchSettings& settings, Journal& journal, Results& results)
      : settings_(settings), journal_(journal), results_(results) {
    // A device without double has no variants for it.
    for (const Study& study : studies) {
      if (find_named(settings.base.variants, study.reference.name)) studies_.push_back(&study);
    }
    if (studies_.empty()) throw Error("\"{}\" lacks double precision", results.device.device_name);
  }

  // Each round leaves a quarter of the time to confirm what it has found, and the next takes what that did not use.
  void run() {
    for (bool has_more = true; has_more && Clock::now() < settings_.deadline;) {
      const Clock::duration left = settings_.deadline - Clock::now();
      has_more = screen(Clock::now() + left * 3 / 4) && left > 10s;
      confirm(has_more ? few_finalists : many_finalists);
    }
    if (on_terminal_) std::fputs("\r\x1b[K", stderr);
    if (!unfit_.empty()) fmt::print("{} did not fit or compile\n", counted(unfit_.size(), "candidate"));
  }

 private:
  // Returns whether candidates are left.
  bool screen(Clock::time_point end) {
    start_phase(end);
    // A compiler that ran beside the kernels of a CPU device would spoil their times.
    const bool overlaps = settings_.device.type != "cpu";
    Batch batch = next_batch();
    Compiled compiled = compile(batch);
    while (batch.study && has_time()) {
      const std::vector<Trial> trials = screening_trials(batch, compiled);
      const Study& study = *batch.study;
      if (overlaps) {
        batch = next_batch();
        auto later = std::async(std::launch::async, [&] { return compile(batch); });
        measure(study, Stage::screen, trials);
        compiled = later.get();
      } else {
        measure(study, Stage::screen, trials);
        batch = next_batch();
        compiled = compile(batch);
      }
    }
    return batch.study != nullptr || !has_time();
  }

  // Every problem's fastest candidate goes before any problem's second.
  void confirm(std::size_t finalists) {
    start_phase(settings_.deadline);
    for (std::size_t round = 0; round < finalists && has_time(); ++round) {
      for (const Study* study : studies_) {
        std::vector<Trial> trials;
        Batch batch{study};
        for (const Problem& problem : study->problems) {
          if (const Candidate* finalist = next_finalist(*study, problem, finalists)) {
            trials.push_back({problem, *finalist});
            add_once(batch.candidates, finalist);
          }
        }
        keep(batch, compile(batch));
        measure(*study, Stage::confirm, trials);
      }
    }
  }

  const Candidate* next_finalist(const Study& study, const Problem& problem, std::size_t finalists) const {
    const std::vector<Measured> measured = standings(study, problem, results_);
    for (const auto& [candidate, record] : std::span(measured).first(std::min(finalists, measured.size()))) {
      if (record->ratio() < promising_ratio && !results_.find(problem, *candidate, Stage::confirm)) return candidate;
    }
    return nullptr;
  }

  void start_phase(Clock::time_point end) {
    phase_end_ = end;
    kill_programs_at(end);
    nominated_.clear();
  }

  bool has_time() const { return Clock::now() < phase_end_; }

  bool is_wanted(const Problem& problem, const Candidate& candidate, Stage stage) const {
    return candidate.hash != problem.present.hash && !results_.has_failed(candidate) &&
           !unfit_.contains(candidate.hash) && !results_.find(problem, candidate, stage);
  }

  // Studies take turns, and so do the problems of a study in naming a candidate, which all of them then try.
  Batch next_batch() {
    const std::size_t size =
        settings_.is_compiled ? compiled_batch : std::max<std::size_t>(least_batch, settings_.jobs);
    for (std::size_t tried = 0; tried < studies_.size(); ++tried) {
      const Study& study = *studies_[study_turn_++ % studies_.size()];
      Batch batch{&study};
      for (std::size_t idle = 0; batch.candidates.size() < size && idle < study.problems.size();) {
        const Candidate* candidate = nominate(study, study.problems[problem_turns_[&study]++ % study.problems.size()]);
        idle = candidate ? 0 : idle + 1;
        if (candidate) batch.candidates.push_back(candidate);
      }
      if (!batch.candidates.empty()) return batch;
    }
    return {};
  }

  const Candidate* nominate(const Study& study, const Problem& problem) {
    const std::vector<Measured> measured = standings(study, problem, results_);
    if (!measured.empty() && measured.front().record->ratio() < promising_ratio) {
      leaders_[{study.family, problem.sizes}] = measured.front().candidate->choice;
    }
    // What leads on these sizes with other axes is worth a try, and would keep the table short.
    const Choice& leader = leaders_[{study.family, problem.sizes}];
    const Priority priority(problem, measured);
    const Candidate* next = nullptr;
    double least = 0;
    for (const Candidate& candidate : study.candidates) {
      if (nominated_.contains(&candidate) || !is_wanted(problem, candidate, Stage::screen)) continue;
      const double score = candidate.choice == leader ? -1 : priority(candidate);
      if (next && score >= least) continue;
      next = &candidate;
      least = score;
    }
    nominated_.insert(next);
    return next;
  }

  // It may run beside measure(), so it changes nothing.
  Compiled compile(const Batch& batch) const {
    Compiled compiled(batch.candidates.size());
    const auto compile_one = [&](std::size_t i) {
      const Candidate& candidate = *batch.candidates[i];
      if (!has_time() || variants_.contains(candidate.hash)) return;
      compiled[i] = if_fit([&] { return settings_.compile(*batch.study, candidate); });
    };
    for_each_in_parallel("", compiled.size(), settings_.jobs, compile_one);
    return compiled;
  }

  // A compiler that the deadline has stopped says nothing about its candidate.
  void keep(const Batch& batch, const Compiled& compiled) {
    for (std::size_t i = 0; i < compiled.size(); ++i) {
      const std::string& hash = batch.candidates[i]->hash;
      if (compiled[i]) variants_.emplace(hash, *compiled[i]);
      if (!variants_.contains(hash) && has_time()) unfit_.insert(hash);
    }
  }

  std::vector<Trial> screening_trials(const Batch& batch, const Compiled& compiled) {
    keep(batch, compiled);
    std::vector<Trial> trials;
    for (const Problem& problem : batch.study->problems) {
      for (const Candidate* candidate : batch.candidates) trials.push_back({problem, *candidate});
    }
    return trials;
  }

  // A worker ends at its first failure, since that may have spoilt the device or its memory. The next takes the rest.
  void measure(const Study& study, Stage stage, std::vector<Trial> trials) {
    const auto is_settled = [&](const Trial& trial) {
      return !variants_.contains(trial.candidate.hash) || !is_wanted(trial.problem, trial.candidate, stage);
    };
    for (std::erase_if(trials, is_settled); !trials.empty() && has_time();) {
      run_session({study, stage, trials});
      show_progress(study);
      if (std::erase_if(trials, is_settled) == 0 && has_time()) {
        throw Error("the records that kiln-device wrote are not in {}", journal_.file().string());
      }
    }
  }

  void run_session(Session session) {
    Target target = settings_.base;
    offer(target, session.study, *find_named(target.variants, session.study.reference.name));
    for (const Trial& trial : session.trials) offer(target, session.study, variants_.at(trial.candidate.hash));
    session.study.candidates.clear();
    const TemporaryFolder folder;
    write_file(folder / "job.kiln", encode_pack({target}));
    write_session(folder / "session.json", session);
    const Device& device = settings_.device;
    const Outcome outcome = run_worker(
        {"trials", std::to_string(device.number), folder.path(), std::filesystem::absolute(journal_.file())});
    if (!outcome.failure.empty() && has_time()) blame(Journal(folder / "running").records(), outcome);
    for (std::size_t i = journal_.refresh(); i < journal_.records().size(); ++i) results_.add(journal_.records()[i]);
  }

  // A worker keeps a record of its trial while a candidate runs. A worker that is told to stop is no candidate's fault.
  void blame(const std::vector<Record>& running, const Outcome& outcome) const {
    const auto ended_by = [&](int signal) { return outcome.failure.find(strsignal(signal)) != std::string::npos; };
    if (running.empty() || std::ranges::any_of(std::array{SIGINT, SIGTERM, SIGHUP, SIGKILL}, ended_by)) {
      throw Error("kiln-device {} while measuring\n{}", outcome.failure, outcome.output);
    }
    Record record = running.front();
    record.status = ended_by(SIGALRM) ? "hung" : "crashed";
    record.detail = ended_by(SIGALRM) ? "it ran past its time limit" : "the worker " + outcome.failure;
    append_record(journal_.file(), record);
  }

  void show_progress(const Study& study) {
    if (!on_terminal_ && Clock::now() < last_shown_ + 10s) return;
    last_shown_ = Clock::now();
    std::string best = "nothing beats the present rules yet";
    double least = promising_ratio;
    for (const Problem& problem : study.problems) {
      const std::vector<Measured> measured = standings(study, problem, results_);
      if (measured.empty() || measured.front().record->ratio() >= least) continue;
      least = measured.front().record->ratio();
      best = fmt::format("best {:.2f}x on{}: {}", 1 / least, problem_name("", {}, problem.sizes),
                         measured.front().candidate->name);
    }
    const std::string line = fmt::format("{}s left, {} tried; {}",
                                         std::max(0L, (settings_.deadline - last_shown_) / 1s), variants_.size(), best);
    // On a terminal the line replaces the last, and is not wrapped.
    fmt::print(stderr, fmt::runtime(on_terminal_ ? "\r\x1b[K\x1b[?7l{}\x1b[?7h" : "{}\n"), line);
  }

  const SearchSettings& settings_;
  Journal& journal_;
  Results& results_;
  std::vector<const Study*> studies_;
  std::map<std::string, Variant> variants_;  // by hash
  std::set<std::string> unfit_;              // hashes
  std::set<const Candidate*> nominated_;     // in this phase
  std::map<std::pair<std::string, Numbers>, Choice> leaders_;
  std::size_t study_turn_ = 0;
  std::map<const Study*, std::size_t> problem_turns_;
  Clock::time_point phase_end_, last_shown_;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
};

}  // namespace

void search(const std::vector<Study>& studies, const SearchSettings& settings, Journal& journal, Results& results) {
  std::filesystem::create_directories(std::filesystem::absolute(journal.file()).parent_path());
  Search(studies, settings, journal, results).run();
}

Clock::time_point end_of_budget(const std::string& budget) {
  if (budget.empty()) return Clock::now() + 5min;
  const std::map<char, Clock::duration> units{{'s', 1s}, {'m', 1min}, {'h', 1h}};
  const std::int64_t count = parse_integer(budget.substr(0, budget.size() - 1)).value_or(-1);
  if (!units.contains(budget.back()) || count < 0 || count > 1'000'000) {
    throw Error("--budget takes a time such as 20s, 5m or 1h, and not \"{}\"", budget);
  }
  return Clock::now() + count * units.at(budget.back());
}

Device device_for(const Target& target, const std::string& choice) {
  const std::string bytes = encode_pack({target});
  const format::Pack pack(std::as_bytes(std::span(bytes)));
  const format::Target& stored = *pack.index().targets()->Get(0);
  for (const Device& device : choose_devices(choice, true)) {
    const bool is_source = target.encoding == format::Encoding::Source;
    if (is_source ? best_recipe({target.recipe}, device) == 0 : format::fit(stored, device.identity) > 0) return device;
  }
  throw Error(
      "no device here can measure for {}\n  to measure elsewhere: kiln tune --candidates FILE, then kiln-device "
      "measure\n"
      "  to make a table from journals: kiln tune --budget 0s",
      format::describe(stored));
}

std::optional<Variant> if_fit(const std::function<Variant()>& compile) try { return compile(); } catch (const Error&) {
  return std::nullopt;
}

Variant only_variant(const Target& target) {
  if (target.variants.empty()) throw Error("the device lacks double precision");
  return target.variants.front();
}

}  // namespace kiln::compiler
