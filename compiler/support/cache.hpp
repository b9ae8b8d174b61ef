// Results of earlier runs, named by a hash of everything that they depend on.
#pragma once

#include <optional>

#include "format/search.hpp"
#include "support/files.hpp"
#include "support/words.hpp"

namespace kiln::compiler {

// 32 hexadecimal digits that depend on each part and on where it ends.
std::string digest(std::initializer_list<std::string_view> parts);

// Any number of threads and processes may share a folder. An entry that is damaged counts as absent, and a folder
// that cannot be written only costs time.
class Cache {
 public:
  Cache() : Cache(user_folder("XDG_CACHE_HOME", ".cache")) {}
  // An empty path keeps nothing.
  explicit Cache(Path folder) : folder_(std::move(folder)) {}

  std::optional<Words> find(const std::string& key) const;
  void store(const std::string& key, const Words& parts) const;

  template <class Make>
  Words find_or_make(const std::string& key, Make make) const {
    if (auto found = find(key)) return *std::move(found);
    Words made = make();
    store(key, made);
    return made;
  }

  // Removes the entries used least recently until the rest fit.
  void trim(std::uintmax_t size = std::uintmax_t{1} << 30) const;

 private:
  Path entry(const std::string& key) const;

  Path folder_;
};

}  // namespace kiln::compiler
