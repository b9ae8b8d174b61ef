// A test that runs in an empty folder of its own, whose name has a space and an accent.
#pragma once

#include <gtest/gtest.h>

#include "support/files.hpp"
#include "support/words.hpp"

namespace kiln::compiler {

class InFolder : public testing::Test {
 protected:
  InFolder() {
    std::filesystem::create_directory(folder_ / "café au lait");
    std::filesystem::current_path(folder_ / "café au lait");
  }
  ~InFolder() override { std::filesystem::current_path(start_); }

 private:
  Path start_ = std::filesystem::current_path();
  TemporaryFolder folder_;
};

inline testing::AssertionResult mentions(const std::string& text, const Words& parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos)
      return testing::AssertionFailure() << "no \"" << part << "\" in: " << text;
  }
  return testing::AssertionSuccess();
}

template <class Action>
std::string failure_of(Action action) try {
  action();
  return "no failure";
} catch (const std::runtime_error& failure) {
  return failure.what();
}

}  // namespace kiln::compiler
