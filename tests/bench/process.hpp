// All work with a device happens in child processes, so that a crash, a hang or a lost context costs one case.
#pragma once

#include <functional>
#include <string>

namespace kiln::test {

using Channel = std::function<void(const std::string& line)>;

// Runs `work` in a fork of this process, which must not have used a driver, and gives each line that it sends to
// `receive`. The child is killed after `patience` seconds of silence. Returns why it failed, or nothing.
std::string run_in_child(const std::function<void(const Channel& send)>& work, const Channel& receive,
                         unsigned patience);

}  // namespace kiln::test
