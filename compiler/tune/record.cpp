#include "tune/record.hpp"

#include <nlohmann/json.hpp>

#include "device/identity_json.hpp"
#include "format/header.hpp"
#include "support/error.hpp"

namespace kiln::compiler {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, device, problem, variant, hash, present_hash, stage, status, detail, times,
                                   present_times)

namespace {

constexpr int version = 1;
constexpr std::string_view checksum_key = ",\"checksum\":";
// A winner is this much faster in this share of the pairs. Of 15 pairs, an equal variant wins 13 under once in 250
// tries.
constexpr double winning_ratio = 0.98, winning_share = 0.85;

bool has_sound_times(const Record& record) {
  const auto is_positive = [](std::int64_t time) { return time > 0; };
  return record.is_ok() != record.times.empty() && record.times.size() == record.present_times.size() &&
         std::ranges::all_of(record.times, is_positive) && std::ranges::all_of(record.present_times, is_positive);
}

}  // namespace

double median(Samples samples) {
  std::ranges::sort(samples);
  return (static_cast<double>(samples[samples.size() / 2]) + samples[(samples.size() - 1) / 2]) / 2;
}

double Record::ratio() const { return median(times) / median(present_times); }

bool Record::wins() const {
  if (!is_ok() || stage != "confirm") return false;
  double faster = 0;
  for (std::size_t i = 0; i < times.size(); ++i) faster += times[i] < winning_ratio * present_times[i] ? 1 : 0;
  return faster >= winning_share * times.size() && ratio() < winning_ratio;
}

std::string with_checksum(std::string_view open_object) {
  return fmt::format("{}{}\"{:016x}\"}}", open_object, checksum_key,
                     format::hash(std::as_bytes(std::span(open_object))));
}

std::string encode_record(const Record& record) {
  nlohmann::json object = record;
  object["version"] = version;
  std::string text = object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  text.pop_back();
  return with_checksum(text) + '\n';
}

std::optional<Record> decode_record(std::string_view line) try {
  if (with_checksum(line.substr(0, line.rfind(checksum_key))) != line) return std::nullopt;
  const nlohmann::json object = nlohmann::json::parse(line);
  const double written = object.at("version");
  if (written > version) throw Error("it has records of version {}, which need a later Kiln", written);
  // Converting a float that is out of range would be undefined.
  for (const char* key : {"times", "present_times"}) {
    for (const nlohmann::json& time : object.at(key)) {
      if (!time.is_number_integer()) return std::nullopt;
    }
  }
  Record record = object;
  return written == version && has_sound_times(record) ? std::optional(record) : std::nullopt;
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

}  // namespace kiln::compiler
