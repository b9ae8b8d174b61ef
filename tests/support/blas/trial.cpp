#include "trial.hpp"

#include <cstring>

namespace kiln::test {
namespace {

constexpr Index page_elements = 8192;

// Fetches only the pages that are asked for, since a sample of a large output touches few.
Reader paged_reader(Memory& memory, const Buffer& buffer, const Operand& operand) {
  using Pages = std::unordered_map<Index, std::vector<std::byte>>;
  return [&, pages = Pages()](Index position) mutable {
    const Index first = position / page_elements * page_elements;
    const std::size_t size = about(operand.dtype).bytes;
    std::vector<std::byte>& page = pages[first];
    if (page.empty()) {
      page.resize(std::min(page_elements, operand.count - first) * size);
      memory.read(buffer, first * size, page.data(), page.size());
    }
    return load(operand.dtype, &page[(position - first) * size]);
  };
}

}  // namespace

Trial::Trial(Case c, bool guarded) : case_(std::move(c)), guarded_(guarded), operands_(operands_of(case_)) {
  for (const Operand& operand : operands_)
    contents_.push_back(make_contents(case_, operand, contents_.size(), guarded));
}

Buffers Trial::upload(Memory& memory) const {
  Buffers buffers;
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    buffers.push_back(memory.allocate(operands_[i].bytes()));
    contents_[i].upload(memory, buffers[i]);
  }
  memory.finish();
  return buffers;
}

Buffers Trial::allocate_spoiled(Memory& memory) const {
  Buffers buffers;
  for (const Operand& operand : operands_) {
    const Contents guards(operand.dtype, operand.count, std::min(operand.count, page_elements));
    guards.upload(memory, buffers.emplace_back(memory.allocate(operand.bytes())));
    memory.finish();
  }
  return buffers;
}

void Trial::restore_outputs(Memory& memory, const Buffers& buffers) const {
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    if (operands_[i].written) contents_[i].upload(memory, buffers[i]);
  }
  memory.finish();
}

Snapshot Trial::download(Memory& memory, const Buffers& buffers) const {
  Snapshot snapshot(operands_.size());
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    if (!guarded_ || !contents_[i].is_whole()) continue;
    snapshot[i].resize(operands_[i].bytes());
    memory.read(buffers[i], 0, snapshot[i].data(), snapshot[i].size());
  }
  return snapshot;
}

void Trial::check(Memory& memory, const Buffers& buffers, Index effort) const {
  Snapshot snapshot = download(memory, buffers);
  std::vector<Reader> before, after;
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    const kiln_dtype dtype = operands_[i].dtype;
    const Reader whole = [&, i, dtype](Index at) { return load(dtype, &snapshot[i][at * about(dtype).bytes]); };
    before.emplace_back([this, i](Index at) { return contents_[i].at(at); });
    after.push_back(snapshot[i].empty() ? paged_reader(memory, buffers[i], operands_[i]) : whole);
  }
  if (!case_.gives.empty()) check_given_result(after);
  if (case_.status == KILN_OK) {
    Judge judge(case_, operands_, std::move(before), std::move(after), effort);
    check_outputs(judge);
  }
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    if (!snapshot[i].empty()) check_guards(i, std::move(snapshot[i]));
  }
}

void Trial::check_given_result(const std::vector<Reader>& after) const {
  constexpr double tolerance = 1e-5;  // such results are written with few digits
  std::size_t next = 0;
  const auto is_next = [&](double got) {
    const double right = case_.gives[next++ % case_.gives.size()];
    if (!std::isfinite(right)) return got == right || (std::isnan(got) && std::isnan(right));
    return std::abs(got - right) <= tolerance * std::abs(right);
  };
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    const Operand& operand = operands_[i];
    if (!operand.written) continue;
    operand.for_each([&](Index item, Index row, Index col) {
      const Index position = operand.position(item, row, col);
      Number got = after[i](position);
      if (case_.routine->operation == Operation::find && case_.n > 0) got -= static_cast<double>(case_.base);
      if (is_next(got.real()) && (!is_complex(operand.dtype) || is_next(got.imag()))) return;
      throw Mismatch("element " + std::to_string(position) + " of " + operand.name + "'s buffer is " + to_text(got));
    });
  }
}

// Puts back the elements that the routine may write, after which the buffer must be as it was. On the way it looks for
// a NaN in every output, sampled or not.
void Trial::check_guards(std::size_t index, std::vector<std::byte> after) const {
  const Operand& operand = operands_[index];
  const std::vector<std::byte>& before = contents_[index].bytes();
  const std::size_t size = about(operand.dtype).bytes;
  const auto fail = [&](std::size_t position, const char* fault) {
    throw Mismatch(std::string("element ") + std::to_string(position) + " of " + operand.name + "'s buffer " + fault);
  };
  if (operand.written && case_.status == KILN_OK) {
    const bool finite = operand.kind == Operand::matrix && case_.data != Data::special && case_.contents.empty();
    operand.for_each([&](Index item, Index row, Index col) {
      const Index position = operand.position(item, row, col);
      if (finite && !is_finite(load(operand.dtype, &after[position * size]))) fail(position, "is not finite");
      std::memcpy(&after[position * size], &before[position * size], size);
    });
  }
  if (std::memcmp(after.data(), before.data(), after.size()) == 0) return;
  fail((std::ranges::mismatch(after, before).in1 - after.begin()) / size, "was overwritten");
}

}  // namespace kiln::test
