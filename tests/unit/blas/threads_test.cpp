// Built with the thread sanitizer, together with the libraries' sources.
#include <deque>
#include <latch>
#include <thread>

#include "compat/common/handles.hpp"
#include "fake_blas.hpp"
#include "support/files.hpp"

namespace kiln::test {
namespace {

using Threads = FakeBlas;

TEST_F(Threads, SixteenShareAHandleAndNeverWorkspace) {
  constexpr int count = 16, calls = 200;
  std::deque<_cl_command_queue> own;
  for (int i = 0; i < count; ++i) own.emplace_back(i % 2 == 0);
  std::latch start(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int id = 0; id < count; ++id) {
    threads.emplace_back([&, id] {
      const std::array<cl_command_queue, 3> queues{&ordered, &unordered, &own[id]};
      start.arrive_and_wait();
      for (int i = 0; i < calls; ++i) {
        EXPECT_EQ(routine({blas.get(), {queues[i % 3]}}, 1024 << i % 10, id * calls + i), KILN_OK);
        if (i == id) kiln_blas_limit_workspace(blas.get(), (64 - id) << 20);
      }
    });
  }
  threads.clear();
  blas.reset();

  std::set<long> all_blocks;
  std::map<long, int> launches;
  const auto check = [&](const _cl_command_queue& queue) {
    for (const long block : expect_no_race(queue)) EXPECT_TRUE(all_blocks.insert(block).second);
    for (const Command& command : queue.commands) {
      if (!command.arguments.empty()) ++launches[command.arguments[1]];
    }
  };
  check(ordered);
  check(unordered);
  std::ranges::for_each(own, check);
  EXPECT_EQ(std::ranges::count_if(launches, [](const auto& tag) { return tag.second == 2; }), count * calls);
}

// There are more contexts than the table holds, so handles are dropped while calls use them.
TEST_F(Threads, SixteenShareTheDropInsTableOfContexts) {
  const compiler::TemporaryFolder folder;
  compiler::write_file(folder / "steps.kiln", {reinterpret_cast<const char*>(pack.data()), pack.size()});
  setenv("KILN_PACK_PATH", folder.path().c_str(), 1);
  std::array<_cl_context, 20> contexts;
  std::array<std::jthread, 16> threads;
  for (std::size_t id = 0; id < threads.size(); ++id) {
    threads[id] = std::jthread([&, id] {
      for (std::size_t i = 0; i < 40; ++i) {
        compat::Handle handle;
        ASSERT_EQ(compat::find_handle(&contexts[(id + i) % contexts.size()], &device, handle), KILN_OK);
        if (i == id) compat::drop_handles();
        EXPECT_EQ(routine({handle.get(), {i % 2 ? &ordered : &unordered}}), KILN_OK);
      }
    });
  }
  threads = {};
  compat::drop_handles();
  for (const _cl_context& each : contexts) EXPECT_EQ(each.references, 1);
}

}  // namespace
}  // namespace kiln::test
