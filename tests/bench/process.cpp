#include "process.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

namespace kiln::test {
namespace {

// Ends the lines, so that the rest of the stream is an exception's message.
constexpr char kFailed = '\0';

[[noreturn]] void be_child(const std::function<void(const Channel&)>& work, int pipe, unsigned patience) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  alarm(patience);
  try {
    work([&](const std::string& line) {
      dprintf(pipe, "%s\n", line.c_str());
      alarm(patience);
    });
  } catch (const std::exception& error) {
    dprintf(pipe, "%c%s", kFailed, error.what());
  }
  _exit(0);
}

}  // namespace

std::string run_in_child(const std::function<void(const Channel&)>& work, const Channel& receive, unsigned patience) {
  std::array<int, 2> ends{};
  std::fflush(nullptr);
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) be_child(work, ends[1], patience);
  close(ends[1]);

  std::string text;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(ends[0], block.data(), block.size())) > 0;) {
    text.append(block.data(), size);
    for (std::size_t end = 0; !text.starts_with(kFailed) && (end = text.find('\n')) != std::string::npos;) {
      receive(text.substr(0, end));
      text.erase(0, end + 1);
    }
  }
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (text.starts_with(kFailed)) return text.substr(1);
  if (WIFEXITED(status)) return status == 0 ? "" : "it exited with " + std::to_string(WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGALRM) return "it did not finish in " + std::to_string(patience) + " s";
  return std::string("it died: ") + strsignal(WTERMSIG(status));
}

}  // namespace kiln::test
