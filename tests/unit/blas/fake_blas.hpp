// A BLAS handle on the fake driver, and a routine that exercises the executor.
#pragma once

#include <gtest/gtest.h>

#include <kiln/blas.hpp>
#include <map>
#include <set>

#include "routine.hpp"
#include "unit/runtime/fake_driver.hpp"
#include "unit/runtime/test_pack.hpp"

namespace kiln::test {

class FakeBlas : public testing::Test {
 protected:
  // The variants "first" and "second", and one that the driver refuses, which is all that "lost" has.
  static Bytes make_step_pack() {
    const TestKernel step{"step", {pointer_argument, {format::ArgumentKind::Value, sizeof(int)}}, {64, 1, 1}};
    return make_pack({{{{"first", {step}, {{"counts_arrivals", 1}}}, {"refused", {step}}, {"second", {step}}},
                       {{"first", {{0}}}, {"second", {{1}, {2}}}, {"lost", {{1}}}}}});
  }

  kiln_status open() {
    kiln_library* library = nullptr;
    kiln_blas* opened = nullptr;
    kiln_status status = kiln_open_memory(&context, &device, pack.data(), pack.size(), &library);
    if (status == KILN_OK) status = kiln_blas_adopt(library, &context, &device, &opened);
    blas.reset(opened);
    return status;
  }

  void SetUp() override {
    ASSERT_EQ(open(), KILN_OK);
    driver.buffers_made.set(0);
  }

  void TearDown() override {
    driver.memory_limit.set(0);
    blas.reset();
    EXPECT_EQ(driver.live_objects, 3) << "only the fixture's own objects may remain";
    EXPECT_EQ(context.references + ordered.references + unordered.references, 3);
  }

  // Two launches that take the workspace, if it is granted, and a tag.
  static kiln_status routine(const kiln_call& call, Index bytes = 1024, int tag = 0) {
    return blas::run(&call, [&](blas::Plan& plan, const blas::Operands&) {
      const blas::Scratch scratch(plan, KILN_F32, bytes / 4);
      const blas::Buffer buffer = scratch && bytes > 0 ? scratch.vector().buffer : blas::Buffer{};
      plan.launch(plan.select({"first", 1}, {}), "step", {3, 2}, buffer, tag);
      plan.launch(plan.select({"second", 1}, {}), "step", {1}, buffer, tag);
    });
  }

  // Follows each block of workspace through a queue: its users must come in whole calls, each after the one before.
  // Returns the blocks.
  static std::set<long> expect_no_race(const _cl_command_queue& queue) {
    std::map<long, const Command*> last_users;
    std::set<long> blocks;
    for (const Command& command : queue.commands) {
      if (command.arguments.empty() || command.arguments[0] == 0) continue;
      blocks.insert(command.arguments[0]);
      const Command* before = std::exchange(last_users[command.arguments[0]], &command);
      if (!before) continue;
      EXPECT_NE(before->name, command.name);
      EXPECT_TRUE(command.name == "first.step" || before->arguments[1] == command.arguments[1]);
      EXPECT_TRUE(queue.in_order || std::ranges::count(command.waits, before->serial) > 0);
    }
    return blocks;
  }

  const Bytes pack = make_step_pack();
  _cl_device_id device;
  _cl_context context;
  _cl_command_queue ordered{true}, unordered{false};
  Blas blas;
};

}  // namespace kiln::test
