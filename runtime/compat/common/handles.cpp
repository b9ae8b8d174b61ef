#include "handles.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

namespace kiln::compat {
namespace {

struct Entry {
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  Handle handle;
};

struct Table {
  std::mutex mutex;
  std::array<Entry, 16> entries;  // most recently used first
};

// Never destroyed: at exit the driver may already be gone, and other threads may still be calling.
Table& table() {
  static auto* const instance = new Table;
  return *instance;
}

}  // namespace

kiln_status find_handle(cl_context context, cl_device_id device, Handle& handle) {
  Entry dropped;  // outlives the lock, so that closing it holds up no other call
  auto& [mutex, entries] = table();
  const std::scoped_lock lock(mutex);
  auto* entry = std::ranges::find_if(entries, [&](const Entry& candidate) {
    return candidate.handle && candidate.context == context && candidate.device == device;
  });
  if (entry == entries.end()) {
    kiln_blas* opened = nullptr;
    if (const kiln_status status = kiln_blas_open(context, device, nullptr, &opened)) return status;
    entry = &entries.back();
    dropped = std::exchange(*entry, {context, device, Handle(opened, kiln_blas_close)});
  }
  std::rotate(entries.begin(), entry, entry + 1);
  handle = entries.front().handle;
  return KILN_OK;
}

std::vector<Handle> handles_of(cl_device_id device) {
  std::vector<Handle> handles;
  const std::scoped_lock lock(table().mutex);
  for (const Entry& entry : table().entries) {
    if (entry.handle && entry.device == device) handles.push_back(entry.handle);
  }
  return handles;
}

void drop_handles() {
  decltype(Table::entries) dropped;
  const std::scoped_lock lock(table().mutex);
  dropped.swap(table().entries);
}

}  // namespace kiln::compat
