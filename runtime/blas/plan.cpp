#include "plan.hpp"

#include <cstring>
#include <limits>

#include "core/failure.hpp"

namespace kiln::blas {
namespace {

constexpr Index max_groups_x = std::numeric_limits<std::int32_t>::max();

[[noreturn]] void throw_missing(Variant variant, const char* what, const char* name) {
  throw Error(KILN_BAD_PACK, text(kiln_variant_name(variant.get()), " has no ", what, ' ', name,
                                  "\n  build the pack again with this version of kiln pack"));
}

}  // namespace

Number::Number(kiln_dtype dtype, Scalar value) : size(traits(traits(dtype).number).size) {
  if (traits(dtype).real == KILN_F64) {
    std::memcpy(bytes.data(), &value, size);
  } else {
    const std::complex<float> single(value);
    std::memcpy(bytes.data(), &single, std::min(size, sizeof single));
  }
}

Index Variant::constant(const char* name) const {
  constexpr Index absent = std::numeric_limits<Index>::min();
  const Index value = constant(name, absent);
  if (value == absent) throw_missing(*this, "constant", name);
  return value;
}

Variant Plan::select(const Family& family, std::initializer_list<kiln_fact> facts, std::size_t skip) const {
  const kiln_problem problem{family.name, family.contract, facts.begin(), facts.size()};
  const kiln_variant* variant = nullptr;
  check(kiln_select(library_, &problem, skip, &variant));
  return Variant(variant);
}

void Plan::append(Variant variant, const char* kernel, Groups groups, std::initializer_list<Argument> arguments) {
  if (groups.x == 0 || groups.y == 0 || groups.z == 0) return;
  if (groups.x > max_groups_x || groups.y > max_groups_yz || groups.z > max_groups_yz) {
    throw Error(KILN_INVALID_SIZE, text("the problem needs more work-groups of ", kernel, " than a launch can have"));
  }
  const kiln_kernel* found = kiln_variant_kernel(variant.get(), kernel);
  if (!found) throw_missing(variant, "kernel", kernel);

  Argument* const kept = std::pmr::polymorphic_allocator<Argument>(&arena_).allocate(arguments.size());
  Argument* next = kept;
  for (const Argument& argument : arguments) std::construct_at(next++, argument.buffer, keep(argument.value));
  launches_.push_back({variant, kernel, found, groups, {kept, next}});
}

std::span<const std::byte> Plan::keep(std::span<const std::byte> bytes) {
  if (bytes.empty()) return {};
  void* copy = std::memcpy(arena_.allocate(bytes.size()), bytes.data(), bytes.size());
  return {static_cast<const std::byte*>(copy), bytes.size()};
}

Index Plan::workspace_left() const { return std::max<Index>(0, workspace_bound_ - image_bytes_ - scratch_top_); }

Buffer Plan::table(std::span<const std::byte> bytes) {
  if (bytes.empty()) return {};
  tables_.push_back(keep(bytes));
  return {nullptr, Buffer::Source::table, static_cast<int>(tables_.size()) - 1};
}

Buffer Plan::counters(Variant variant, Index count) {
  if (!is_pooled_ || count > max_counters || variant.constant("counts_arrivals", 0) == 0) return {};
  uses_counters_ = true;
  return {nullptr, Buffer::Source::counters};
}

Buffer Plan::image(Index width, Index height) {
  image_bytes_ += width * height * pixel_bytes;
  images_.push_back({width, height});
  return {nullptr, Buffer::Source::image, static_cast<int>(images_.size()) - 1};
}

Scratch::Scratch(Plan& plan, kiln_dtype dtype, Index count)
    : plan_(plan),
      dtype_(dtype),
      count_(count),
      start_(plan.scratch_top_),
      granted_(0 <= count && count <= plan.workspace_left() / traits(dtype).size) {
  if (!granted_ || count == 0) return;
  const Index end = start_ + count * traits(dtype).size;
  plan.scratch_peak_ = std::max(plan.scratch_peak_, end);
  plan.scratch_top_ = round_up(end, alignment);
}

}  // namespace kiln::blas
