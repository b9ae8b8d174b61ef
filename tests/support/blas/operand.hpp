// Where the elements of a case's operands lie. It shares no code with the library's own views.
#pragma once

#include <algorithm>
#include <vector>

#include "case.hpp"

namespace kiln::test {

struct Range {
  Index first, end;

  bool contains(Index i) const { return first <= i && i < end; }
};

// A vector or a slot is one column.
struct Operand {
  enum Kind { matrix, vector, slot };
  char name;
  Kind kind;
  kiln_dtype dtype;
  bool read, written;
  Index rows, cols;    // as stored
  Index below, above;  // how many diagonals each side of the main one are stored
  unsigned flags;
  Index ld, inc, offset;
  Index batch_stride;
  Index batch;
  bool reversed;  // the items of the batch lie last to first
  Index count;    // of the buffer's elements

  std::size_t bytes() const { return count * about(dtype).bytes; }
  Index item_offset(Index item) const { return batch_stride * (reversed ? batch - 1 - item : item); }
  Range stored_rows(Index col) const { return {std::max<Index>(0, col - above), std::min(rows, col + below + 1)}; }
  // In the buffer, of a stored element.
  Index position(Index item, Index row, Index col) const;

  // Calls visit(item, row, col) for every stored element.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (Index item = 0; item < batch; ++item) {
      for (Index col = 0; col < cols; ++col) {
        const Range range = stored_rows(col);
        for (Index row = range.first; row < range.end; ++row) visit(item, row, col);
      }
    }
  }
};

// In the order of the routine's parameters.
std::vector<Operand> operands_of(const Case& c);
std::size_t index_of(const std::vector<Operand>& operands, char name);
// How many places the window takes along an axis, 0 being the vertical one. As in CLBlast, a window that is larger
// than the padded image takes one.
Index window_places(const kiln_window& window, int axis);

}  // namespace kiln::test
