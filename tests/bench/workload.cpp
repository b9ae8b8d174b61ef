#include "workload.hpp"

#include <climits>

namespace kiln::test {
namespace {

// What a routine cannot avoid moving: each stored element once for reading and once for writing.
double bytes_moved(const Case& c) {
  double total = 0;
  for (const Operand& o : operands_of(c)) {
    Index elements = 0;
    for (Index col = 0; col < o.cols; ++col)
      elements += std::max<Index>(0, o.stored_rows(col).end - o.stored_rows(col).first);
    const bool replaced =
        o.written && c.beta == 0. && c.routine->find("beta") && c.routine->operation != Operation::rot;
    total += static_cast<double>(elements * o.batch * about(o.dtype).bytes * ((o.read && !replaced) + o.written));
  }
  return total;
}

Index multiplications(const Case& c) {
  const Index order = c.side == 'L' ? c.m : c.n;
  const kiln_window& w = c.window;
  switch (c.routine->operation) {
    using enum Operation;
    case gemm: return c.m * c.n * c.k;
    case symm: return c.m * c.n * order;
    case syrk: return c.n * (c.n + 1) / 2 * c.k;
    case syr2k: return c.n * (c.n + 1) * c.k;
    case trmm:
    case trsm: return c.m * c.n * (order + 1) / 2;
    case convgemm: return operands_of(c).back().rows * w.channels * w.kernel[0] * w.kernel[1];
    default: return 0;
  }
}

// The options come before the typed ones, which so override them.
std::string steadying_options(const Routine& routine) {
  switch (routine.operation) {
    using enum Operation;
    case scal:
    case scal_real: return ",alpha=-1";
    case rot: return ",alpha=0.6,beta=0.8";
    case rotm: return ",r=-1/0.6/-0.8/0.8/0.6";
    case rotg: return ",a=1,b=1e-9";  // a fixed point, where larger b would decay
    case rotmg: return ",a=2,b=3";
    default: return routine.is_triangular() ? ",data=steady" : "";
  }
}

// The peers take sizes as int.
void check_sizes(Case c, const std::string& label) {
  std::vector<Index*> sizes = {&c.batch};
  for (const Parameter& parameter : c.routine->parameters) {
    if (parameter.kind == Parameter::size) std::ranges::copy(size_fields(c, parameter), std::back_inserter(sizes));
  }
  for (const Index* size : sizes) {
    if (*size < 0 || *size > INT_MAX)
      throw std::invalid_argument("in the case " + label + ": sizes run from 0 to 2^31 - 1");
  }
}

}  // namespace

Case repeatable_case(const std::string& label) {
  const Case typed = parse_case(label);
  check_sizes(typed, label);
  const std::string options = steadying_options(*typed.routine);
  return parse_case(std::string(label).insert(std::min(label.find(','), label.size()), options));
}

Row empty_row(const std::string& label) {
  const Case c = parse_case(label);
  const double flops = static_cast<double>(multiplications(c) * c.batch) * (is_complex(c.dtype) ? 8 : 2);
  return {.label = label, .flops = flops, .bytes = bytes_moved(c)};
}

std::string find_fault(const Trial& trial, Library& library, const Buffers& buffers, int status) {
  constexpr Index kEffort = 400'000;
  if (status != 0) return "refused: " + library.explain(status);
  try {
    trial.check(library.memory(), buffers, kEffort);
    return "";
  } catch (const Mismatch& mismatch) {
    return mismatch.what();
  }
}

}  // namespace kiln::test
