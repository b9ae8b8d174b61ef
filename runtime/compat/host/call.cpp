#include "call.hpp"

#include <string>

#include "xerbla.hpp"

namespace kiln::compat {

Index HostCall::read(As<Index>) {
  const Index size = integer();
  if (size < 0 && is_checked_) refuse(position_);
  return std::max<Index>(size, 0);
}

// Reference CBLAS overlooks it for row-major matrices.
void HostCall::mismatched_transpose() {
  if (!is_row_major_) refuse(is_fortran_ ? 2 : 3);
}

void HostCall::check_steps() {
  for (const Operand* operand : operands()) {
    const Index step = operand->matrix.ld;
    if (operand->matrix.flags & KILN_PACKED) continue;
    if (operand->is_vector() ? step == 0 : step < std::max<Index>(Footprint(*operand).length, 1)) {
      refuse(operand->position);
    }
  }
}

void HostCall::refuse(int position, bool is_option) {
  if (refused_position_ != 0 && refused_position_ <= position) return;
  refused_position_ = position;
  refused_an_option_ = is_option;
}

// As in reference CBLAS, a bad option goes to cblas_xerbla, and anything else to Fortran's handler under its numbering.
void HostCall::report_refusal() const {
  // Handlers renumber the parameters of a row-major call while this is set. Ours are numbered as the caller sees them.
  if (!is_fortran_) RowMajorStrg = 0;
  if (!is_fortran_ && refused_an_option_) {
    return cblas_xerbla(refused_position_, (std::string("cblas_") + name_).c_str(), "");
  }
  std::string name = name_;
  name.resize(6, ' ');
  std::ranges::transform(name, name.begin(), upper_case);
  const int position = is_fortran_ ? refused_position_ : refused_position_ - 1;
  xerbla_(name.c_str(), &position, name.size());
}

int HostCall::begin() {
  constexpr int finished = 1;
  if (is_checked_) check_steps();
  if (refused_position_ != 0) {
    report_refusal();
    return finished;
  }
  const auto changes = [](const Operand* operand) {
    return is_output(operand->access) && !Footprint(*operand).empty();
  };
  if (std::ranges::none_of(operands(), changes)) return finished;
  native_ = binding_.emplace(operands()).call();
  return 0;
}

int HostCall::end(kiln_status status) {
  check(status);
  binding_->finish();
  return 0;
}

}  // namespace kiln::compat
