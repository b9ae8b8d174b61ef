#include "binding.hpp"

#include <cstring>

#include "format/opencl.hpp"

namespace kiln::compat {

Binding::Binding(std::span<Operand* const> operands) {
  const Device& device = lane_->device;
  for (Operand* operand : operands) {
    const Footprint footprint(*operand);
    operand->matrix.buffer = nullptr;
    if (footprint.empty()) continue;
    const bool shareable = device.shares_memory && footprint.begin() && footprint.is_aligned() &&
                           footprint.end() - footprint.begin() + device.alignment <= device.largest_buffer;
    items_[item_count_++] = {operand, footprint, shareable};
  }
  std::ranges::sort(items(), {}, [](const Item& item) { return item.footprint.begin(); });
  separate_overlaps();
  share();
  for (size_t i = 0; i < item_count_; ++i) {
    if (!items_[i].is_shared) copy_in(i);
  }
}

// Copying either of two operands means that the input is read as it was before the call.
void Binding::separate_overlaps() {
  for (size_t i = 0; i < item_count_; ++i) {
    for (Item& later : items().subspan(i + 1)) {
      Item& earlier = items_[i];
      const bool at_risk = earlier.is_shared && later.is_shared && (earlier.is_output() || later.is_output());
      if (!at_risk || !earlier.footprint.may_overlap(later.footprint)) continue;
      (earlier.footprint.compact_bytes() < later.footprint.compact_bytes() ? earlier : later).is_shared = false;
    }
  }
}

// Kernels expect a buffer to start aligned, and OpenCL forbids a command to use buffers that overlap. So a buffer
// starts a little before its first operand, and takes in every operand that its range meets.
void Binding::share() {
  const Device& device = lane_->device;
  const auto aligned = [&](std::byte* start) { return start - reinterpret_cast<uintptr_t>(start) % device.alignment; };
  for (size_t first = 0; first < item_count_; ++first) {
    if (!items_[first].is_shared || items_[first].operand->matrix.buffer) continue;
    std::byte* base = aligned(items_[first].footprint.begin());
    std::byte* end = items_[first].footprint.end();
    size_t last = first + 1;
    for (; last < item_count_ && aligned(items_[last].footprint.begin()) < end; ++last) {
      if (items_[last].is_shared) end = std::max(end, items_[last].footprint.end());
    }
    items_[first].shared_buffer = make_buffer(device.context, CL_MEM_USE_HOST_PTR, end - base, base);
    for (Item& item : items().subspan(first, last - first)) {
      if (!item.is_shared) continue;
      item.operand->matrix.buffer = items_[first].shared_buffer.get();
      item.operand->matrix.offset = item.footprint.offset_from(base);
    }
  }
}

void Binding::copy_in(size_t index) {
  const Item& item = items_[index];
  kiln_matrix& matrix = item.operand->matrix;
  const Access access = item.operand->access;
  matrix.ld = item.operand->is_vector() ? std::clamp<Index>(matrix.ld, -1, 1) : item.footprint.length;
  // An input that is given twice, as in syrk, is copied once.
  for (const Item& earlier : items().first(index)) {
    if (earlier.is_shared || earlier.operand->access != Access::read || access != Access::read) continue;
    if (earlier.footprint != item.footprint) continue;
    matrix.buffer = earlier.operand->matrix.buffer;
    return;
  }

  const size_t bytes = item.footprint.compact_bytes();
  if (bytes > lane_->device.largest_buffer) {
    throw Error(KILN_OUT_OF_MEMORY, text("an operand has ", bytes, " bytes, and the device's largest buffer has ",
                                         lane_->device.largest_buffer));
  }
  Lane::Spare& spare = lane_->spares[index];
  if (spare.bytes < bytes) spare = {make_buffer(lane_->device.context, CL_MEM_READ_WRITE, bytes), bytes};
  matrix.buffer = spare.buffer.get();
  if (access == Access::read || access == Access::update) transfer(item, CL_MAP_WRITE_INVALIDATE_REGION);
}

void Binding::transfer(const Item& item, cl_map_flags direction) {
  cl_command_queue queue = lane_->queue.get();
  cl_mem buffer = item.operand->matrix.buffer;
  cl_int error = CL_SUCCESS;
  auto* mapped = static_cast<std::byte*>(clEnqueueMapBuffer(
      queue, buffer, CL_TRUE, direction, 0, item.footprint.compact_bytes(), 0, nullptr, nullptr, &error));
  check_opencl(error, "clEnqueueMapBuffer");
  item.footprint.each_run([&](std::byte* host, Index compact, Index bytes) {
    if (direction == CL_MAP_READ) {
      std::memcpy(host, mapped + compact, bytes);
    } else {
      std::memcpy(mapped + compact, host, bytes);
    }
  });
  check_opencl(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr), "clEnqueueUnmapMemObject");
}

void Binding::finish() {
  for (const Item& item : items()) {
    if (!item.is_shared && item.is_output()) transfer(item, CL_MAP_READ);
  }
  check_opencl(clFinish(lane_->queue.get()), "clFinish");
}

}  // namespace kiln::compat
