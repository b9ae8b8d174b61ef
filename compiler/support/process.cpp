#include "support/process.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>

#include "format/file.hpp"
#include "format/search.hpp"
#include "support/error.hpp"

namespace kiln::compiler {
namespace {

std::atomic<Clock::time_point> time_to_kill = Clock::time_point::max();

std::vector<char*> null_terminated(const Words& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Words environment_with(const Words& settings) {
  Words all = settings;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto replaces = [&](const std::string& setting) { return setting.starts_with(name); };
    if (std::ranges::none_of(settings, replaces)) all.emplace_back(*entry);
  }
  return all;
}

std::string describe_failure(int status) {
  if (WIFSIGNALED(status)) return fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace

Outcome run_program(const Words& command, const Words& settings) {
  // The output is kept in memory, so that a program can still say that the disk is full.
  const File log(fdopen(memfd_create("output", MFD_CLOEXEC), "r"));
  if (!log) throw Error("cannot run {}: {}", command.front(), std::strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(log.get()), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, command.front().c_str(), &actions, nullptr, null_terminated(command).data(),
                                null_terminated(environment_with(settings)).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error("cannot run {}: {}", command.front(), std::strerror(error));

  int status = 0;
  const int options = time_to_kill.load() == Clock::time_point::max() ? 0 : WNOHANG;
  for (pid_t ended = 0; (ended = waitpid(child, &status, options)) != child;) {
    if (ended < 0 && errno != EINTR) throw Error("cannot wait for {}: {}", command.front(), std::strerror(errno));
    if (Clock::now() >= time_to_kill.load()) kill(child, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return {describe_failure(status), trimmed(read_file(fmt::format("/proc/self/fd/{}", fileno(log.get()))))};
}

void kill_programs_at(Clock::time_point deadline) { time_to_kill = deadline; }

std::optional<Path> find_on_path(const std::string& program) {
  for (const std::string& folder : split(environment("PATH"), ':')) {
    Path candidate = Path(folder) / program;
    if (access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return std::nullopt;
}

}  // namespace kiln::compiler
