// Any line is a record or is skipped, and a record is written as it was read.
#include "support/error.hpp"
#include "tune/record.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kiln::compiler;
  for (const std::string& line : split({reinterpret_cast<const char*>(data), size}, '\n')) {
    // With its checksum mended, a changed line reaches the parser.
    for (const std::string& text : {line, with_checksum(line.substr(0, line.rfind(",\"checksum\"")))}) {
      std::optional<Record> record;
      try {
        record = decode_record(text);
      } catch (const Error&) {
        continue;
      }
      if (!record) continue;
      if (decode_record(trimmed(encode_record(*record))) != record) std::abort();
      if (record->is_ok() && (record->ratio() <= 0 || (record->wins() && record->ratio() >= 1))) std::abort();
    }
  }
  return 0;
}
