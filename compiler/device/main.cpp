#include "backends/driver.hpp"
#include "cli/command.hpp"
#include "device/opencl.hpp"
#include "pack/read.hpp"
#include "pack/write.hpp"
#include "support/error.hpp"
#include "tune/measure.hpp"
#include "tune/trials.hpp"

namespace kiln::compiler {
namespace {

void build(const Arguments& arguments) {
  const Path input = arguments.operands.front(), output = arguments.output(input);
  std::error_code ignored;
  if (std::filesystem::equivalent(input, output, ignored)) {
    throw Error("the pack would replace {}; give it another name with -o", input.string());
  }
  std::vector<Target> sources = read_pack(input);
  std::erase_if(sources, [](const Target& target) { return target.encoding != format::Encoding::Source; });
  if (sources.empty()) throw Error("{} holds no sources; make it with `kiln pack --deferred`", input.string());
  std::vector<format::RecipeT> recipes;
  recipes.reserve(sources.size());
  for (const Target& target : sources) recipes.push_back(target.recipe);

  const std::vector<Device> devices = choose_devices(arguments.one("device"), arguments.has("allow-no-device"));
  if (devices.empty()) return;
  const Cache cache;
  std::vector<Target> targets;
  for (const Device& device : devices) {
    if (const auto best = best_recipe(recipes, device)) {
      add_target(targets, build_with_driver(sources[*best], device, cache, arguments.jobs()));
    } else {
      fmt::print(stderr, "warning: no sources are meant for \"{}\"\n", device.identity.device_name);
    }
  }
  if (targets.empty()) throw Error("{} is for other devices: {}", input.string(), join(names_of(sources)));
  publish_pack(targets, encode_pack(targets), output, arguments.has("install"));
  cache.trim();
}

void describe(const Arguments& arguments) {
  const std::string json = to_json(describe_devices());
  if (arguments.operands.empty()) return fmt::print("{}", json);
  write_file(arguments.operands.front(), json);
}

template <Job job>
void work(const Arguments& arguments) {
  run_job(job, std::stoul(arguments.operands[0]), arguments.operands[1]);
}

void trials(const Arguments& arguments) {
  run_trials(std::stoul(arguments.operands[0]), arguments.operands[1], arguments.operands[2]);
}

}  // namespace
}  // namespace kiln::compiler

int main(int argc, char** argv) {
  using namespace kiln::compiler;
  const std::vector<Option> build_options{output_option, install_option, device_option, no_device_option, jobs_option};
  return run_command_line(
      "kiln-device",
      {{"build", "DEFERRED", "Compile a deferred pack with this machine's drivers", 1, 1, build_options, build},
       measure_command(),
       {"describe", "[FILE]", "Print the devices as JSON, or write them to a file", 0, 1, {}, describe},
       {"compile", "DEVICE FOLDER", "", 2, 2, {}, work<Job::compile>},
       {"trials", "DEVICE FOLDER JOURNAL", "", 3, 3, {}, trials},
       {"load", "DEVICE FOLDER", "", 2, 2, {}, work<Job::load>}},
      Words(argv + 1, argv + argc));
}
