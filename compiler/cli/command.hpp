// What the two programs share: subcommands, their options and their help.
#pragma once

#include <map>

#include "support/files.hpp"
#include "support/shard.hpp"
#include "support/words.hpp"

namespace kiln::compiler {

struct Option {
  std::string name;   // "output,o" for --output and -o
  std::string value;  // its placeholder in the help; empty for a switch
  std::string help;
};

struct Arguments {
  Words operands;
  std::map<std::string, Words> options;  // by long name
  Words opencl_options;                  // -cl-*

  bool has(const std::string& name) const { return options.contains(name); }
  Words all(const std::string& name) const { return has(name) ? options.at(name) : Words(); }
  // Every item of an option that may be repeated or hold a list with commas.
  Words list(const std::string& name) const { return split(join(all(name), ","), ','); }
  // The value of an option that may be given once; empty if it is absent.
  std::string one(const std::string& name) const;

  unsigned jobs() const;
  Shard shard() const;
  // The pack that --output or --install asks for. An installed pack takes the name of `input` unless given another.
  Path output(const Path& input) const;
};

struct Command {
  std::string name;
  std::string operands;  // as the help shows them
  std::string summary;   // empty for a worker, which only Kiln runs and which dies with it
  std::size_t fewest_operands;
  std::size_t most_operands;
  std::vector<Option> options;
  void (*run)(const Arguments&);
  bool takes_opencl_options = false;
};

constexpr std::size_t any_number = -1;

inline const Option output_option{"output,o", "FILE", "the pack to write"};
inline const Option install_option{"install", "", "write the pack into the folder that the runtime searches"};
inline const Option device_option{"device", "DEVICE", "only these devices: cpu, gpu, a number or part of a name"};
inline const Option no_device_option{"allow-no-device", "", "only warn if this machine has no device"};
inline const Option budget_option{"budget", "TIME", "measure for at most this long: 20s, 5m (the default), 1h"};
inline const Option shard_option{"shard", "I/N", "do only part I of N, counting from 1"};
inline const Option jobs_option{"jobs,j", "N", "compile N variants at once (default: one a processor)"};

// Runs the command that the line names. Returns 0, or 1 after a failure, or 2 if the line is wrong.
int run_command_line(const std::string& program, const std::vector<Command>& commands, const Words& line);

}  // namespace kiln::compiler
