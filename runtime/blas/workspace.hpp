// Device memory that a handle keeps between calls.
#pragma once

#include <kiln/kiln.hpp>
#include <list>
#include <mutex>
#include <span>
#include <vector>

#include "layout.h"

namespace kiln::blas {

using OwnedMemory = Owned<cl_mem, clReleaseMemObject>;
using OwnedEvent = Owned<cl_event, clReleaseEvent>;

// A call takes a block out of the pool while it enqueues, so two threads never hold the same one. Afterwards the block
// serves only calls that are known to run after that one. Dropping a block is always safe: OpenCL keeps a buffer until
// the commands that use it have finished.
class WorkspacePool {
 public:
  struct Block {
    OwnedMemory memory;
    Index size = 0;
    OwnedMemory counters;                                  // made when a plan first uses them
    Owned<cl_command_queue, clReleaseCommandQueue> queue;  // retained, so that no other queue can get its handle
    OwnedEvent last_use;                                   // kept only on an out-of-order queue; the next use waits
    bool had_wait_list = false;
  };
  // One block. Moving it between lists allocates nothing.
  using Lease = std::list<Block>;

  static constexpr std::size_t max_blocks = 16;
  static constexpr Index max_bounds = 2;  // the pool keeps at most this many times the bound of one call

  // Empty if the device has no memory to spare.
  Lease take(cl_context context, const kiln_order& order, bool in_order, Index bytes, Index bound);
  void give_back(Lease lease, Index bound);
  void clear();

 private:
  Lease reuse(const kiln_order& order, bool in_order, Index bytes, Index bound);
  Index idle_bytes() const;

  std::mutex mutex_;
  std::list<Block> idle_;  // the most recently used first
};

// The latest tables, since a batched call tends to repeat with the same offsets. Kernels only read them, so any
// number of calls may share one.
class TableCache {
 public:
  OwnedMemory upload(cl_context context, std::span<const std::byte> bytes);

 private:
  static constexpr std::size_t max_tables = 8, max_table_bytes = 8 << 20;

  struct Table {
    std::vector<std::byte> bytes;
    OwnedMemory memory;
  };

  std::mutex mutex_;
  std::list<Table> tables_;  // the most recently used first
};

// Makes the driver allocate now, where it would otherwise wait for the first kernel and fail in the middle of a plan.
// It clears the first `bytes` of a buffer, or the first pixel of an image.
// False if it cannot. On an out-of-order queue, pass `event` and make the first use wait for it.
bool commit(cl_command_queue queue, cl_mem memory, cl_mem_object_type type, std::size_t bytes, OwnedEvent* event);

}  // namespace kiln::blas
