// A small family of kernels, and a way to run kiln and kiln-device on it as a user does.
#pragma once

#include "support/process.hpp"
#include "unit/compiler/folder.hpp"

namespace kiln::compiler {

namespace fs = std::filesystem;

inline const std::string source = R"(
  #if DTYPE_F64
  typedef double Real;
  #else
  typedef float Real;
  #endif
  _Static_assert(GROUP % 4 == 0, "a group is a multiple of four");
  kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void add(global Real* x, Real step) {
    local Real staged[GROUP * DEPTH];
    staged[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = staged[get_local_id(0)] + step;
  }
)";

inline const std::string manifest = R"(
  family = "add"
  source = "add.cl"
  axes = { dtype = ["f32", "f64"] }
  parameters = { group = 16, depth = 1 }
  rule = { when = { dtype = "f32", n = { min = 1000 } }, parameters = { group = 64 } }
)";

// Commands run from a prefix of the test's own, whose kiln-device can be replaced.
class Commands : public InFolder {
 protected:
  Commands() {
    write_file("demo/add.cl", source);
    write_file("demo/add.toml", manifest);
    fs::create_directories("prefix/bin");
    fs::create_directory("tmp");
    fs::copy_file(installed("bin/kiln"), "prefix/bin/kiln");
    fs::create_symlink(installed("bin/kiln-device"), "prefix/bin/kiln-device");
    fs::create_symlink(installed("share"), "prefix/share");
  }

  // `wrapper` is a command that runs the one after it.
  static Outcome run(const std::string& line, Words settings = {}, const Words& wrapper = {}) {
    Words command = split(line, ' ');
    command.front().insert(0, "prefix/bin/");
    command.insert(command.begin(), wrapper.begin(), wrapper.end());
    settings.push_back("TMPDIR=" + fs::absolute("tmp").string());
    settings.push_back("XDG_CACHE_HOME=" + fs::absolute("cache").string());
    settings.push_back("XDG_DATA_HOME=" + fs::absolute("data").string());
    return run_program(command, settings);
  }
  static std::string output_of(const std::string& line, const Words& settings = {}) {
    const Outcome outcome = run(line, settings);
    EXPECT_EQ(outcome.failure, "") << line << '\n' << outcome.output;
    return outcome.output;
  }
  // A command that fails must leave an earlier pack alone.
  static std::string refusal_of(const std::string& line, const Words& settings = {}) {
    write_file("old.kiln", "earlier");
    const Outcome outcome = run(line + " -o old.kiln", settings);
    EXPECT_TRUE(mentions(outcome.failure, {"exited with status"})) << line;
    EXPECT_EQ(read_file("old.kiln"), "earlier");
    return outcome.output;
  }

  // The script finds the real program in $real.
  static void replace_worker(const std::string& script) {
    fs::remove("prefix/bin/kiln-device");
    write_file("prefix/bin/kiln-device", "#!/bin/sh\nreal=$(dirname \"$0\")/../share/../bin/kiln-device\n" + script);
    fs::permissions("prefix/bin/kiln-device", fs::perms::owner_all);
  }
  static void forbid_compiling() { replace_worker("[ $1 = describe ] || kill -SEGV $$\nexec \"$real\" \"$@\""); }
  static void edit_description(const std::string& edit) {
    replace_worker("\"$real\" \"$@\" || exit\n[ $1 != describe ] || sed -i '" + edit + "' \"$2\"");
  }
};

}  // namespace kiln::compiler
