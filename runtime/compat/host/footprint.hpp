// The host memory that an operand occupies.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "common/call.hpp"

namespace kiln::compat {

constexpr Index size_of(kiln_dtype dtype) {
  const Index part = real_of(dtype) == KILN_F64 ? 8 : 4;
  return is_complex(dtype) ? 2 * part : part;
}

// Lines of contiguous elements, a fixed distance apart: the columns of a column-major matrix, or the single elements
// of a strided vector.
class Footprint {
 public:
  Footprint() = default;

  explicit Footprint(const Operand& operand) : element_size_(size_of(operand.matrix.dtype)) {
    const kiln_matrix& matrix = operand.matrix;
    start_ = reinterpret_cast<std::byte*>(matrix.buffer);
    const bool by_rows = matrix.flags & KILN_ROW_MAJOR;
    height_ = by_rows ? matrix.cols : matrix.rows;
    lines = by_rows ? matrix.rows : matrix.cols;
    pitch_ = std::abs(matrix.ld);
    is_banded_ = matrix.flags & KILN_BANDED;
    below_ = matrix.flags & KILN_UPPER ? 0 : (is_banded_ ? matrix.below : matrix.rows);
    above_ = matrix.flags & KILN_LOWER ? 0 : (is_banded_ ? matrix.above : matrix.cols);
    if (by_rows) std::swap(below_, above_);
    length = is_banded_ ? below_ + above_ + 1 : height_;

    if (matrix.flags & KILN_PACKED) make_one_line(lines * (lines + 1) / 2);
    if (operand.is_vector() && pitch_ <= 1) make_one_line(pitch_ == 0 ? std::min<Index>(lines, 1) : lines);
  }

  bool operator==(const Footprint&) const = default;
  bool empty() const { return height_ == 0 || lines == 0; }
  std::byte* begin() const { return start_; }
  std::byte* end() const { return start_ + ((lines - 1) * pitch_ + length) * element_size_; }
  size_t compact_bytes() const { return lines * length * element_size_; }
  bool is_aligned() const { return reinterpret_cast<uintptr_t>(start_) % element_size_ == 0; }
  Index offset_from(const std::byte* base) const { return (start_ - base) / element_size_; }

  // Exact for blocks, rows and columns of one matrix. Other footprints are taken to overlap if their ranges do.
  bool may_overlap(const Footprint& other) const {
    if (end() <= other.begin() || other.end() <= begin()) return false;
    const Index period = lines > 1 ? pitch_ * element_size_ : other.pitch_ * other.element_size_;
    if (period == 0 || (other.lines > 1 && other.pitch_ * other.element_size_ != period)) return true;
    const Index shift = ((other.start_ - start_) % period + period) % period;
    return shift < length * element_size_ || shift + other.length * other.element_size_ > period;
  }

  // Calls `visit(host, compact, bytes)` for the stored part of each line, where `compact` is that part's position in a
  // copy whose lines lie side by side.
  void each_run(const auto& visit) const {
    for (Index line = 0; line < lines; ++line) {
      const Index shift = is_banded_ ? above_ - line : 0;
      const Index first = std::max<Index>(line - above_, 0) + shift;
      const Index last = std::min(line + below_ + 1, height_) + shift;
      if (first >= last) continue;
      visit(start_ + (line * pitch_ + first) * element_size_, (line * length + first) * element_size_,
            (last - first) * element_size_);
    }
  }

  Index lines = 0;
  Index length = 0;  // of a line, stored or not

 private:
  void make_one_line(Index count) {
    length = height_ = below_ = count;
    lines = 1;
  }

  std::byte* start_ = nullptr;
  Index element_size_ = 0, pitch_ = 0;
  Index height_ = 0, below_ = 0, above_ = 0;  // of the matrix whose columns the lines are
  bool is_banded_ = false;
};

}  // namespace kiln::compat
