#include "tune/measure.hpp"

#include "backends/driver.hpp"
#include "pack/read.hpp"
#include "support/error.hpp"
#include "tune/search.hpp"

namespace kiln::compiler {
namespace {

void measure(const Arguments& arguments) {
  SearchSettings settings{.jobs = arguments.jobs(), .deadline = end_of_budget(arguments.one("budget"))};
  if (arguments.one("journal").empty()) throw Error("name the journal to write with --journal FILE");
  Journal journal(arguments.one("journal"));
  const Path file = arguments.operands.front();
  const std::vector<Target> targets = read_pack(file);
  std::vector<Study> studies = unpack_studies(targets, file);
  const Target& packed = targets.front();
  settings.device = device_for(packed, arguments.one("device"));

  const Cache cache;
  settings.is_compiled = packed.encoding != format::Encoding::Source;
  const auto for_device = [&](Target target, unsigned jobs) {
    return settings.is_compiled ? target : build_with_driver(std::move(target), settings.device, cache, jobs);
  };
  settings.compile = [&](const Study&, const Candidate& candidate) {
    const Variant* variant = find_named(packed.variants, candidate.name);
    if (!variant) throw Error("{} lacks {}", file.string(), candidate.name);
    return only_variant(for_device({.recipe = packed.recipe, .variants = {*variant}}, 1));
  };
  // The base is what rules select; a candidate has no rule until it is offered.
  Target base = packed;
  std::erase_if(base.variants, [&](const Variant& variant) {
    return !std::ranges::count(packed.rules, variant.name, &Rule::variant);
  });
  settings.base = for_device(std::move(base), settings.jobs);

  keep_shard(studies, arguments.shard());
  Results results(settings.device.identity);
  for (const Record& record : journal.records()) results.add(record);
  search(studies, settings, journal, results);
  print_summary(studies, results);
}

}  // namespace

Command measure_command() {
  return {"measure",
          "CANDIDATES",
          "Check and time what `kiln tune --candidates` packed",
          1,
          1,
          {{"journal", "FILE", "append each measurement here, and resume from it"},
           budget_option,
           shard_option,
           device_option,
           jobs_option},
          measure};
}

}  // namespace kiln::compiler
