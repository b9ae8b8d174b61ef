// What an operand's buffer holds before a call.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "operand.hpp"
#include "support/device.hpp"

namespace kiln::test {

// The host keeps one period of the buffer and the exceptions to it, so a huge operand costs little to make and upload.
class Contents {
 public:
  // Every element starts as a guard.
  Contents(kiln_dtype dtype, Index count, Index period);

  bool is_whole() const { return period_ == count_; }
  const std::vector<std::byte>& bytes() const { return bytes_; }
  Number at(Index position) const;
  // Sets the element in every period.
  void set_periodic(Index position, Number value);
  // Sets one element. A position outside the buffer, as in a call that must be refused, is passed over.
  void set(Index position, Number value);
  void upload(Memory& memory, const Buffer& buffer) const;

 private:
  kiln_dtype dtype_;
  std::size_t size_;
  Index count_, period_;
  std::vector<std::byte> bytes_;
  std::unordered_map<Index, std::array<std::byte, sizeof(Number)>> exceptions_;
};

// When `guarded`, all that the routine must not read is NaN, unless the operand is huge. Otherwise it is data too.
Contents make_contents(const Case& c, const Operand& operand, std::size_t index, bool guarded);

}  // namespace kiln::test
