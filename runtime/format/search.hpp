// Where packs are looked for.
#pragma once

#include <string>
#include <vector>

namespace kiln {

// The value of an environment variable; empty if it is not set, or if the program runs with raised privileges.
std::string environment(const char* name);

// The kiln folder in the XDG base directory that `variable` names, or in its default under HOME. Empty without both.
std::string user_folder(const char* variable, const char* under_home);
// Where --install puts packs; empty if the user has no such place.
std::string user_packs();

// Files and folders, the most wanted first.
std::vector<std::string> search_path();

// A folder's *.kiln files in order of name, a file by itself, and nothing for what does not exist.
std::vector<std::string> packs_at(const std::string& place);

}  // namespace kiln
