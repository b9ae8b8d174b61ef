#pragma once

#include "cli/command.hpp"

namespace kiln::compiler {

Command pack_command();
Command cross_compile_command();
Command merge_command();
Command tune_command();
Command inspect_command();
Command verify_command();
Command devices_command();
Command explain_command();

}  // namespace kiln::compiler
