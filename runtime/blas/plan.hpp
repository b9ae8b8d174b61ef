// A plan is the list of launches that solves one problem. Planners build it with no device; the executor runs it,
// each launch after the one before.
#pragma once

#include <initializer_list>
#include <memory_resource>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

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

// A buffer, or the bytes of a value.
struct Argument {
  Buffer buffer;
  std::span<const std::byte> value;
};

struct Launch {
  Variant variant;
  const char* name;
  const kiln_kernel* kernel;
  Groups groups;
  std::span<const Argument> arguments;
};

constexpr Index pixel_bytes = 16, max_counters = 4096;

struct ImageSize {
  Index width, height;
};

class Plan {
 public:
  Plan(kiln_library* library, const Machine& machine, Index workspace_bound, bool is_pooled = false)
      : library_(library), machine_(machine), workspace_bound_(workspace_bound), is_pooled_(is_pooled) {}

  const Machine& machine() const { return machine_; }

  // The variant of the first rule that fits, after `skip` that do. Throws if there is none.
  Variant select(const Family& family, std::initializer_list<kiln_fact> facts, std::size_t skip = 0) const;

  // Appends a launch, unless it has no groups. An argument is a Buffer (Buffer{} is a null pointer), a Number, or a
  // value of the kernel's type.
  template <class... Arguments>
  void launch(Variant variant, const char* kernel, Groups groups, const Arguments&... arguments) {
    append(variant, kernel, groups, {as_argument(arguments)...});
  }

  // Bytes of workspace that may still be taken.
  Index workspace_left() const;
  // Bytes that images may still take. They cannot reuse what a Scratch has given back.
  Index image_room() const { return workspace_bound_ - workspace_bytes(); }
  // A copy of host data for the kernels to read. It does not count as workspace.
  Buffer table(std::span<const std::byte> bytes);
  // At least `count` counters of 32 bits, for a launch that takes workspace. They are zero, and it must leave them so.
  // Null if there are too few, if the variant cannot use them, or if the workspace is the caller's.
  Buffer counters(Variant variant, Index count);
  // A 2D image of four 32-bit unsigned channels. It counts as workspace until the plan ends.
  Buffer image(Index width, Index height);

  std::span<const Launch> launches() const { return launches_; }
  std::span<const std::span<const std::byte>> tables() const { return tables_; }
  std::span<const ImageSize> images() const { return images_; }
  bool uses_counters() const { return uses_counters_; }
  // The size of the buffer that holds every Scratch.
  Index scratch_bytes() const { return scratch_peak_; }
  Index workspace_bytes() const { return scratch_peak_ + image_bytes_; }

 private:
  friend class Scratch;

  static Argument as_argument(const Buffer& buffer) { return {buffer, {}}; }
  static Argument as_argument(const Number& number) { return {{}, {number.bytes.data(), number.size}}; }
  template <class Value>
  static Argument as_argument(const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value> && !std::is_pointer_v<Value> && !std::is_same_v<Value, bool>);
    return {{}, std::as_bytes(std::span(&value, 1))};
  }

  void append(Variant variant, const char* kernel, Groups groups, std::initializer_list<Argument> arguments);
  std::span<const std::byte> keep(std::span<const std::byte> bytes);

  kiln_library* library_;
  Machine machine_;
  Index workspace_bound_;
  bool is_pooled_, uses_counters_ = false;
  Index scratch_top_ = 0, scratch_peak_ = 0, image_bytes_ = 0;

  // A plan of up to a dozen launches never reaches the heap.
  std::array<std::byte, 16384> storage_;
  std::pmr::monotonic_buffer_resource arena_{storage_.data(), storage_.size(), std::pmr::new_delete_resource()};
  std::pmr::vector<Launch> launches_{&arena_};
  std::pmr::vector<std::span<const std::byte>> tables_{&arena_};
  std::pmr::vector<ImageSize> images_{&arena_};
};

// Workspace for the launches appended during its life; later ones may reuse the memory. Its content starts undefined.
// Scratches end in the reverse of the order in which they began.
class Scratch {
 public:
  static constexpr Index alignment = 256;

  // Takes `count` elements, aligned to 256 bytes, or nothing if the bound does not allow it.
  Scratch(Plan& plan, kiln_dtype dtype, Index count);
  Scratch(const Scratch&) = delete;
  ~Scratch() { plan_.scratch_top_ = start_; }

  explicit operator bool() const { return granted_; }
  Vector vector() const { return {buffer, dtype_, count_, {offset(), 1}}; }
  // Column-major, with the items of a batch side by side.
  Matrix matrix(Index rows, Index cols, Index ld, Index batch = 1) const {
    return {buffer, dtype_, rows, cols, general_view(offset(), 1, ld, ld * cols), batch};
  }

 private:
  static constexpr Buffer buffer{nullptr, Buffer::Source::workspace};
  Index offset() const { return start_ / traits(dtype_).size; }

  Plan& plan_;
  kiln_dtype dtype_;
  Index count_;
  Index start_;  // in bytes
  bool granted_;
};

}  // namespace kiln::blas
