// A program that links heap.cpp counts what it allocates, and can make an allocation fail.
#pragma once

#include <gtest/gtest.h>

#include "unit/runtime/fake_driver.hpp"

namespace kiln::test {

extern Counter allocations, allocations_to_failure;  // outside the driver
extern Counter live_heap_bytes;

// All that the host and the device hold.
inline std::array<long, 3> memory_in_use() { return {live_heap_bytes, driver.live_objects, driver.live_bytes}; }

// Runs `trial(disturbed)` again and again, and requires that it leaves no memory behind. `disturbed(action)` gives the
// status of an action in which one step fails: the first in the first trial, then the second, until the action has no
// more. Returns how often the status was not zero.
int at_each_step(Counter& steps_to_failure, const auto& trial) {
  int failures = 0;
  for (long step = 1, unused = 0; unused == 0 && !testing::Test::HasFailure(); ++step) {
    const auto before = memory_in_use();
    trial([&](const auto& action) {
      steps_to_failure.set(step);
      const int status = action();
      unused = steps_to_failure;
      steps_to_failure.set(0);
      failures += status != 0;
      return status;
    });
    const auto after = memory_in_use();
    EXPECT_EQ(after, before) << "step " << step;
  }
  return failures;
}

}  // namespace kiln::test
