// One call of a drop-in, from the arguments of its entry point to the native routine and back.
//
// The libraries agree on the order of a routine's parameters and differ in how they spell each one. So a routine is
// written once, in routines.hpp, and a library is a subclass of Call that reads parameters in its own spelling.
#pragma once

#include <kiln/blas.h>
// After blas.h, which chooses the OpenCL version.
#include <CL/cl_half.h>

#include <array>
#include <complex>
#include <initializer_list>
#include <span>
#include <tuple>
#include <type_traits>

namespace kiln::compat {

using Index = int64_t;

// An argument of an entry point. The library's calling convention says which member it is.
union Argument {
  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  Argument(T value) : integer(static_cast<Index>(value)) {}
  Argument(const void* value) : pointer(const_cast<void*>(value)) {}
  Argument(double value) : number{value, 0} {}
  Argument(cl_half value) : number{cl_half_to_float(value), 0} {}
  Argument(cl_float2 value) : number{value.s[0], value.s[1]} {}
  Argument(cl_double2 value) : number{value.s[0], value.s[1]} {}
  template <class T>
  Argument(std::complex<T> value) : number{value.real(), value.imag()} {}

  Index integer;
  void* pointer;
  kiln_scalar number;
};

using Arguments = std::initializer_list<Argument>;

// The kinds of parameter, besides Index for a size, kiln_scalar for a number and double for a real one.
// An option's values are the flags that it gives a matrix.
enum class Layout : unsigned { row_major = KILN_ROW_MAJOR, column_major = 0 };
enum class Transpose : unsigned { no = 0, yes = KILN_TRANSPOSE, conjugate = KILN_TRANSPOSE | KILN_CONJUGATE };
enum class Triangle : unsigned { upper = KILN_UPPER, lower = KILN_LOWER };
enum class Diagonal : unsigned { non_unit = 0, unit = KILN_UNIT_DIAGONAL };
enum class Side { left = KILN_LEFT, right = KILN_RIGHT };

struct Array {
  void* memory;  // a cl_mem, or host memory
  Index offset = 0;
  Index step = 0;    // the increment or the leading dimension
  int position = 0;  // of the step among the arguments, counting from 1
};
struct Vector : Array {};
struct Matrix : Array {};
struct Packed : Array {};
struct Slot : Array {};    // a rotation's parameters
struct Result : Array {};  // what a host BLAS function returns

enum class Access { none, read, write, update };

constexpr bool is_output(Access access) { return access == Access::write || access == Access::update; }

// An array with its shape. A vector is a single row whose leading dimension is its stride; a slot is a single column.
struct Operand {
  char name;  // as the caller knows it: 'a' to 'c', 'x' to 'z', or 'r' for a slot
  Access access;
  int position;
  kiln_matrix matrix;
  kiln_vector vector{};
  kiln_slot slot{};

  bool is_vector() const { return name >= 'x'; }

  operator const kiln_matrix*() const { return &matrix; }
  operator const kiln_vector*() {
    vector = {matrix.buffer, matrix.dtype, matrix.cols, matrix.ld, matrix.offset, matrix.flags};
    return &vector;
  }
  operator const kiln_slot*() {
    slot = {matrix.buffer, matrix.dtype, matrix.offset};
    return &slot;
  }
};

constexpr size_t max_operands = 5;

constexpr bool is_complex(kiln_dtype dtype) { return dtype == KILN_C32 || dtype == KILN_C64; }
constexpr kiln_dtype real_of(kiln_dtype dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == KILN_C32 ? KILN_F32 : KILN_F64;
}

// A number in host memory, which may be aligned only as its parts are.
inline kiln_scalar element(kiln_dtype dtype, const void* array, size_t index = 0) {
  switch (dtype) {
    case KILN_F32: return Argument(static_cast<const float*>(array)[index]).number;
    case KILN_F64: return Argument(static_cast<const double*>(array)[index]).number;
    case KILN_C32: return Argument(static_cast<const std::complex<float>*>(array)[index]).number;
    case KILN_C64: return Argument(static_cast<const std::complex<double>*>(array)[index]).number;
    default: return Argument(static_cast<const cl_half*>(array)[index]).number;
  }
}

class Call {
 public:
  const kiln_dtype dtype;
  const int first_index;  // what iamax counts from

  // Returns the library's status code.
  template <class Routine, class... Values>
  int run(Routine routine, Values... values) {
    (note(values), ...);
    if (const int refusal = begin()) return refusal;
    return end(routine(&native_, values...));
  }

  // Sees the transposition that syrk and herk have no meaning for, which some libraries refuse and others overlook.
  virtual void mismatched_transpose() {}

 protected:
  Call(kiln_dtype type, int index_base, Arguments arguments)
      : dtype(type), first_index(index_base), arguments_(arguments) {}
  ~Call() = default;

  // Fills in native_ and readies the operands, or returns a status code other than 0.
  virtual int begin() = 0;
  virtual int end(kiln_status status) = 0;

  const Argument& next() { return arguments_[position_++]; }
  std::span<Operand* const> operands() const { return {operands_.data(), operand_count_}; }

  kiln_call native_{};
  std::span<const Argument> arguments_;
  int position_ = 0;  // of the argument last read, counting from 1

 private:
  void note(Operand& operand) { operands_[operand_count_++] = &operand; }
  void note(const auto& /*other*/) {}

  std::array<Operand*, max_operands> operands_{};
  size_t operand_count_ = 0;
};

// Chooses the overload of a library's read() for a kind of parameter.
template <class Kind>
struct As {};

// Reads the routine's parameters from the call's arguments, and runs it. The braces keep the reads in order.
template <class Library, class... Kinds>
int dispatch(Library& call, int (*routine)(Call&, Kinds...)) {
  return std::apply(routine, std::tuple<Call&, Kinds...>{call, call.read(As<Kinds>{})...});
}

// The values of each option, in the order in which CBLAS numbers them.
constexpr std::array<Layout, 2> choices(As<Layout>) { return {Layout::row_major, Layout::column_major}; }
constexpr std::array<Transpose, 3> choices(As<Transpose>) {
  return {Transpose::no, Transpose::yes, Transpose::conjugate};
}
constexpr std::array<Triangle, 2> choices(As<Triangle>) { return {Triangle::upper, Triangle::lower}; }
constexpr std::array<Diagonal, 2> choices(As<Diagonal>) { return {Diagonal::non_unit, Diagonal::unit}; }
constexpr std::array<Side, 2> choices(As<Side>) { return {Side::left, Side::right}; }

// The number that CBLAS and CLBlast give to the first of them.
constexpr Index cblas_first(As<Layout>) { return 101; }
constexpr Index cblas_first(As<Transpose>) { return 111; }
constexpr Index cblas_first(As<Triangle>) { return 121; }
constexpr Index cblas_first(As<Diagonal>) { return 131; }
constexpr Index cblas_first(As<Side>) { return 141; }

}  // namespace kiln::compat
