#include "support/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <random>

#include "format/file.hpp"
#include "support/error.hpp"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

// Starts the name of every temporary file and folder.
constexpr std::string_view unfinished = ".kiln-unfinished-";

Error system_failure(std::string_view action, const Path& path) {
  return Error("cannot {} {}: {}", action, path.string(), std::strerror(errno));
}

std::string read_up_to(const Path& path, std::size_t limit) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw system_failure("read", path);
  std::string bytes;
  std::array<char, 65536> chunk;
  while (const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    bytes.append(chunk.data(), size);
    if (bytes.size() > limit) throw Error("{} is larger than the limit of {} MiB", path.string(), limit >> 20);
  }
  if (std::ferror(file.get())) throw system_failure("read", path);
  return bytes;
}

bool write_all(std::FILE* file, std::string_view bytes) {
  return file && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && std::fflush(file) == 0;
}

}  // namespace

std::string read_file(const Path& path) { return read_up_to(path, std::numeric_limits<std::size_t>::max()); }

std::string read_text(const Path& path) {
  const std::string bytes = read_up_to(path, max_text_size);
  if (bytes.find('\0') != std::string::npos) {
    throw Error("{} is not UTF-8 text; if it is UTF-16, save it as UTF-8", path.string());
  }
  std::string text;
  for (std::size_t i = bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < bytes.size(); ++i) {
    if (bytes.compare(i, 2, "\r\n") != 0) text += bytes[i] == '\r' ? '\n' : bytes[i];
  }
  return text;
}

void write_file(const Path& path, std::string_view bytes, Durability durability) {
  std::error_code ignored;
  // Renaming over a device or a pipe, such as /dev/null, would replace it.
  if (fs::is_other(path, ignored)) {
    if (!write_all(File(std::fopen(path.c_str(), "wbe")).get(), bytes)) throw system_failure("write", path);
    return;
  }
  const Path destination = fs::weakly_canonical(fs::absolute(path));
  fs::create_directories(destination.parent_path(), ignored);
  const Path temporary =
      destination.parent_path() / fmt::format("{}{}-{:x}", unfinished, getpid(), std::random_device()());
  const File file(std::fopen(temporary.c_str(), "wbxe"));
  if (write_all(file.get(), bytes) && (durability == Durability::unsynced || fsync(fileno(file.get())) == 0) &&
      std::rename(temporary.c_str(), destination.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  fs::remove(temporary, ignored);
  errno = cause;
  throw system_failure("write", path);
}

void remove_leftovers(const Path& folder) {
  constexpr std::time_t hour = 3600;
  std::error_code ignored;
  for (const Path& path : fs::directory_iterator(folder, ignored)) {
    if (!path.filename().string().starts_with(unfinished)) continue;
    const int file = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) continue;
    struct stat status{};
    const bool is_old = fstat(file, &status) == 0 && status.st_mtime < std::time(nullptr) - hour;
    if (is_old && status.st_uid == geteuid() && flock(file, LOCK_EX | LOCK_NB) == 0) fs::remove_all(path, ignored);
    close(file);
  }
}

std::vector<Path> files_under(const Path& folder, std::string_view extension) {
  if (!fs::is_directory(folder)) throw Error("{} is not a folder", folder.string());
  std::vector<Path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Path installed(const Path& relative) { return fs::read_symlink(this_program).parent_path().parent_path() / relative; }

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::absolute(fs::temp_directory_path()) / fmt::format("{}XXXXXX", unfinished);
  if (!mkdtemp(name.data())) throw system_failure("make the temporary folder", name);
  path_ = name;
  lock_ = open(name.c_str(), O_RDONLY | O_CLOEXEC);
  flock(lock_, LOCK_EX);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  close(lock_);
}

}  // namespace kiln::compiler
