// Shares a matrix-vector product among work-groups and their work-items.
#pragma once

#include "../gemv/division.h"
#include "plan.hpp"

namespace kiln::blas {

// templates/gemv/task.h describes the forms.
enum class Form { col, row, mirrored, once };

// How many groups may share the sum that gives an output.
enum class Sharing { any, none, one_group_in_all };

struct Kernel {
  Kernel(const Plan& plan, const Matrix& a, Form its_form);

  Form form;
  Variant variant;
  Index group, lanes, panel;
};

Division divide(const Plan& plan, const Matrix& a, const Kernel& kernel, Sharing sharing);

}  // namespace kiln::blas
