// Draws cases at random, each of a kind that stands for a promise of the contract.
#pragma once

#include <optional>

#include "support/blas/case.hpp"
#include "support/blas/random.hpp"

namespace kiln::test {

enum class Kind {
  plain,     // any flags, sizes, strides, scalars and workspace
  full,      // the largest sizes, with nothing that lets a routine return early
  aligned,   // the same, with every column on a vector's boundary
  deep,      // one long side, and the rest short
  starved,   // no workspace
  distant,   // a matrix of one line, whose leading dimension is past 2^32
  empty,     // a size of zero
  unread,    // alpha or beta is zero, and NaN stands in what that excuses
  special,   // Inf and NaN among the data
  integers,  // exact sums, and ties
  identity,
  extreme,  // subnormal, tiny and huge data
  twice,
  ordered,  // behind an event
  refused
};

class Generator {
 public:
  // A matrix's side is at most about `largest`; vectors and deep sides grow in proportion.
  Generator(std::uint64_t seed, Index largest) : random_(seed), largest_(largest) {}

  // Nothing, if the kind does not apply to the routine.
  std::optional<Case> draw(const Routine& routine, kiln_dtype dtype, Kind kind);
  // The same shape and placement, with the scalars and data of another kind.
  std::optional<Case> recast(Case c, Kind kind);
  // A plain case for each combination of flags and layout.
  std::vector<Case> every_form(const Routine& routine, kiln_dtype dtype);
  Random& random() { return random_; }

 private:
  Index awkward(Index least, Index most);
  PerOperand each(std::initializer_list<Index> choices);
  Number scalar(const Case& c, const char* name, bool whole);
  void draw_sizes(Case& c, Kind kind);
  void draw_window(Case& c);
  void draw_placement(Case& c, Kind kind);
  void draw_rotation(Case& c);
  void align(Case& c);
  bool make_distant(Case& c);
  bool make_empty(Case& c);
  bool make_extreme(Case& c);
  bool make_refused(Case& c);
  bool specialise(Case& c, Kind kind);

  Random random_;
  Index largest_;
};

}  // namespace kiln::test
