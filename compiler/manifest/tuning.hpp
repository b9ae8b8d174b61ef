// The [tune] table of a manifest, which says how its family is measured. docs/tuning.md describes it.
#pragma once

#include <map>

#include "support/words.hpp"

namespace kiln::compiler {

using Axes = std::map<std::string, std::string>;
using Numbers = std::map<std::string, std::int64_t>;
// Names and whole numbers joined by * and /, such as "m * n / 4".
using Formula = std::string;

struct Shape {
  std::string kind;  // its class, such as "skinny"; empty for a shape from a trace
  bool gpu_only = false;
  Axes axes;  // it stands for every value of the others
  Numbers sizes;
};

// How a user's kernel is launched. A BLAS family has none, since its planner launches it.
struct Launch {
  std::string kernel;
  std::vector<Formula> global;
  std::map<std::string, Formula> arguments;
};

struct Tuning {
  std::vector<Shape> shapes;
  std::map<std::string, Formula> derived;  // facts that follow from the sizes
  Formula work = "1";
  std::string unit = "calls";  // of work
  Words uses;                  // other families that a call launches
  Launch launch;
};

}  // namespace kiln::compiler
