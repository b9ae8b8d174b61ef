// The libraries that a run compares.
#pragma once

#include <optional>

#include "support/blas/library.hpp"

namespace kiln::test {

struct Settings {
  std::string device;
  std::string pack;
  std::string interface;
  std::optional<std::vector<std::string>> peers;  // or all that suit the device
  std::optional<std::string> variants;
  std::vector<std::string> clblast_tunings;
  double budget = 0;  // seconds for each library on each case, or zero for the device's default
  unsigned timeout = 0;
};

// The peers that are asked for, or else those that suit the device and are installed.
std::vector<std::string> choose_peers(const Settings& settings, const Device& device);
// Kiln or a peer, by name. Peers come before a drop-in, whose library has the same name as one of theirs.
std::unique_ptr<Library> open_contender(const std::string& name, const Settings& settings, const Device& device);

}  // namespace kiln::test
