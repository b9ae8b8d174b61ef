#pragma once

#include "tune/table.hpp"

namespace kiln::compiler {

// One HTML page that needs no other file: for each study, speed against size before and after, and what failed.
std::string report_page(const std::vector<Study>& studies, const std::vector<TunedRule>& rules, const Results& results);

}  // namespace kiln::compiler
