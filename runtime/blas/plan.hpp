// A plan is the list of launches that solves one problem. Planners build it with no device; the executor runs it,
// each launch after the one before.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <type_traits>

#include "operand.hpp"

namespace kiln::blas {

// The contract changes whenever the family's kernels take other arguments or give them another meaning.
struct Family {
  const char* name;
  std::uint32_t contract;
};

constexpr kiln_fact axis(const char* name, const char* value) { return {name, value, 0}; }
constexpr kiln_fact axis(kiln_dtype dtype) { return axis("dtype", traits(dtype).name); }
constexpr kiln_fact size(const char* name, Index value) { return {name, nullptr, value}; }

class Variant {
 public:
  explicit Variant(const kiln_variant* variant) : variant_(variant) {}
  // An enumerator of the template. Throws if there is none.
  Index constant(const char* name) const;
  Index constant(const char* name, Index absent) const { return kiln_variant_constant(variant_, name, absent); }
  bool has_kernel(const char* name) const { return kiln_variant_kernel(variant_, name) != nullptr; }
  const kiln_variant* get() const { return variant_; }

 private:
  const kiln_variant* variant_;
};

// What a planner may know of the device.
struct Machine {
  Index compute_units = 1;
  Index image_width = 0, image_height = 0;  // the largest 2D image, in pixels; zero with no images
};

// Counts of work-groups. The size of one comes from the kernel. `y` and `z` may not exceed max_groups_yz.
struct Groups {
  Index x = 1, y = 1, z = 1;
};
constexpr Index max_groups_yz = 65535;

class Plan {
 public:
  Plan(kiln_library* library, const Machine& machine, Index workspace_bound);

  const Machine& machine() const;

  // The variant of the first rule that fits, after `skip` that do. Throws if there is none.
  Variant select(const Family& family, std::initializer_list<kiln_fact> facts, std::size_t skip = 0) const;

  // Appends a launch. An argument is a Buffer (Buffer{} is a null pointer), a Number, or a value of the kernel's type.
  template <class... Arguments>
  void launch(Variant variant, const char* kernel, Groups groups, const Arguments&... arguments);

  // Bytes of workspace that may still be taken.
  Index workspace_left() const;
  // A copy of host data for the kernels to read. It does not count as workspace.
  Buffer table(std::span<const std::byte> bytes);
  // A 2D image of four 32-bit unsigned channels. It counts as workspace until the plan ends.
  Buffer image(Index width, Index height);
};

// Workspace for the launches appended during its life; later ones may reuse the memory. Its content starts undefined.
class Scratch {
 public:
  // Takes `count` elements, aligned to 256 bytes, or nothing if the bound does not allow it.
  Scratch(Plan& plan, kiln_dtype dtype, Index count);
  Scratch(const Scratch&) = delete;
  ~Scratch();

  explicit operator bool() const;
  Vector vector() const;
  // Column-major, with the items of a batch side by side.
  Matrix matrix(Index rows, Index cols, Index ld, Index batch = 1) const;
};

}  // namespace kiln::blas
