// Times opening a pack and packing, with as many variants as the pack has and with ten times as many.
//   kiln-scale-bench PACK
#include <fmt/core.h>

#include <kiln/kiln.hpp>

#include "pack/read.hpp"
#include "pack/write.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace {

using namespace kiln::compiler;

double milliseconds_of(const auto& action) {
  const Clock::time_point start = Clock::now();
  action();
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

std::string output_of(const Words& command, const Words& settings = {}) {
  const Outcome outcome = run_program(command, settings);
  if (!outcome.failure.empty()) throw Error("{}", outcome.output);
  return outcome.output;
}

Target repeated(const Target& original, int times) {
  Target target = original;
  for (int copy = 1; copy < times; ++copy) {
    const std::string suffix = fmt::format(".copy={}", copy);
    for (const Variant& variant : original.variants) target.variants.emplace_back(variant).name += suffix;
    for (const Rule& rule : original.rules) target.rules.emplace_back(rule).variant += suffix;
  }
  return target;
}

// Each sample is a fresh process, whose memory has never been touched.
double time_opening(const Target& target) {
  const TemporaryFolder folder;
  write_file(folder / "pack", encode_pack({target}));
  std::vector<double> times(31);
  for (double& time : times) time = std::stod(output_of({this_program, "--open", folder / "pack"}));
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// The kernel is tiny and is only checked, so that a compiler's time does not hide Kiln's own.
double time_packing(std::size_t variants, int times) {
  const auto values = [](std::size_t count) {
    Words words;
    while (words.size() < count) words.push_back(fmt::format("'v{}'", words.size()));
    return join(words);
  };
  const TemporaryFolder folder;
  write_file(folder / "k.cl", "kernel void k(global int* x) { *x = 1; }");
  write_file(folder / "k.toml", fmt::format("family = 'k'\nsource = 'k.cl'\naxes = {{ a = [{}], b = [{}], c = [{}] }}",
                                            values(variants / 10), values(10), values(times)));
  return milliseconds_of([&] {
    output_of({installed("bin/kiln"), "pack", folder / "k.toml", "--deferred", "--table=gpu", "-j1", "--header",
               folder / "k.hpp", "-o", folder / "k.kiln"},
              {"XDG_CACHE_HOME=" + folder.path().string()});
  });
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 3 && argv[1] == std::string_view("--open")) {
    kiln_library* library = nullptr;
    fmt::print("{}\n", milliseconds_of([&] { kiln::check(kiln_open_target(argv[2], nullptr, &library)); }));
    return 0;
  }
  if (argc != 2) throw Error("usage: kiln-scale-bench PACK");
  const Target target = read_pack(argv[1]).at(0);
  const std::size_t count = target.variants.size();
  for (const int times : {1, 10}) {
    fmt::print("opening {:5} variants {:8.2f} ms\n", count * times, time_opening(repeated(target, times)));
  }
  std::fflush(stdout);
  for (const int times : {1, 10}) {
    fmt::print("packing {:5} variants {:8.0f} ms\n", count / 10 * 10 * times, time_packing(count, times));
  }
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
