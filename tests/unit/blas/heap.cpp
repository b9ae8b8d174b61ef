#include "heap.hpp"

#include <cstdlib>

namespace kiln::test {
Counter allocations, allocations_to_failure, live_heap_bytes;
}  // namespace kiln::test

using namespace kiln::test;

// Each block starts with its size, since the allocator's own rounding varies.
constexpr std::size_t prefix = alignof(std::max_align_t);

#pragma GCC visibility push(default)
[[gnu::noinline]] void* operator new(std::size_t size) {
  if (!inside_driver) {
    allocations.add(1);
    if (allocations_to_failure > 0 && allocations_to_failure.add(-1) == 0) throw std::bad_alloc();
  }
  live_heap_bytes.add(size);
  return reinterpret_cast<std::byte*>(new (std::malloc(prefix + size)) long(size)) + prefix;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  if (!memory) return;
  void* block = static_cast<std::byte*>(memory) - prefix;
  live_heap_bytes.add(-*static_cast<long*>(block));
  std::free(block);
}

void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
#pragma GCC visibility pop
