// For each family of the BLAS, a call whose planner states the study's axes and the problem's sizes. Timing the whole
// call counts what the planner adds for a variant: slices, copies and further launches.
#include <cmath>
#include <kiln/blas.hpp>

#include "support/error.hpp"
#include "tune/workload.hpp"

namespace kiln::compiler {
namespace {

using Buffers = std::span<const cl_mem>;

struct Dtype {
  std::string name;
  kiln_dtype code;
  const char* element;
  int parts;
};

const std::vector<Dtype> dtypes{{"f32", KILN_F32, "float", 1}, {"f64", KILN_F64, "double", 1},
                                {"c32", KILN_C32, "float", 2}, {"c64", KILN_C64, "double", 2},
                                {"f16", KILN_F16, "half", 1},  {"bf16", KILN_BF16, "bf16", 1}};

// An operand's descriptor, and the position of its buffer.
template <class Descriptor>
struct Operand {
  Descriptor descriptor;
  std::size_t buffer;
};

template <class Descriptor>
Descriptor bound(const Operand<Descriptor>& operand, Buffers buffers) {
  Descriptor descriptor = operand.descriptor;
  descriptor.buffer = buffers[operand.buffer];
  return descriptor;
}

template <class Value>
Value bound(const Value& value, Buffers) {
  return value;
}

class Call {
 public:
  Call(const Study& study, const Numbers& sizes)
      : axes_(study.axes), sizes_(sizes), dtype_(*find_named(dtypes, axes_.at("dtype"))) {}

  std::int64_t operator[](const char* size) const { return sizes_.at(size); }
  bool is(const char* axis, const char* value) const { return axes_.at(axis) == value; }

  Operand<kiln_vector> vector(std::int64_t size) { return {{nullptr, dtype_.code, size, 1}, add(size)}; }
  Operand<kiln_slot> slot() { return {{nullptr, dtype_.code}, add(1)}; }
  Operand<kiln_matrix> matrix(std::int64_t rows, std::int64_t cols, unsigned flags = 0, std::int64_t batch = 1) {
    const std::int64_t ld = flags & KILN_ROW_MAJOR ? cols : rows;
    return {{nullptr, dtype_.code, rows, cols, ld, 0, flags, 0, 0, rows * cols}, add(rows * cols * batch)};
  }
  // It is near the identity, so that applying it again and again keeps the numbers in range. A batch shares it.
  Operand<kiln_matrix> triangle(std::int64_t order, unsigned flags = 0) {
    Operand<kiln_matrix> operand = matrix(order, order, flags | KILN_LOWER);
    operand.descriptor.batch_stride = 0;
    arrays_.back().scale = 0.25 / std::sqrt(order);
    arrays_.back().diagonal_step = (order + 1) * dtype_.parts;
    return operand;
  }

  template <class Routine, class... Arguments>
  Workload to(Routine routine, Arguments... arguments) const {
    return {arrays_, [=](const kiln_call& call, const Candidate&, Buffers buffers) {
              kiln::call(routine, call, bound(arguments, buffers)...);
            }};
  }

 private:
  std::size_t add(std::int64_t count) {
    arrays_.push_back({&element_named(dtype_.element), count * dtype_.parts});
    return arrays_.size() - 1;
  }

  const Axes& axes_;
  const Numbers& sizes_;
  const Dtype& dtype_;
  std::vector<Array> arrays_;
};

constexpr unsigned row_major_if(bool condition) { return condition ? KILN_ROW_MAJOR : 0; }

Workload gemm(Call& call) {
  return call.to(kiln_gemm, 0.5, call.matrix(call["m"], call["k"], row_major_if(call.is("a_order", "row"))),
                 call.matrix(call["k"], call["n"], row_major_if(call.is("b_order", "row"))), 0.0,
                 call.matrix(call["m"], call["n"]));
}

Workload trsm(Call& call) {
  return call.to(kiln_trsm_strided, call["batch"], KILN_LEFT, 1.0, call.triangle(call["m"]),
                 call.matrix(call["m"], call["n"], 0, call["batch"]));
}

Workload trmm(Call& call) {
  return call.to(kiln_trmm, KILN_LEFT, 1.0, call.triangle(call["m"]), call.matrix(call["m"], call["n"]));
}

Workload gemv(Call& call) {
  const bool is_symmetric = call.is("form", "mirrored") || call.is("form", "once");
  const std::int64_t m = call["m"], n = is_symmetric ? m : call["n"];
  const unsigned flags = is_symmetric ? KILN_SYMMETRIC | KILN_LOWER : row_major_if(call.is("form", "row"));
  return call.to(kiln_gemv, 0.5, call.matrix(m, n, flags), call.vector(n), 0.0, call.vector(m));
}

Workload ger(Call& call) {
  return call.to(kiln_ger, 0.5, call.vector(call["m"]), call.vector(call["n"]), call.matrix(call["m"], call["n"]));
}

Workload copy(Call& call) {
  return call.to(kiln_omatcopy, 0.5, call.matrix(call["m"], call["n"], KILN_ROW_MAJOR),
                 call.matrix(call["m"], call["n"]));
}

Workload update(Call& call) { return call.to(kiln_axpy, 0.5, call.vector(call["n"]), call.vector(call["n"])); }

Workload reduce(Call& call) { return call.to(kiln_dot, call.vector(call["n"]), call.vector(call["n"]), call.slot()); }

}  // namespace

Workload blas_workload(const Study& study, const Numbers& sizes) {
  static const std::map<std::string, Workload (*)(Call&)> families{
      {"gemm", gemm}, {"trsm", trsm}, {"trmm", trmm},     {"gemv", gemv},
      {"ger", ger},   {"copy", copy}, {"update", update}, {"reduce", reduce}};
  const auto family = families.find(study.family);
  if (family == families.end()) throw Error("the [tune] table of {} needs a kernel to launch", study.family);
  Call call(study, sizes);
  return family->second(call);
}

}  // namespace kiln::compiler
