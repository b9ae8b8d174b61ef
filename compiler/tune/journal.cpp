#include "tune/journal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <set>

#include "support/error.hpp"

namespace kiln::compiler {
namespace {

std::string trial_key(const std::string& problem, const std::string& present_hash, const std::string& stage) {
  return join({problem, present_hash, stage}, "\n");
}

}  // namespace

Journal::Journal(Path file) : file_(std::move(file)) { refresh(); }

std::size_t Journal::refresh() {
  const std::size_t known = records_.size();
  if (!std::filesystem::exists(file_)) return known;
  const std::string bytes = read_file(file_);
  std::string_view fresh = std::string_view(bytes).substr(std::min(bytes_read_, bytes.size()));
  if (fresh.starts_with("\xEF\xBB\xBF")) fresh.remove_prefix(3);
  bytes_read_ = bytes.size();
  std::size_t damaged = 0;
  for (const std::string& line : split(fresh, '\n')) {
    try {
      const std::optional<Record> record = decode_record(line);
      if (record) records_.push_back(*record);
      damaged += record ? 0 : 1;
    } catch (const Error& failure) {
      throw Error("cannot use {}: {}", file_.string(), failure.what());
    }
  }
  if (damaged == 0) return known;
  // A crash can leave a first record that is cut short, or one that is all zeros.
  if (records_.empty() && !fresh.starts_with("{\"") && fresh != "{" && !fresh.starts_with('\0')) {
    throw Error("{} is not a journal", file_.string());
  }
  fmt::print(stderr, "warning: skipped {} in {}\n", counted(damaged, "damaged record"), file_.string());
  return known;
}

void append_record(const Path& journal, const Record& record) {
  const int file = open(journal.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  char last = '\n';
  const bool is_torn = pread(file, &last, 1, lseek(file, -1, SEEK_END)) == 1 && last != '\n';
  const std::string line = (is_torn ? "\n" : "") + encode_record(record);
  const bool is_kept = write(file, line.data(), line.size()) == std::ssize(line) && fdatasync(file) == 0;
  close(file);
  if (!is_kept) throw Error("cannot add to {}: the disk is full, or the file cannot be written", journal.string());
}

std::string stage_name(Stage stage) { return stage == Stage::screen ? "screen" : "confirm"; }

void Results::add(const Record& record) {
  if (record.device != device) return;
  if (!record.is_ok()) failures.emplace(record.hash, record);
  by_hash_[record.hash][trial_key(record.problem, record.present_hash, record.stage)] = record;
}

const Record* Results::find(const Problem& problem, const Candidate& candidate, Stage stage) const {
  const auto records = by_hash_.find(candidate.hash);
  if (records == by_hash_.end() || has_failed(candidate)) return nullptr;
  const auto found = records->second.find(trial_key(problem.name, problem.present.hash, stage_name(stage)));
  return found == records->second.end() ? nullptr : &found->second;
}

const Record* Results::best_known(const Problem& problem, const Candidate& candidate) const {
  const Record* confirmed = find(problem, candidate, Stage::confirm);
  return confirmed ? confirmed : find(problem, candidate, Stage::screen);
}

std::vector<const Record*> failures_of(const std::vector<Study>& studies, const Results& results) {
  std::vector<const Record*> failures;
  for (const Study& study : studies) {
    for (const Candidate& candidate : study.candidates) {
      if (results.has_failed(candidate)) add_once(failures, &results.failures.at(candidate.hash));
    }
  }
  return failures;
}

void print_summary(const std::vector<Study>& studies, const Results& results) {
  std::set<std::string> timed;
  for (const Study& study : studies) {
    for (const Candidate& candidate : study.candidates) {
      const auto is_timed = [&](const Problem& problem) { return results.best_known(problem, candidate) != nullptr; };
      if (std::ranges::any_of(study.problems, is_timed)) timed.insert(candidate.hash);
    }
  }
  const std::vector<const Record*> failures = failures_of(studies, results);
  for (const Record* failure : failures) fmt::print("{}: {}: {}\n", failure->status, failure->variant, failure->detail);
  fmt::print("{} timed and {} rejected on \"{}\"\n", counted(timed.size(), "candidate"), failures.size(),
             results.device.device_name);
}

}  // namespace kiln::compiler
