#pragma once

#include "support/words.hpp"

namespace kiln::compiler {

constexpr std::int64_t max_shards = 65536;

// One of several parts of a job.
struct Shard {
  std::size_t number = 1;  // counts from 1
  std::size_t count = 1;
};

// Reads "2/8".
inline std::optional<Shard> parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == text.npos) return std::nullopt;
  const std::int64_t number = parse_integer(text.substr(0, slash)).value_or(0);
  const std::int64_t count = parse_integer(text.substr(slash + 1)).value_or(0);
  if (number < 1 || number > count || count > max_shards) return std::nullopt;
  return Shard{static_cast<std::size_t>(number), static_cast<std::size_t>(count)};
}

}  // namespace kiln::compiler
