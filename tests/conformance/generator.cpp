// What all kinds of case have in common.
#include "generator.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "support/blas/operand.hpp"

namespace kiln::test {

// Spread evenly over the powers of two, and mostly at or next to a multiple of one, where tiles end.
Index Generator::awkward(Index least, Index most) {
  const auto size = static_cast<Index>(least * std::pow((most + 1.) / least, random_.fraction()));
  if (size < 8 || random_.one_in(3)) return size;
  const auto grain = static_cast<Index>(std::bit_floor<std::uint64_t>(size)) / random_.pick({1, 2, 4});
  return size / grain * grain + random_.between(-1, 1);
}

PerOperand Generator::each(std::initializer_list<Index> choices) {
  return {{random_.pick(choices), random_.pick(choices), random_.pick(choices)}};
}

// Every choice is exact in every dtype.
Number Generator::scalar(const Case& c, const char* name, bool whole) {
  const double real = whole ? random_.pick({1., 1., -1., 2.}) : random_.pick({1., 1., -1., 0.75, -1.375});
  if (!is_complex(c.dtype) || c.routine->find(name)->real || random_.one_in(3)) return real;
  return random_.one_in(4) ? Number(0, real) : Number(real, whole ? -2 : 0.625);
}

void Generator::draw_window(Case& c) {
  kiln_window& w = c.window;
  w.channels = awkward(1, 9);
  for (const int axis : {0, 1}) {
    w.kernel[axis] = random_.pick({1, 1, 2, 3, 3, 5});
    w.padding[axis] = random_.pick({0, 0, 1, 2});
    w.stride[axis] = random_.pick({1, 1, 2, 3});
    w.dilation[axis] = random_.pick({1, 1, 2});
    w.image[axis] = awkward(1, 2 + largest_ / 12);
    if (!random_.one_in(8)) w.image[axis] += w.dilation[axis] * (w.kernel[axis] - 1);
  }
  c.m = awkward(1, 2 + largest_ / 4);
  c.n = random_.between(1, 3);
}

void Generator::draw_sizes(Case& c, Kind kind) {
  const Routine& routine = *c.routine;
  if (routine.batching != Batching::none) c.batch = random_.pick({1, 2, 3, 5});
  if (routine.find("window")) return draw_window(c);

  const bool full = kind == Kind::full || kind == Kind::aligned;
  const Index most = (routine.has_matrix() ? largest_ : 40 * largest_) * 2 / (c.batch > 1 ? 3 : 2);
  std::vector<Index*> sides;
  for (const Parameter& parameter : routine.parameters) {
    if (parameter.kind != Parameter::size) continue;
    Index* size = size_fields(c, parameter).front();
    const bool band = routine.flags & KILN_BANDED && parameter.name[0] == 'k';
    const Index least = full ? most / 3 : kind == Kind::deep || random_.one_in(3) ? 1 : most / 24 + 1;
    *size = band ? awkward(1, most / 2) - 1 : awkward(least, kind == Kind::deep ? largest_ / 8 + 1 : most);
    if (!band) sides.push_back(size);
  }
  if (kind != Kind::deep || sides.empty()) return;

  Index* side = routine.find("k") && random_.one_in(2) ? sides.back() : random_.pick(sides);
  *side = routine.has_matrix() ? awkward(4 * largest_, 16 * largest_) : awkward(64 * largest_, 512 * largest_);
  // A side that a square matrix takes twice stays shorter.
  const auto is_vast = [&](const Operand& o) { return o.rows == *side && o.cols == *side; };
  if (!(routine.flags & KILN_BANDED) && std::ranges::any_of(operands_of(c), is_vast)) {
    *side = awkward(largest_, 2 * largest_);
  }
}

void Generator::draw_placement(Case& c, Kind kind) {
  const Routine& routine = *c.routine;
  const bool vectors = routine.find("x") && routine.find("n");
  if (routine.has_matrix()) c.row_major = random_.between(0, 1);
  if (random_.one_in(2)) c.offset = each({0, 1, 2, 3, 8, 17, 64});
  if (random_.one_in(2)) c.tail = each({0, 1, 70});
  if (routine.has_matrix() && random_.one_in(2)) c.pad = each({0, 1, 2, 3, 8, 13});
  if (vectors && random_.one_in(2)) c.inc = each({1, 1, -1, 2, -2, 3, 0});
  if (routine.batching != Batching::none && random_.one_in(2)) c.gap = each({0, 1, 8, -1});
  if (routine.batching == Batching::listed) c.vary = random_.between(0, 1);

  // Only inputs may overlap themselves, but for a few exact steps at level 1.
  const std::vector<Operand> operands = operands_of(c);
  const bool may_pile = kind == Kind::integers && !routine.has_matrix() && c.batch == 1 && !routine.find("r");
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!operands[i].written) continue;
    if (c.gap[i] < 0) c.gap.values[i] = 0;
    if (operands[i].kind != Operand::vector || c.inc[i] != 0) continue;
    if (may_pile) c.n = std::min<Index>(c.n, about(c.dtype).bytes == 2 ? 2 : 3);
    if (!may_pile) c.inc.values[i] = 1;
  }
}

// The flags decide what a leading dimension is, so this comes after them.
void Generator::align(Case& c) {
  constexpr Index elements = 16;
  c.offset = each({0, 0, 64});
  c.inc = {{1}};
  c.pad = c.gap = {{0}};
  if (random_.one_in(2)) {
    for (Index* side : {&c.m, &c.n, &c.k}) *side = *side < 64 ? *side : *side / 64 * 64;
  }
  const auto shortfalls = [&](Index Operand::* stride) {
    PerOperand list;
    for (const Operand& operand : operands_of(c)) list.values.push_back(-(operand.*stride) & (elements - 1));
    return list;
  };
  if (c.routine->has_matrix()) c.pad = shortfalls(&Operand::ld);
  if (c.batch > 1) c.gap = shortfalls(&Operand::batch_stride);
}

void Generator::draw_rotation(Case& c) {
  const auto weight = [&] { return random_.pick({1., 0.5, 3., 0.375}); };
  switch (c.routine->operation) {
    case Operation::rotm: c.contents['r'] = {random_.pick({-2., -1., 0., 1.}), 2, -1, 3, -2}; break;
    case Operation::rotmg: c.contents = {{'a', {weight()}}, {'b', {weight()}}}; break;
    case Operation::rotg:
      if (random_.one_in(3)) c.contents[random_.pick({'a', 'b'})] = {0};
      break;
    default: break;
  }
  if (c.routine->operation == Operation::rotm) c.offset = {{c.offset[0], c.offset[1], random_.pick<Index>({0, 5})}};
}

std::optional<Case> Generator::draw(const Routine& routine, kiln_dtype dtype, Kind kind) {
  Case c{&routine, dtype};
  for (const Parameter& parameter : routine.parameters) {
    if (parameter.kind == Parameter::flag) flag_field(c, parameter) = random_.pick(flag_choices(c, parameter));
  }
  draw_sizes(c, kind);
  draw_placement(c, kind);
  draw_rotation(c);
  if (routine.operation == Operation::find) {
    c.base = random_.between(0, 1);
    c.index_bits = random_.pick({32, 64});
  }
  if (kind != Kind::full && kind != Kind::aligned && random_.one_in(3))
    c.workspace = random_.pick({0, 0, 4096, 100'000, 1'000'000});
  if (kind != Kind::refused) c.own = random_.one_in(5);
  return recast(c, kind);
}

std::optional<Case> Generator::recast(Case c, Kind kind) {
  const Routine& routine = *c.routine;
  c.seed = random_.between(0, 99);
  c.beta = 0;
  if (routine.find("alpha")) c.alpha = scalar(c, "alpha", kind == Kind::integers);
  if (routine.find("beta") && !random_.one_in(3)) c.beta = scalar(c, "beta", kind == Kind::integers);
  return specialise(c, kind) ? std::optional(c) : std::nullopt;
}

std::vector<Case> Generator::every_form(const Routine& routine, kiln_dtype dtype) {
  std::vector<std::string> forms = routine.has_matrix() ? split("c r", ' ') : split("c", ' ');
  const Case blank{&routine, dtype};
  for (const Parameter& parameter : routine.parameters) {
    if (parameter.kind != Parameter::flag) continue;
    for (const std::string& form : std::exchange(forms, {})) {
      for (const char letter : flag_choices(blank, parameter)) forms.push_back(form + letter);
    }
  }
  std::vector<Case> cases;
  for (const std::string& form : forms) {
    Case& c = cases.emplace_back(draw(routine, dtype, Kind::plain).value());
    auto letter = form.begin();
    c.row_major = *letter == 'r';
    for (const Parameter& parameter : routine.parameters) {
      if (parameter.kind == Parameter::flag) flag_field(c, parameter) = *++letter;
    }
  }
  return cases;
}

}  // namespace kiln::test
