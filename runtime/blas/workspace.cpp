#include "workspace.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/failure.hpp"

namespace kiln::blas {
namespace {

// Rounded up, so that a run of growing problems allocates only now and then.
Index block_size(Index bytes, Index bound) {
  constexpr Index smallest = 64 << 10, largest_step = 32 << 20;
  const auto doubled = static_cast<Index>(std::bit_ceil<std::uint64_t>(std::max(bytes, smallest)));
  return std::min({doubled, round_up(bytes, largest_step), std::max(bytes, bound)});
}

bool is_complete(cl_event event) {
  return ask<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE;
}

// Whether a call with this order is sure to start after the block's last use has ended.
bool follows(const WorkspacePool::Block& block, const kiln_order& order, bool in_order) {
  if (block.queue.get() != order.queue) return false;
  if (in_order) return true;
  const std::span waits(order.wait_list, order.wait_count);
  return std::ranges::find(waits, block.last_use.get()) != waits.end() || is_complete(block.last_use.get());
}

OwnedMemory retained(cl_mem memory) {
  check_opencl(clRetainMemObject(memory), "clRetainMemObject");
  return OwnedMemory(memory);
}

}  // namespace

// Migration would say this more plainly, but NVIDIA's driver crashes on one that waits behind a user event.
bool commit(cl_command_queue queue, cl_mem memory, cl_mem_object_type type, std::size_t bytes, OwnedEvent* event) {
  constexpr std::array<std::size_t, 3> origin{}, pixel{1, 1, 1};
  constexpr cl_uint4 zeros{};
  cl_event filled = nullptr;
  cl_event* const wanted = event ? &filled : nullptr;
  const cl_int error = type == CL_MEM_OBJECT_BUFFER
                           ? clEnqueueFillBuffer(queue, memory, &zeros, 1, 0, bytes, 0, nullptr, wanted)
                           : clEnqueueFillImage(queue, memory, &zeros, origin.data(), pixel.data(), 0, nullptr, wanted);
  if (is_shortage(error)) return false;
  check_opencl(error, "the first write to workspace");
  if (event) event->reset(filled);
  return true;
}

Index WorkspacePool::idle_bytes() const {
  Index total = 0;
  for (const Block& block : idle_) total += block.size;
  return total;
}

WorkspacePool::Lease WorkspacePool::reuse(const kiln_order& order, bool in_order, Index bytes, Index bound) {
  Lease outgrown, lease;
  const std::lock_guard lock(mutex_);
  for (auto next = idle_.begin(); next != idle_.end() && lease.empty();) {
    const auto block = next++;
    if (!follows(*block, order, in_order)) continue;
    Lease& destination = block->size >= bytes ? lease : outgrown;
    destination.splice(destination.end(), idle_, block);
  }
  if (!lease.empty() || (idle_.size() < max_blocks && idle_bytes() + bytes <= max_bounds * bound)) return lease;

  // A full pool makes the call wait its turn, but only behind one that had no wait list: whatever holds that one back
  // holds back the whole queue, so the new dependency cannot deadlock.
  const auto oldest = std::find_if(idle_.rbegin(), idle_.rend(), [&](const Block& block) {
    return block.queue.get() == order.queue && block.size >= bytes && !block.had_wait_list;
  });
  if (oldest != idle_.rend()) lease.splice(lease.end(), idle_, std::prev(oldest.base()));
  return lease;
}

WorkspacePool::Lease WorkspacePool::take(cl_context context, const kiln_order& order, bool in_order, Index bytes,
                                         Index bound) {
  Lease lease = reuse(order, in_order, bytes, bound);
  if (!lease.empty()) return lease;

  Block& block = lease.emplace_back();
  block.size = block_size(bytes, bound);
  cl_int error = CL_SUCCESS;
  block.memory.reset(clCreateBuffer(context, CL_MEM_READ_WRITE, block.size, nullptr, &error));
  if (is_shortage(error)) return {};
  check_opencl(error, "clCreateBuffer");
  if (!commit(order.queue, block.memory.get(), CL_MEM_OBJECT_BUFFER, 1, in_order ? nullptr : &block.last_use))
    return {};
  check_opencl(clRetainCommandQueue(order.queue), "clRetainCommandQueue");
  block.queue.reset(order.queue);
  return lease;
}

void WorkspacePool::give_back(Lease lease, Index bound) {
  const std::lock_guard lock(mutex_);
  idle_.splice(idle_.begin(), lease);
  // What is dropped goes into the argument, and so is released outside the lock.
  while (idle_.size() > max_blocks || idle_bytes() > max_bounds * bound) {
    lease.splice(lease.end(), idle_, std::prev(idle_.end()));
  }
}

void WorkspacePool::clear() {
  Lease dropped;
  const std::lock_guard lock(mutex_);
  dropped.swap(idle_);
}

OwnedMemory TableCache::upload(cl_context context, std::span<const std::byte> bytes) {
  const std::lock_guard lock(mutex_);
  const auto known = std::ranges::find_if(tables_, [&](const Table& table) {
    return table.bytes.size() == bytes.size() && std::memcmp(table.bytes.data(), bytes.data(), bytes.size()) == 0;
  });
  if (known != tables_.end()) {
    tables_.splice(tables_.begin(), tables_, known);
    return retained(known->memory.get());
  }

  cl_int error = CL_SUCCESS;
  OwnedMemory memory(clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes.size(),
                                    const_cast<std::byte*>(bytes.data()), &error));
  check_opencl(error, "clCreateBuffer");
  if (bytes.size() <= max_table_bytes) tables_.push_front({{bytes.begin(), bytes.end()}, retained(memory.get())});
  if (tables_.size() > max_tables) tables_.pop_back();
  return memory;
}

}  // namespace kiln::blas
