// Reads operands as a routine sees them, and holds results to an error bound.
#pragma once

#include <functional>
#include <stdexcept>

#include "contents.hpp"
#include "random.hpp"
#include "sum.hpp"

namespace kiln::test {

// A result that breaks the contract.
struct Mismatch : std::runtime_error {
  using runtime_error::runtime_error;
};

// Gives the element at a position of a buffer.
using Reader = std::function<Number(Index)>;

// One item of an operand, with its structure, transposition and conjugation applied.
struct View {
  const Operand* operand;
  const Reader* reader;
  Index item;
  bool is_transposed;
  bool is_conjugated;

  Index rows() const { return is_transposed ? operand->cols : operand->rows; }
  Index cols() const { return is_transposed ? operand->rows : operand->cols; }
  View transposed(bool conjugate = false) const {
    return {operand, reader, item, !is_transposed, is_conjugated != conjugate};
  }
  bool is_stored(Index row, Index col) const {
    return is_transposed ? operand->stored_rows(row).contains(col) : operand->stored_rows(col).contains(row);
  }
  // The columns of a row that are not structural zeros.
  Range span(Index row) const;
  Number operator()(Index row, Index col = 0) const;
};

class Judge {
 public:
  // `effort` is about how many multiplications to spend; outputs are sampled to stay within it.
  Judge(const Case& c, const std::vector<Operand>& operands, std::vector<Reader> before, std::vector<Reader> after,
        Index effort);

  const Case& problem() const { return case_; }
  Index effort() const { return effort_; }
  // Narrows the views to one item of the batch, and the effort to its share.
  void start_item(Index item, Index effort);
  View before(char name) const { return view(name, before_); }
  View after(char name) const { return view(name, after_); }
  // Ascending indices below `size`: all of them, or both ends and one from each of `count` equal stretches.
  std::vector<Index> sample(Index size, Index count);
  // Throws Mismatch unless the element of an `after` view is as near to `right` as its dtype allows.
  void expect(const View& result, Index row, Index col, const Sum& right) const;

 private:
  View view(char name, const std::vector<Reader>& readers) const;
  Extended tolerance(kiln_dtype stored, const Sum& right) const;

  const Case& case_;
  const std::vector<Operand>& operands_;
  std::vector<Reader> before_, after_;
  Index effort_;
  Index item_ = 0;
  bool exact_;
  Random random_;
};

// Throws Mismatch at the first output that is wrong.
void check_outputs(Judge& judge);
// The same for one item of a routine that multiplies or solves with a matrix.
void check_product(Judge& judge, Number alpha, Number beta);

}  // namespace kiln::test
