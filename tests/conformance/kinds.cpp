// What sets each kind of case apart.
#include "generator.hpp"
#include "support/blas/operand.hpp"

namespace kiln::test {
namespace {

bool makes_rotation(const Routine& routine) {
  return routine.operation == Operation::rotg || routine.operation == Operation::rotmg;
}

// The names of the operands whose elements are multiplied together, or nothing if the routine is linear in its data.
std::string factors_of(const Routine& routine) {
  switch (routine.operation) {
    using enum Operation;
    case had:
    case dot:
    case dsdot:
    case sdsdot:
    case syr2: return "xy";
    case ger: return routine.find("y") ? "xy" : "xx";
    case gemv:
    case trmv: return "ax";
    case syrk: return "aa";
    case gemm:
    case symm:
    case syr2k:
    case trmm:
    case convgemm: return "ab";
    default: return "";
  }
}

}  // namespace

bool Generator::make_distant(Case& c) {
  if (!c.routine->has_matrix() || c.routine->flags & (KILN_BANDED | KILN_PACKED)) return false;
  *random_.pick({&c.m, &c.n, &c.k}) = 1;
  const std::vector<Operand> operands = operands_of(c);
  c.pad.values.clear();
  for (const Operand& o : operands) {
    const bool one_line = o.kind == Operand::matrix && (c.row_major ? o.rows : o.cols) == 1;
    c.pad.values.push_back(one_line ? (Index{1} << 32) + 1 : 0);
  }
  return true;
}

bool Generator::make_empty(Case& c) {
  std::vector<Index*> sizes;
  for (const Parameter& parameter : c.routine->parameters) {
    if (parameter.kind == Parameter::size) sizes.push_back(size_fields(c, parameter).front());
  }
  if (c.routine->batching != Batching::none) sizes.push_back(&c.batch);
  if (sizes.empty()) return false;
  *random_.pick(sizes) = 0;
  if (random_.one_in(2)) c.order = Order::held;
  return true;
}

// Scales the data so that inputs or results are subnormal or near overflow, while every right result is finite.
bool Generator::make_extreme(Case& c) {
  if (c.routine->operation == Operation::rotmg) return false;
  const Dtype& type = about(c.dtype);
  const Index tiny = type.min_exponent - 3, huge = type.max_exponent, headroom = 14;
  c.alpha = 1;
  c.beta = c.routine->find("beta") ? random_.between(0, 1) : 0;
  c.diag = 'N';
  c.vary = 0;
  const std::string factors = factors_of(*c.routine);
  if (factors.empty()) {
    // The middle two overflow and underflow only when they are squared.
    c.scale = {{random_.pick({tiny, tiny, tiny * 2 / 3, std::min(huge * 2 / 3, huge - headroom), huge - headroom})}};
    return true;
  }
  using Pair = std::pair<Index, Index>;
  auto [first, second] = random_.pick<Pair>({{tiny, 0}, {tiny, huge - 2}, {huge, -headroom}, {tiny / 2, tiny / 2}});
  if (random_.one_in(2)) std::swap(first, second);
  if (factors[0] == factors[1]) first = second = (first + second) / 2;
  c.scale.values.clear();
  for (const Operand& o : operands_of(c)) {
    c.scale.values.push_back(o.name == factors[0] ? first : o.name == factors[1] ? second : first + second);
  }
  return true;
}

bool Generator::make_refused(Case& c) {
  for (Index* side : {&c.m, &c.n, &c.k}) *side = std::max<Index>(*side, 2);
  if (c.routine->batching != Batching::none) c.batch = 2;
  c.inc = {{random_.pick<Index>({1, 2})}};
  c.vary = 0;
  c.offset = {{random_.pick<Index>({1, 5})}};
  c.pad = c.tail = c.gap = {{0}};
  const std::vector<Operand> operands = operands_of(c);
  const auto culprit = static_cast<std::size_t>(random_.between(0, std::ssize(operands) - 1));
  const Operand& operand = operands[culprit];
  PerOperand fault{std::vector<Index>(operands.size())};
  fault.values[culprit] = -1;
  c.status = KILN_INVALID_STRIDE;
  if (operand.written && c.batch > 1 && random_.one_in(2)) {
    c.gap = fault;
  } else if (operand.kind == Operand::matrix && !(operand.flags & KILN_PACKED) && random_.one_in(2)) {
    c.pad = fault;
  } else {
    c.tail = fault;
    c.status = KILN_BUFFER_TOO_SMALL;
  }
  return true;
}

bool Generator::specialise(Case& c, Kind kind) {
  const Routine& routine = *c.routine;
  switch (kind) {
    case Kind::plain: return true;
    case Kind::full:
    case Kind::deep: return !makes_rotation(routine);
    case Kind::aligned: align(c); return !makes_rotation(routine);
    case Kind::starved: c.workspace = 0; return true;
    case Kind::distant: return make_distant(c);
    case Kind::empty: return make_empty(c);
    case Kind::unread:
      if (!routine.find("alpha")) return false;
      (routine.find("beta") && random_.one_in(3) ? c.beta : c.alpha) = 0;
      return true;
    case Kind::special: c.data = Data::special; return !makes_rotation(routine);
    case Kind::integers: c.data = Data::integers; return !makes_rotation(routine);
    case Kind::identity:
      c.data = Data::identity;
      c.alpha = 1;
      c.beta = c.vary = 0;
      return factors_of(routine).starts_with('a') && routine.has_matrix() && routine.operation != Operation::syr2k;
    case Kind::extreme: return make_extreme(c);
    case Kind::twice: c.order = Order::twice; return true;
    case Kind::ordered: c.order = random_.pick({Order::held, Order::unordered}); return true;
    case Kind::refused: return make_refused(c);
  }
  return false;
}

}  // namespace kiln::test
