#include "support/cache.hpp"

#include <xxhash.h>

#include <cstring>
#include <tuple>

#include "support/error.hpp"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

// Part of every key. It goes up whenever Kiln makes something else from the same inputs between releases.
constexpr std::string_view revision = KILN_VERSION "-1";
constexpr std::size_t digest_size = 32;

template <class Parts>
std::string with_sizes(const Parts& parts) {
  std::string bytes;
  for (const std::string_view part : parts) {
    const std::uint64_t size = part.size();
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(part);
  }
  return bytes;
}

Words parts_of(std::string_view bytes) {
  Words parts;
  for (std::uint64_t size = 0; bytes.size() >= sizeof size; bytes.remove_prefix(sizeof size + parts.back().size())) {
    std::memcpy(&size, bytes.data(), sizeof size);
    parts.emplace_back(bytes.substr(sizeof size, size));
  }
  return parts;
}

}  // namespace

std::string digest(std::initializer_list<std::string_view> parts) {
  const std::string bytes = with_sizes(parts);
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Path Cache::entry(const std::string& key) const { return folder_ / (digest({revision, key}) + ".entry"); }

std::optional<Words> Cache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  std::string bytes;
  try {
    bytes = read_file(entry(key));
  } catch (const Error&) {
    return std::nullopt;
  }
  const std::string_view content = std::string_view(bytes).substr(std::min(digest_size, bytes.size()));
  if (!bytes.starts_with(digest({key, content}))) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(entry(key), fs::file_time_type::clock::now(), ignored);
  return parts_of(content);
}

void Cache::store(const std::string& key, const Words& parts) const {
  if (folder_.empty()) return;
  const std::string content = with_sizes(parts);
  try {
    write_file(entry(key), digest({key, content}) + content);
  } catch (const std::runtime_error&) {
    return;
  }
}

void Cache::trim(std::uintmax_t size) const {
  remove_leftovers(folder_);
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, Path>> entries;
  std::error_code error;
  for (const auto& file : fs::directory_iterator(folder_, error)) {
    const std::uintmax_t file_size = file.file_size(error);
    if (!error && file.path().extension() == ".entry")
      entries.emplace_back(file.last_write_time(error), file_size, file);
  }
  std::ranges::sort(entries, std::greater());
  std::uintmax_t total = 0;
  for (const auto& [used, file_size, path] : entries) {
    total += file_size;
    if (total > size) fs::remove(path, error);
  }
}

}  // namespace kiln::compiler
