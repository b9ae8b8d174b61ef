// How plans reach the driver: order, events, workspace, and failures of the driver and of the heap.
#include "fake_blas.hpp"
#include "heap.hpp"
#include "workspace.hpp"

namespace kiln::test {
namespace {

using blas::OwnedEvent;
using blas::WorkspacePool;
using Names = std::vector<std::string>;

Names names(const _cl_command_queue& queue) {
  Names result;
  result.reserve(queue.commands.size());
  for (const Command& command : queue.commands) result.push_back(command.name);
  return result;
}

long last_workspace(const _cl_command_queue& queue) { return queue.commands.back().arguments[0]; }

using Executor = FakeBlas;

TEST_F(Executor, ARefusedVariantIsReplacedBeforeAnythingIsEnqueued) {
  ASSERT_EQ(routine({blas.get(), {&ordered}}, 0), KILN_OK);
  EXPECT_EQ(names(ordered), (Names{"first.step", "second.step"}));
  EXPECT_EQ(ordered.commands[0].global, (std::array<std::size_t, 3>{192, 2, 1}));
}

TEST_F(Executor, WithNoReplacementNothingIsEnqueued) {
  const kiln_call call{blas.get(), {&ordered}};
  const auto planner = [](blas::Plan& plan, const blas::Operands&) {
    for (const char* family : {"first", "lost"})
      plan.launch(plan.select({family, 1}, {}), "step", {}, blas::Buffer{}, 0);
  };
  EXPECT_EQ(blas::run(&call, planner), KILN_OPENCL_ERROR);
  EXPECT_EQ(kiln_last_error()->opencl_error, CL_INVALID_BINARY);
  EXPECT_TRUE(ordered.commands.empty());
}

TEST_F(Executor, AnInOrderQueueGetsOnlyTheEventThatIsAskedFor) {
  ASSERT_EQ(routine({blas.get(), {&ordered}}), KILN_OK);
  EXPECT_EQ(std::ranges::count(ordered.commands, true, &Command::has_event), 0);
  _cl_event before;
  cl_event wait = &before, done = nullptr;
  ordered.commands.clear();
  ASSERT_EQ(routine({blas.get(), {&ordered, 1, &wait, &done}}), KILN_OK);
  const OwnedEvent owned(done);
  EXPECT_EQ(ordered.commands[0].waits, std::vector{before.serial});
  EXPECT_FALSE(ordered.commands[0].has_event);
  EXPECT_EQ(ordered.commands[1].serial, done->serial);
}

TEST_F(Executor, AnOutOfOrderQueueGetsAChain) {
  _cl_event before;
  cl_event wait = &before, done = nullptr;
  ASSERT_EQ(routine({blas.get(), {&unordered, 1, &wait, &done}}), KILN_OK);
  const OwnedEvent owned(done);
  ASSERT_EQ(names(unordered), (Names{"fill", "first.step", "second.step"}));
  const auto& commands = unordered.commands;
  EXPECT_EQ(commands[1].waits, (std::vector{before.serial, commands[0].serial}));
  EXPECT_EQ(commands[2].waits, std::vector{commands[1].serial});
  EXPECT_EQ(commands[2].serial, done->serial);
}

TEST_F(Executor, AnEmptyPlanStillGivesAnEvent) {
  _cl_event before;
  cl_event wait = &before, done = nullptr;
  const kiln_matrix empty{nullptr, KILN_F32};
  call(kiln_gemm, {blas.get(), {&ordered}}, 2, empty, empty, 0, empty);
  EXPECT_TRUE(ordered.commands.empty());
  call(kiln_gemm, {blas.get(), {&ordered, 1, &wait, &done}}, 2, empty, empty, 0, empty);
  const OwnedEvent owned(done);
  ASSERT_EQ(names(ordered), Names{"marker"});
  EXPECT_EQ(ordered.commands[0].waits, std::vector{before.serial});
  EXPECT_THROW(call(kiln_gemm, {blas.get()}, 2, empty, empty, 0, empty), Error);
}

TEST_F(Executor, ARepeatedCallAllocatesNothing) {
  ASSERT_EQ(routine({blas.get(), {&ordered}}), KILN_OK);
  allocations.set(0);
  for (int i = 0; i < 1'000'000; ++i) {
    ordered.commands.clear();
    if (routine({blas.get(), {&ordered}}, 1024, i) != KILN_OK) FAIL();
  }
  EXPECT_EQ(allocations, 0);
  EXPECT_EQ(driver.buffers_made, 1);
}

TEST_F(Executor, WorkspaceCanBeAskedAboutSuppliedAndBounded) {
  std::size_t size = 0;
  ASSERT_EQ(routine({.blas = blas.get(), .workspace_size = &size}, 4000), KILN_OK);
  EXPECT_EQ(size, 4000);
  _cl_mem enough(&context, 4000), too_little(&context, 3999);
  ASSERT_EQ(routine({blas.get(), {&ordered}, &enough}, 4000), KILN_OK);
  EXPECT_EQ(last_workspace(ordered), enough.serial);
  ASSERT_EQ(routine({blas.get(), {&ordered}, &too_little}, 4000), KILN_OK);
  EXPECT_EQ(last_workspace(ordered), 0);
  kiln_blas_limit_workspace(blas.get(), 3999);
  ASSERT_EQ(routine({blas.get(), {&ordered}}, 4000), KILN_OK);
  EXPECT_EQ(last_workspace(ordered), 0);
  EXPECT_EQ(driver.buffers_made, 0);
}

TEST_F(Executor, CountersStayWithOneBlockOfThePool) {
  const auto counters_of = [&](const kiln_call& call, const char* family = "first", Index count = 1) {
    const auto planner = [&](blas::Plan& plan, const blas::Operands&) {
      const blas::Scratch scratch(plan, KILN_F32, 1);
      const blas::Variant variant = plan.select({family, 1}, {});
      plan.launch(variant, "step", {}, scratch ? plan.counters(variant, count) : blas::Buffer{}, 0);
    };
    EXPECT_EQ(blas::run(&call, planner), KILN_OK);
    return last_workspace(*call.order.queue);
  };
  const kiln_call call{blas.get(), {&ordered}};
  const long first = counters_of(call);
  EXPECT_NE(first, 0);
  EXPECT_EQ(counters_of(call), first);
  const long beside = counters_of({blas.get(), {&unordered}});
  EXPECT_NE(beside, first);
  EXPECT_NE(counters_of({blas.get(), {&unordered}}), beside);

  _cl_mem own(&context, 4000);
  EXPECT_EQ(counters_of({blas.get(), {&ordered}, &own}), 0);
  EXPECT_EQ(counters_of(call, "second"), 0);
  EXPECT_EQ(counters_of(call, "first", blas::max_counters + 1), 0);

  // The block fits and its counters do not, so the call is planned again with neither.
  kiln_blas_limit_workspace(blas.get(), 4096);
  driver.memory_limit.set(driver.live_bytes + 4096);
  EXPECT_EQ(counters_of(call), 0);
}

TEST_F(Executor, TheReportedWorkspaceIncludesAPlannersMargin) {
  std::size_t size = 0;
  const kiln_call query{.blas = blas.get(), .workspace_size = &size};
  const auto take_half = [](blas::Plan& plan, const blas::Operands&) {
    const blas::Scratch scratch(plan, KILN_F32, std::min<Index>(1000, plan.workspace_left() / 2 / 4));
  };
  ASSERT_EQ(blas::run(&query, take_half), KILN_OK);
  EXPECT_GE(size, 8000);
  EXPECT_LE(size, 9000);
}

TEST_F(Executor, WorkspaceThatTheDeviceCannotGiveIsDoneWithout) {
  driver.memory_limit.set(1 << 20);
  ASSERT_EQ(routine({blas.get(), {&ordered}}, 2 << 20), KILN_OK);
  EXPECT_EQ(names(ordered), (Names{"first.step", "second.step"}));
  EXPECT_EQ(last_workspace(ordered), 0);
}

TEST_F(Executor, OnAnOutOfOrderQueueOnlyOrderedCallsShareWorkspace) {
  const auto run = [&](cl_event wait) {
    cl_event done = nullptr;
    EXPECT_EQ(routine({blas.get(), {&unordered, wait ? 1U : 0U, &wait, &done}}), KILN_OK);
    return std::pair(OwnedEvent(done), last_workspace(unordered));
  };
  const auto [first, first_block] = run(nullptr);
  const auto [second, second_block] = run(nullptr);
  EXPECT_NE(second_block, first_block);
  EXPECT_EQ(run(first.get()).second, first_block);
  second->status = CL_COMPLETE;
  EXPECT_EQ(run(nullptr).second, second_block);
}

TEST_F(Executor, AFloodOfUnorderedCallsTakesTurnsButNeverBehindAWaitList) {
  _cl_event gate;
  cl_event wait = &gate;
  ASSERT_EQ(routine({blas.get(), {&unordered, 1, &wait}}), KILN_OK);
  const long gated_block = last_workspace(unordered);
  for (int i = 0; i < 100; ++i) {
    ASSERT_EQ(routine({blas.get(), {&unordered}}, 1024, i), KILN_OK);
    ASSERT_NE(last_workspace(unordered), gated_block);
  }
  EXPECT_EQ(expect_no_race(unordered).size(), WorkspacePool::max_blocks);
}

TEST_F(Executor, ShortLivedQueuesShareNothingAndThePoolStaysBounded) {
  constexpr Index bound = 1 << 20;
  kiln_blas_limit_workspace(blas.get(), bound);
  std::set<long> blocks;
  for (int i = 0; i < 200; ++i) {
    const Owned<cl_command_queue, clReleaseCommandQueue> queue(new _cl_command_queue(true));
    ASSERT_EQ(routine({blas.get(), {queue.get()}}, i < 100 ? 1024 : bound), KILN_OK);
    ASSERT_TRUE(blocks.insert(last_workspace(*queue)).second);
    ASSERT_LE(driver.live_bytes, WorkspacePool::max_bounds * bound);
    ASSERT_LE(driver.live_objects, 16 + 2 * static_cast<long>(WorkspacePool::max_blocks));
  }
}

kiln_status routine_with_table(const kiln_call& call, int entry) {
  return blas::run(&call, [&](blas::Plan& plan, const blas::Operands&) {
    const blas::Variant variant = plan.select({"first", 1}, {});
    plan.launch(variant, "step", {}, plan.image(4, 4), 0);
    plan.launch(variant, "step", {}, plan.table(std::as_bytes(std::span(&entry, 1))), 0);
  });
}

TEST_F(Executor, ATableIsUploadedAgainOnlyWhenItChanges) {
  for (const int entry : {1, 1, 2, 1}) ASSERT_EQ(routine_with_table({blas.get(), {&ordered}}, entry), KILN_OK);
  EXPECT_EQ(driver.buffers_made, 2);
}

class Faults : public FakeBlas {
 protected:
  // From opening to two calls with events, workspace, a table and an image.
  kiln_status session(cl_command_queue queue) {
    cl_event done = nullptr;
    kiln_status status = blas ? KILN_OK : open();
    if (status == KILN_OK) status = routine({blas.get(), {queue, 0, nullptr, &done}});
    const OwnedEvent owned(done);
    if (status == KILN_OK) status = routine_with_table({blas.get(), {queue, 1, &done}}, 7);
    return status;
  }

  void fail_each_step(Counter& steps_to_failure) {
    blas.reset();
    for (const bool in_order : {true, false}) {
      const int failures = at_each_step(steps_to_failure, [&](const auto& disturbed) {
        _cl_command_queue queue(in_order);
        const int status = disturbed([&] { return session(&queue); });
        EXPECT_TRUE(status == KILN_OK || status == KILN_OUT_OF_MEMORY) << kiln_last_error()->message;
        EXPECT_EQ(session(&queue), KILN_OK) << kiln_last_error()->message;
        blas.reset();
        EXPECT_EQ(queue.references, 1);
      });
      EXPECT_GT(failures, 20);
    }
  }
};

TEST_F(Faults, AnyOpenClCallMayFail) { fail_each_step(driver.calls_to_failure); }
TEST_F(Faults, AnyAllocationMayFail) { fail_each_step(allocations_to_failure); }

}  // namespace
}  // namespace kiln::test
