#pragma once

#include "cli/command.hpp"

namespace kiln::compiler {

// `kiln-device measure`
Command measure_command();

}  // namespace kiln::compiler
