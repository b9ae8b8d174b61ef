// One line of a journal. docs/tuning.md gives the format, which later versions of Kiln must go on reading.
#pragma once

#include <optional>

#include "format/compatibility.hpp"
#include "support/words.hpp"

namespace kiln::compiler {

using Samples = std::vector<std::int64_t>;  // nanoseconds a call

struct Record {
  format::DeviceIdentity device;
  std::string problem;
  std::string variant;
  std::string hash;
  std::string present_hash;
  std::string stage;   // screen or confirm
  std::string status;  // ok, wrong, failed, crashed or hung
  std::string detail;
  // Taken in turns, so the two lists pair up. Both are empty unless the status is ok.
  Samples times, present_times;

  bool is_ok() const { return status == "ok"; }
  // The variant's median time over the present rule's.
  double ratio() const;
  // Whether it is confirmed to be faster than the present rule by more than the noise.
  bool wins() const;
  bool operator==(const Record&) const = default;
};

double median(Samples samples);

// With its checksum and its line feed.
std::string encode_record(const Record& record);
// Nothing if the line is damaged. A sound record of a later version is an error.
std::optional<Record> decode_record(std::string_view line);
// Ends a JSON object, given without its closing brace, with the checksum of that text.
std::string with_checksum(std::string_view open_object);

}  // namespace kiln::compiler
