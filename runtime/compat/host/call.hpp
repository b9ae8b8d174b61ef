// The calling conventions of CBLAS and of Fortran, with reference BLAS's argument checks.
#pragma once

#include <new>
#include <optional>
#include <string_view>

#include "binding.hpp"

namespace kiln::compat {

enum class Convention { cblas, fortran };

// The letters that Fortran has for each option, in the order of choices().
constexpr std::string_view letters(As<Transpose>) { return "NTC"; }
constexpr std::string_view letters(As<Triangle>) { return "UL"; }
constexpr std::string_view letters(As<Diagonal>) { return "NU"; }
constexpr std::string_view letters(As<Side>) { return "LR"; }
constexpr std::string_view letters(As<Layout>) { return ""; }

constexpr char upper_case(char letter) { return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter; }

class HostCall final : public Call {
 public:
  // `name` is the routine's, as in "dgemm". A Result goes to `result`.
  HostCall(Convention convention, const char* name, kiln_dtype type, Arguments arguments, void* result)
      : Call(type, convention == Convention::fortran ? 1 : 0, arguments),
        is_fortran_(convention == Convention::fortran),
        name_(name),
        result_(result) {}

  Index read(As<Index>);
  kiln_scalar read(As<kiln_scalar>) { return number(dtype); }
  double read(As<double>) { return number(real_of(dtype)).re; }
  Vector read(As<Vector>) { return {{next().pointer, 0, integer(), position_}}; }
  Matrix read(As<Matrix>) { return {{next().pointer, 0, integer(), position_}}; }
  Packed read(As<Packed>) { return {{next().pointer}}; }
  Slot read(As<Slot>) { return {{next().pointer}}; }
  Result read(As<Result>) { return {{result_}}; }

  template <class Option>
    requires std::is_enum_v<Option>
  Option read(As<Option> option) {
    if constexpr (std::is_same_v<Option, Layout>) {
      is_checked_ = true;
      if (is_fortran_) return Layout::column_major;
    }
    const size_t index = is_fortran_ ? letters(option).find(upper_case(*static_cast<const char*>(next().pointer)))
                                     : next().integer - cblas_first(option);
    if constexpr (std::is_same_v<Option, Layout>) is_row_major_ = index == 0;
    if (index < choices(option).size()) return choices(option)[index];
    refuse(position_, true);
    return choices(option)[0];
  }

 private:
  Index integer() { return is_fortran_ ? *static_cast<const int*>(next().pointer) : next().integer; }
  kiln_scalar number(kiln_dtype type) {
    return is_fortran_ || is_complex(type) ? element(type, next().pointer) : next().number;
  }

  void mismatched_transpose() override;
  int begin() override;
  int end(kiln_status status) override;
  void check_steps();
  void refuse(int position, bool is_option = false);
  void report_refusal() const;

  const bool is_fortran_;
  const char* const name_;
  void* const result_;
  bool is_checked_ = false;  // level 1 refuses nothing
  bool is_row_major_ = false;
  int refused_position_ = 0;
  bool refused_an_option_ = false;
  std::optional<Binding> binding_;
};

// Other exceptions pass through, because some programs throw from their xerbla.
template <auto routine>
[[gnu::noinline]] void run(Convention convention, const char* name, kiln_dtype dtype, Arguments arguments,
                           void* result = nullptr) try {
  HostCall call(convention, name, dtype, arguments, result);
  dispatch(call, routine);
} catch (const Error& error) {
  stop(error.what());
} catch (const std::bad_alloc&) {
  stop("the host is out of memory");
}

}  // namespace kiln::compat
