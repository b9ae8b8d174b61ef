// One call of one routine, complete enough to repeat it, and its one-line text form (see docs/testing.md):
//   sgemm:NT:300x200x100,alpha=2,pad=1/0/3
#pragma once

#include <map>
#include <string>
#include <vector>

#include "routines.hpp"

namespace kiln::test {

// A value for each operand, in the routine's order. A shorter list repeats.
struct PerOperand {
  std::vector<Index> values;

  Index operator[](std::size_t operand) const { return values[operand % values.size()]; }
  bool operator==(const PerOperand&) const = default;
};

enum class Data {
  uniform,   // in [-1, 1]
  positive,  // in [0, 1]
  wide,      // exponents spread widely
  integers,  // small enough for every sum to be exact
  identity,  // one matrix is the identity
  special,   // a few Inf and NaN among uniform values
  peak,      // the largest value comes last
  steady     // a triangle is so near the identity that calls can repeat in place
};

enum class Order {
  plain,      // no event
  twice,      // and the two results have the same bits
  held,       // behind a user event, and followed through its own event
  unordered,  // the same on an out-of-order queue
};

struct Case {
  const Routine* routine = nullptr;
  kiln_dtype dtype = KILN_F32;
  char side = 'L', uplo = 'L', transa = 'N', transb = 'N', diag = 'N';
  char mode = 'X';  // of a window: cross-correlation, or F to flip the kernel
  Index m = 1, n = 1, k = 1, kl = 0, ku = 0;
  kiln_window window{};
  Number alpha = 1, beta = 0;  // for rot, the cosine and the sine

  Index row_major = 0;
  Index batch = 1;
  Index vary = 0;  // the items of a listed batch get different scalars
  Index base = 0;  // what an index counts from
  Index index_bits = 32;
  PerOperand offset{{0}};
  PerOperand pad{{0}};  // added to the least leading dimension
  PerOperand inc{{1}};
  PerOperand gap{{0}};   // between the items of a batch; -1 puts them all in one place
  PerOperand tail{{0}};  // elements of the buffer after the operand

  Data data = Data::uniform;
  PerOperand scale{{0}};  // values are multiplied by two to this power
  Index seed = 0;
  std::map<char, std::vector<double>> contents;  // the parts in an operand's buffer, if given; a shorter list repeats
  std::vector<double> gives;  // the parts of the outputs by columns, if given, with an index counted from 0

  Index workspace = -1;  // the bound in bytes, or -1 for the default
  Index own = 0;         // the caller supplies the workspace
  Order order = Order::plain;
  Index rival = 0;   // the error is also held to twice that of a float FMA loop
  Index status = 0;  // the kiln_status that the call must give

  std::string name() const { return routine->name(dtype); }
  Number alpha_of(Index item) const;
  Number beta_of(Index item) const;
};

// The field for a flag, or the fields for a size: a window has eleven.
char& flag_field(Case& c, const Parameter& parameter);
std::vector<Index*> size_fields(Case& c, const Parameter& parameter);
// The letters that a flag can be in this case's routine and dtype.
std::string flag_choices(const Case& c, const Parameter& parameter);

std::string to_text(const Case& c);
std::string to_text(Number value);
// Throws std::invalid_argument with the cause.
Case parse_case(const std::string& text);
std::vector<std::string> split(const std::string& text, char separator);

}  // namespace kiln::test
