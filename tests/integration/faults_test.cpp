// Kills kiln pack, and takes its disk away, at every step.
#include "commands.hpp"

namespace kiln::compiler {
namespace {

class Faults : public Commands {
 protected:
  void pack_for(const std::string& target) {
    line_ = "kiln pack demo --dtype f64 -j1 -o out/k.kiln -t " + target;
    output_of(line_);
    right_ = read_file("out/k.kiln");
  }

  // Whatever the wrapper does, the pack is the earlier one or the right one, and the cache gives the right one next.
  Outcome disturb(const Words& wrapper) const {
    SCOPED_TRACE(join(wrapper, " ") + ' ' + line_);
    write_file("out/k.kiln", "earlier");
    Outcome outcome = run(line_, {}, wrapper);
    const std::string left = read_file("out/k.kiln");
    EXPECT_TRUE(left == right_ || (left == "earlier" && !outcome.failure.empty())) << outcome.output;
    output_of(line_);
    EXPECT_TRUE(read_file("out/k.kiln") == right_);
    return outcome;
  }

  // Applies the fault at the first such system call of a thread, then at the second, until no thread makes that many.
  // With a full cache the main thread makes them all, so the steps reach the pack itself. Gives the failures.
  Words at_each(const std::string& call, const std::string& fault, bool full_cache) const {
    Words failures;
    for (int step = 1; !HasFailure(); ++step) {
      if (!full_cache) fs::remove_all("cache");
      const Outcome outcome = disturb(strace(call, fault, step));
      if (!outcome.failure.empty()) failures.push_back(outcome.failure + ": " + outcome.output);
      const std::string log = read_file("strace.log");
      if (log.find("(INJECTED)") == std::string::npos && log.find("SIGKILL") == std::string::npos) break;
    }
    return failures;
  }

  static Words strace(const std::string& call, const std::string& fault, int step) {
    return {find_on_path("strace").value(),
            "--follow-forks",
            "--detach-on=execve",
            "--output=strace.log",
            "--trace=" + call,
            "--inject=" + call + ':' + fault + ":when=" + std::to_string(step)};
  }

  static std::vector<Path> leftovers() {
    std::vector<Path> paths;
    for (const char* folder : {"out", "cache/kiln", "tmp"}) {
      for (const Path& path : fs::directory_iterator(folder)) {
        if (path.filename().string().starts_with('.')) paths.push_back(path);
      }
    }
    return paths;
  }

  const Words calls{"write", "fsync", "rename"};

 private:
  std::string line_, right_;
};

TEST_F(Faults, AKillLeavesThePackAndTheCacheGood) {
  pack_for("gfx1100");
  for (const std::string& call : calls) {
    for (const bool full_cache : {false, true}) {
      EXPECT_TRUE(mentions(join(at_each(call, "signal=KILL", full_cache)), {"crashed (Killed)"})) << call;
    }
  }

  ASSERT_GE(leftovers().size(), 3);
  for (const Path& path : leftovers()) fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(2));
  pack_for("gfx1100");
  EXPECT_EQ(leftovers(), std::vector<Path>{});
}

TEST_F(Faults, AFullDiskIsNamedAndLeavesThePackAndTheCacheGood) {
  pack_for("gfx1100");
  for (const std::string& call : calls) {
    at_each(call, "error=ENOSPC", false);
    EXPECT_TRUE(mentions(join(at_each(call, "error=ENOSPC", true)), {"cannot write out/k.kiln: No space left"}))
        << call;
  }
  EXPECT_EQ(leftovers(), std::vector<Path>{});
}

// A limit on the size of files also binds the driver, LLD and ptxas, and cuts a write in the middle.
TEST_F(Faults, WhatAToolWroteInPartIsNeverKept) {
  for (const char* target : {"local", "sm_90a", "gfx1100"}) {
    pack_for(target);
    int failures = 0;
    for (int blocks = 1; !HasFailure(); blocks *= 3) {
      fs::remove_all("cache");
      const std::string script = "trap '' XFSZ; ulimit -f " + std::to_string(blocks) + "; exec \"$@\"";
      if (disturb({"/bin/sh", "-c", script, "sh"}).failure.empty()) break;
      ASSERT_LT(++failures, 12) << target;
    }
    EXPECT_GT(failures, 0) << target;
    EXPECT_EQ(leftovers(), std::vector<Path>{}) << target;
  }
}

}  // namespace
}  // namespace kiln::compiler
