// The operands and options that `kiln pack` and `kiln tune` share.
#pragma once

#include "cli/command.hpp"
#include "pack/build.hpp"

namespace kiln::compiler {

inline const Option include_option{"include,I", "FOLDER", "look here for included files"};
inline const Option define_option{"define,D", "NAME[=VALUE]", "define a macro; OpenCL's -cl-* options are taken too"};
inline const Option tables_option{"tables", "FOLDER", "use these target files in place of Kiln's"};
inline const Option templates_option{"templates", "FOLDER", "use these BLAS templates in place of Kiln's"};

Path templates_folder(const Arguments& arguments);
// Of the manifests under the folder.
Words pattern_names(const Path& folder);
std::vector<Pattern> read_patterns(const Words& inputs);
BuildSettings read_settings(const Arguments& arguments, const Path& templates);
TargetRequest read_request(const Arguments& arguments);

}  // namespace kiln::compiler
