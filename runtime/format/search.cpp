#include "search.hpp"

#include <dirent.h>
#include <dlfcn.h>
#include <link.h>

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <filesystem>
#include <kiln/kiln.hpp>
#include <set>

namespace kiln {
namespace {

// The dynamic linker may know this library by a relative path, so it is resolved before the program can change folder.
// Linked statically, the loader lies in the program, which has no name there.
struct OwnPath {
  OwnPath() {
    Dl_info info{};
    link_map* object = nullptr;
    const bool found = dladdr1(this, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) != 0;
    if (!found || !realpath(*object->l_name ? object->l_name : "/proc/self/exe", path)) path[0] = '\0';
  }
  char path[PATH_MAX];
};
const OwnPath own;

}  // namespace

std::string environment(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

std::string user_folder(const char* variable, const char* under_home) {
  if (const std::string base = environment(variable); base.starts_with('/')) return base + "/kiln";
  const std::string home = environment("HOME");
  return home.starts_with('/') ? home + '/' + under_home + "/kiln" : "";
}

std::string user_packs() {
  const std::string data = user_folder("XDG_DATA_HOME", ".local/share");
  return data.empty() ? "" : data + "/packs";
}

std::vector<std::string> search_path() {
  std::vector<std::string> places;
  const std::string list = environment("KILN_PACK_PATH") + ':';
  for (std::size_t begin = 0, end = 0; begin < list.size(); begin = end + 1) {
    end = list.find(':', begin);
    if (end > begin) places.push_back(list.substr(begin, end - begin));
  }

  if (const std::string folder = user_packs(); !folder.empty()) places.push_back(folder);
  const std::filesystem::path library = own.path;
  if (!library.empty()) places.push_back(library.parent_path().parent_path() / "share/kiln/packs");
  return places;
}

// std::filesystem's iterator ends the process if it runs out of memory.
std::vector<std::string> packs_at(const std::string& place) {
  const Owned<DIR*, closedir> folder(opendir(place.c_str()));
  if (!folder && errno == ENOENT) return {};
  if (!folder) return {place};  // opening it says what is wrong, if anything
  std::set<std::string> files;
  while (const dirent* entry = readdir(folder.get())) {
    if (std::string_view(entry->d_name).ends_with(".kiln")) files.insert(std::filesystem::path(place) / entry->d_name);
  }
  return {files.begin(), files.end()};
}

}  // namespace kiln
