// Makes a call's host operands available to the device.
//
// A CPU device works on them in place. Otherwise, or when an operand is misaligned or overlaps one that is written,
// it is copied. Only an output's own elements are copied back, since other threads may own the memory between them.
#pragma once

#include "device.hpp"
#include "footprint.hpp"

namespace kiln::compat {

class Binding {
 public:
  // Replaces the host pointer in each operand by a buffer.
  explicit Binding(std::span<Operand* const> operands);

  kiln_call call() const { return {lane_->device.blas, {lane_->queue.get()}}; }

  // Waits for the routine, and brings its outputs to the host.
  void finish();

 private:
  struct Item {
    Operand* operand;
    Footprint footprint;
    bool is_shared;
    Buffer shared_buffer;

    bool is_output() const { return compat::is_output(operand->access); }
  };

  std::span<Item> items() { return {items_.data(), item_count_}; }
  void separate_overlaps();
  void share();
  void copy_in(size_t index);
  void transfer(const Item& item, cl_map_flags direction);

  BorrowedLane lane_ = borrow_lane();
  std::array<Item, max_operands> items_{};  // in order of address
  size_t item_count_ = 0;
};

}  // namespace kiln::compat
