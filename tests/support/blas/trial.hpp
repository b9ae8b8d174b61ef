// A case with its data: it fills a library's buffers before a call, and checks them afterwards.
#pragma once

#include "judge.hpp"

namespace kiln::test {

using Buffers = std::vector<Buffer>;
using Snapshot = std::vector<std::vector<std::byte>>;

class Trial {
 public:
  // A `guarded` trial has NaN in all that must not be read, and checks all that must not be written.
  Trial(Case c, bool guarded);

  const Case& problem() const { return case_; }
  const std::vector<Operand>& operands() const { return operands_; }
  Buffers upload(Memory& memory) const;
  // Buffers of the same sizes, full of NaN.
  Buffers allocate_spoiled(Memory& memory) const;
  void restore_outputs(Memory& memory, const Buffers& buffers) const;
  // The bytes of each guarded buffer.
  Snapshot download(Memory& memory, const Buffers& buffers) const;
  // Throws Mismatch. `effort` is as for Judge.
  void check(Memory& memory, const Buffers& buffers, Index effort) const;

 private:
  void check_given_result(const std::vector<Reader>& after) const;
  void check_guards(std::size_t index, std::vector<std::byte> after) const;

  Case case_;
  bool guarded_;
  std::vector<Operand> operands_;
  std::vector<Contents> contents_;
};

}  // namespace kiln::test
