#include "cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace kiln::compiler;
  return run_command_line("kiln",
                          {pack_command(), merge_command(), tune_command(), inspect_command(), verify_command(),
                           devices_command(), explain_command(), cross_compile_command()},
                          Words(argv + 1, argv + argc));
}
