#include "cli/command.hpp"

#include <sys/prctl.h>

#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <csignal>
#include <iostream>

#include "format/search.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace kiln::compiler {
namespace {

namespace po = boost::program_options;

using UsageError = po::error;

po::options_description describe_options(const Command& command) {
  po::options_description description("Options", 110);
  for (const Option& option : command.options) {
    if (option.value.empty()) {
      description.add_options()(option.name.c_str(), option.help.c_str());
    } else {
      description.add_options()(option.name.c_str(), po::value<std::string>()->value_name(option.value),
                                option.help.c_str());
    }
  }
  description.add_options()("help,h", "show this help");
  return description;
}

Arguments parse(const Command& command, const po::options_description& description, const Words& line) {
  Arguments arguments;
  Words rest;
  for (const std::string& word : line) {
    (command.takes_opencl_options && word.starts_with("-cl-") ? arguments.opencl_options : rest).push_back(word);
  }
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  try {
    for (const po::option& option : po::command_line_parser(rest).options(description).style(style).run().options) {
      Words& values = option.position_key >= 0 ? arguments.operands : arguments.options[option.string_key];
      values.insert(values.end(), option.value.begin(), option.value.end());
    }
  } catch (const po::unknown_option& failure) {
    Words names;
    for (const auto& option : description.options()) names.push_back("--" + option->long_name());
    const std::string word = failure.get_option_name();
    throw UsageError(unknown("option", word.substr(0, word.find('=')), names));
  }
  return arguments;
}

void run_command(const std::string& program, const Command& command, const Words& line) {
  const po::options_description description = describe_options(command);
  const Arguments arguments = parse(command, description, line);
  const std::string usage = trimmed(fmt::format("{} {} [OPTION...] {}", program, command.name, command.operands));
  if (arguments.has("help")) {
    std::cout << "Usage: " << usage << "\n\n" << command.summary << ".\n\n" << description;
    return;
  }
  if (arguments.operands.size() < command.fewest_operands || arguments.operands.size() > command.most_operands) {
    throw UsageError("usage: " + usage);
  }
  if (command.summary.empty()) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
  } else {
    std::error_code ignored;
    remove_leftovers(std::filesystem::temp_directory_path(ignored));
  }
  command.run(arguments);
}

std::string overview(const std::string& program, const std::vector<Command>& commands) {
  std::string text = fmt::format("Usage: {} COMMAND [OPTION...]\n\nCommands:\n", program);
  for (const Command& command : commands) {
    if (!command.summary.empty()) text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  }
  return text + fmt::format("\n`{} COMMAND --help` lists a command's options.\n", program);
}

}  // namespace

std::string Arguments::one(const std::string& name) const {
  if (all(name).size() > 1) throw UsageError(fmt::format("--{} is given more than once", name));
  return join(all(name));
}

unsigned Arguments::jobs() const {
  constexpr std::int64_t most_jobs = 1024;
  if (!has("jobs")) return processor_count();
  const std::int64_t count = parse_integer(one("jobs")).value_or(0);
  if (count < 1 || count > most_jobs) throw UsageError(fmt::format("--jobs takes a number from 1 to {}", most_jobs));
  return count;
}

Shard Arguments::shard() const {
  const std::optional<Shard> shard = has("shard") ? parse_shard(one("shard")) : Shard();
  if (!shard) throw UsageError(fmt::format("--shard takes I/N, with 1 <= I <= N <= {}", max_shards));
  return *shard;
}

Path Arguments::output(const Path& input) const {
  Path given = one("output");
  if (has("install")) {
    if (given.has_parent_path()) throw UsageError("with --install, --output takes a file name with no folder");
    const Path folder = user_packs();
    if (folder.empty()) throw Error("--install needs HOME or XDG_DATA_HOME to be set");
    const Path name = given.empty() ? std::filesystem::weakly_canonical(input).filename() : given;
    return folder / Path(name).replace_extension(".kiln");
  }
  if (given.empty()) throw UsageError("name the pack to write with -o FILE");
  if (std::filesystem::is_directory(given)) throw Error("{} is a folder; -o takes a file name", given.string());
  if (contains(Words{".cl", ".h", ".toml"}, given.extension())) {
    throw Error("{} is named like a source, and would be overwritten; -o takes the name of a pack", given.string());
  }
  return given;
}

int run_command_line(const std::string& program, const std::vector<Command>& commands, const Words& line) try {
  if (line.empty()) {
    std::cerr << overview(program, commands);
    return 2;
  }
  if (contains(Words{"--help", "-h", "help"}, line.front())) {
    std::cout << overview(program, commands);
  } else if (line.front() == "--version") {
    std::cout << program << " " KILN_VERSION "\n";
  } else if (const Command* command = find_named(commands, line.front())) {
    run_command(program, *command, Words(line.begin() + 1, line.end()));
  } else {
    throw UsageError(unknown("command", line.front(), names_of(commands)));
  }
  if (std::fflush(stdout) != 0) throw Error("cannot write the output");
  return 0;
} catch (const std::exception& failure) {
  std::fflush(stdout);
  std::cerr << program << ": " << trimmed(failure.what()) << '\n';
  return dynamic_cast<const UsageError*>(&failure) ? 2 : 1;
}

}  // namespace kiln::compiler
