#pragma once

#include <chrono>
#include <optional>

#include "support/files.hpp"
#include "support/words.hpp"

namespace kiln::compiler {

struct Outcome {
  std::string failure;  // empty on success; else "exited with status 1" or "crashed (Segmentation fault)"
  std::string output;   // what it wrote to its standard output and error
};

// Runs a program, given by its path, with no shell. `settings` are NAME=VALUE, and replace those of this process.
Outcome run_program(const Words& command, const Words& settings = {});

using Clock = std::chrono::steady_clock;
// Makes run_program, on every thread, kill a program that is still running at this time.
void kill_programs_at(Clock::time_point deadline);

std::optional<Path> find_on_path(const std::string& program);

}  // namespace kiln::compiler
