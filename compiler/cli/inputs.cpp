#include "cli/inputs.hpp"

#include "frontend/clang.hpp"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

Path folder_option(const Arguments& arguments, const std::string& name, const Path& under_prefix) {
  return arguments.has(name) ? Path(arguments.one(name)) : installed(under_prefix);
}

// A folder stands for its manifests, or if it has none, for its .cl files.
std::vector<Path> input_files(const Path& input) {
  if (!fs::exists(input)) throw Error("there is no file {}", input.string());
  if (!fs::is_directory(input)) return {input};
  for (const char* extension : {".toml", ".cl"}) {
    if (std::vector<Path> files = files_under(input, extension); !files.empty()) return files;
  }
  throw Error("{} holds no manifest and no .cl file", input.string());
}

std::string definition(const std::string& option) {
  const std::size_t equals = option.find('=');
  const std::string name = option.substr(0, equals), value = equals == option.npos ? "1" : option.substr(equals + 1);
  if (!is_word(name.substr(0, name.find('('))) || option.find_first_of("\r\n") != option.npos ||
      trimmed(option).ends_with('\\')) {
    throw Error("-D takes NAME or NAME=VALUE on one line, and not \"{}\"", option);
  }
  return fmt::format("#define {} {}\n", name, value);
}

}  // namespace

Path templates_folder(const Arguments& arguments) {
  return folder_option(arguments, "templates", "share/kiln/templates");
}

Words pattern_names(const Path& folder) {
  Words names;
  for (const Path& manifest : files_under(folder, ".toml")) names.push_back(pattern_name(manifest));
  return names;
}

std::vector<Pattern> read_patterns(const Words& inputs) {
  std::vector<Pattern> patterns;
  for (const std::string& input : inputs) {
    for (const Path& file : input_files(input)) {
      Pattern pattern = read_pattern(file);
      const Pattern* namesake = find_named(patterns, pattern.name);
      if (namesake && !fs::equivalent(namesake->file, file)) {
        throw Error("{} and {} are both called {}; rename one", namesake->file.string(), file.string(), pattern.name);
      }
      if (!namesake) patterns.push_back(std::move(pattern));
    }
  }
  return patterns;
}

BuildSettings read_settings(const Arguments& arguments, const Path& templates) {
  BuildSettings settings{.opencl_options = arguments.opencl_options,
                         .emit_folder = arguments.one("emit-source"),
                         .verbose = arguments.has("verbose"),
                         .jobs = arguments.jobs()};
  clang_flags(settings.opencl_options);
  for (const std::string& folder : arguments.all("include")) settings.include_folders.emplace_back(folder);
  settings.include_folders.push_back(templates / "include");
  for (const std::string& option : arguments.all("define")) settings.definitions += definition(option);
  return settings;
}

TargetRequest read_request(const Arguments& arguments) {
  TargetRequest request{.tables = folder_option(arguments, "tables", "share/kiln/targets"),
                        .table = arguments.one("table"),
                        .device = arguments.one("device"),
                        .deferred = arguments.has("deferred"),
                        .allow_no_device = arguments.has("allow-no-device")};
  for (const std::string& target : arguments.list("target")) add_once(request.targets, target);
  if (request.targets.empty()) request.targets = {"local"};
  return request;
}

}  // namespace kiln::compiler
