#include "backends/cross.hpp"
#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "pack/build.hpp"
#include "pack/shard.hpp"
#include "pack/typed_header.hpp"
#include "pack/write.hpp"
#include "support/error.hpp"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

Selection read_selection(const Arguments& arguments) {
  Selection selection{arguments.list("family"), arguments.list("dtype")};
  for (const std::string& file : arguments.all("trace")) {
    const Words names = split(read_text(file), '\n');
    for (const std::string& name : names) {
      // A problem, such as "gemm m=64", is for the tuner.
      if (name.find('=', name.find(' ')) == std::string::npos) add_once(selection.trace, name);
    }
    if (names.empty() || selection.trace.empty()) {
      throw Error("the trace {} is empty of variants; run the program with KILN_TRACE set to it", file);
    }
  }
  return selection;
}

// A folder's time changes when a manifest is added to it.
void add_folders(const Path& input, std::vector<Path>& folders) {
  if (!fs::is_directory(input)) return;
  folders.push_back(input);
  for (const auto& entry : fs::recursive_directory_iterator(input)) {
    if (entry.is_directory()) folders.push_back(entry);
  }
}

// In the syntax that Make and Ninja read.
std::string dependency_rule(const Path& output, const std::vector<Path>& inputs) {
  const auto escaped = [](const Path& path) {
    std::string text;
    for (const char letter : fs::absolute(path).string()) {
      if (letter == ' ' || letter == '#') text += '\\';
      text.append(letter == '$' ? 2 : 1, letter);
    }
    return text;
  };
  Words files;
  for (const Path& input : inputs) add_once(files, escaped(input));
  return escaped(output) + ": " + join(files, " \\\n  ") + '\n';
}

void check_outputs(const Arguments& arguments) {
  if (arguments.has("embed") && !arguments.has("header")) throw Error("--embed needs --header FILE");
  if (arguments.has("deferred") && arguments.has("install")) {
    throw Error("the runtime cannot load a deferred pack; write it with -o, then run `kiln-device build --install`");
  }
  const Path header = arguments.one("header");
  if (fs::is_regular_file(header) && fs::file_size(header) > 0 && !read_file(header).starts_with(header_banner)) {
    throw Error("{} was not written by Kiln, and would be overwritten; give --header another name", header.string());
  }
}

void pack(const Arguments& arguments) {
  const Path templates = templates_folder(arguments);
  const bool is_blas = arguments.operands.empty();
  const Words operands = is_blas ? Words{templates} : arguments.operands;
  check_outputs(arguments);
  const bool only_emits = arguments.has("emit-source") && !arguments.has("output") && !arguments.has("install");
  const bool compiles = !arguments.has("dry-run") && !only_emits;
  const Path output = compiles ? arguments.output(is_blas ? "blas" : arguments.operands.front()) : "";
  const BuildSettings settings = read_settings(arguments, templates);
  const Selection selection = read_selection(arguments);
  const std::vector<Pattern> patterns = read_patterns(operands);
  const Words blas_patterns = pattern_names(templates);
  const Shard shard = arguments.shard();

  std::vector<Target> targets;
  std::vector<Path> inputs;
  for (const Destination& destination : resolve_targets(read_request(arguments))) {
    Expansion expansion = expand(patterns, blas_patterns, destination.table, selection);
    if (expansion.instances.empty()) throw Error("no rule or fallback selects a variant for {}", destination.name);
    keep_shard(expansion, shard);
    const TargetBuild build(destination, expansion, settings);
    std::ranges::copy(build.files_read(), std::back_inserter(inputs));
    if (compiles) add_target(targets, build.run());
    if (!arguments.has("dry-run")) continue;
    for (const Instance& instance : expansion.instances) fmt::print("{} {}\n", destination.name, instance.name);
  }
  if (targets.empty()) return;
  mark_shard(targets, shard);

  // The pack goes last, so that no failure follows its replacement.
  const std::string bytes = encode_pack(targets);
  if (const Path header = arguments.one("header"); !header.empty()) {
    write_file(header, typed_header(header.stem(), targets, arguments.has("embed") ? bytes : ""));
  }
  if (arguments.has("depfile")) {
    for (const Pattern& pattern : patterns) inputs.push_back(pattern.file);
    std::ranges::copy(arguments.all("trace"), std::back_inserter(inputs));
    for (const std::string& operand : operands) add_folders(operand, inputs);
    write_file(arguments.one("depfile"), dependency_rule(output, inputs));
  }
  publish_pack(targets, bytes, output, arguments.has("install"));
  settings.cache.trim();
}

void cross_compile(const Arguments& arguments) { serve_as_worker(arguments.operands[0], arguments.operands[1]); }

}  // namespace

Command cross_compile_command() { return {"cross-compile", "TARGET FOLDER", "", 2, 2, {}, cross_compile}; }

Command pack_command() {
  return {"pack",
          "[MANIFEST | SOURCE.cl | FOLDER]...",
          "Compile kernels into a pack; with no input, the BLAS",
          0,
          any_number,
          {{"target,t", "TARGET", "local (the default), sm_90a, gfx1100, ptx...; may be repeated"},
           output_option,
           install_option,
           {"deferred", "", "write checked sources, for `kiln-device build` to compile"},
           {"header", "FILE", "write a C++ header with a typed launch for each kernel"},
           {"embed", "", "put the pack's bytes into that header"},
           device_option,
           no_device_option,
           {"family", "LIST", "only these families"},
           {"dtype", "LIST", "only these dtypes"},
           {"trace", "FILE", "only the variants that KILN_TRACE recorded, and their fallbacks"},
           include_option,
           define_option,
           {"table", "FILE", "take rules and limits from this target file, by path or name"},
           tables_option,
           templates_option,
           {"dry-run", "", "list the variants, and compile nothing"},
           {"emit-source", "FOLDER", "leave each variant's source here, and with -o its assembly and binary"},
           {"depfile", "FILE", "list the files that were read, for Make or Ninja"},
           {"verbose,v", "", "show each cross-compiled kernel's registers and spills"},
           shard_option,
           jobs_option},
          pack,
          true};
}

}  // namespace kiln::compiler
