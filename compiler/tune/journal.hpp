// The files of records, and what they say about one device.
#pragma once

#include <map>

#include "tune/record.hpp"
#include "tune/study.hpp"

namespace kiln::compiler {

class Journal {
 public:
  // A file that does not exist is empty. Damaged records are skipped, with a warning that counts them.
  explicit Journal(Path file);

  const Path& file() const { return file_; }
  const std::vector<Record>& records() const { return records_; }
  // Reads what has been appended since, by any process, and gives the position of the first new record.
  std::size_t refresh();

 private:
  Path file_;
  std::size_t bytes_read_ = 0;
  std::vector<Record> records_;
};

// The record is on the disk when this returns. A torn line before it does not spoil it.
void append_record(const Path& journal, const Record& record);

std::string stage_name(Stage stage);

// The records of one device. They are found by content hash, so those of an edited template are never found.
class Results {
 public:
  explicit Results(format::DeviceIdentity measured) : device(std::move(measured)) {}

  // Passes over a record of another device.
  void add(const Record& record);
  // Null if the trial has not been made, or if its candidate has failed any trial.
  const Record* find(const Problem& problem, const Candidate& candidate, Stage stage) const;
  // The confirming record, or else the screening one.
  const Record* best_known(const Problem& problem, const Candidate& candidate) const;
  bool has_failed(const Candidate& candidate) const { return failures.contains(candidate.hash); }

  format::DeviceIdentity device;
  std::map<std::string, Record> failures;  // the first for each hash

 private:
  std::map<std::string, std::map<std::string, Record>> by_hash_;
};

// One record for each candidate of the studies that has failed.
std::vector<const Record*> failures_of(const std::vector<Study>& studies, const Results& results);

// Says how many candidates have been measured and which have failed.
void print_summary(const std::vector<Study>& studies, const Results& results);

}  // namespace kiln::compiler
