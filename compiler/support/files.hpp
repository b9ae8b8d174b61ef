#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::compiler {

using Path = std::filesystem::path;

// Of a manifest, a table, a trace, or a source with all that it includes.
constexpr std::size_t max_text_size = 16 << 20;

std::string read_file(const Path& path);
// Reads UTF-8 that a person saved: drops a byte-order mark and turns every line ending into a line feed.
std::string read_text(const Path& path);

enum class Durability { synced, unsynced };
// Makes the folder if need be. A reader finds the old file or the whole new one, whatever happens meanwhile.
void write_file(const Path& path, std::string_view bytes, Durability durability = Durability::unsynced);

// Removes the temporary files and folders that killed runs of this user have left in a folder. What is in use stays,
// and so does what is under an hour old, which a machine that shares the folder may be writing.
void remove_leftovers(const Path& folder);

// The files with this extension in a folder and the folders under it, sorted.
std::vector<Path> files_under(const Path& folder, std::string_view extension);

// Still the same program if its file is replaced while it runs.
inline const Path this_program = "/proc/self/exe";

// A path under the install prefix of the running program.
Path installed(const Path& relative);

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
  int lock_;  // shows that the folder is in use
};

}  // namespace kiln::compiler
