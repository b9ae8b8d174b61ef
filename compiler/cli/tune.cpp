#include <set>
#include <span>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "pack/write.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "tune/planning.hpp"
#include "tune/ranking.hpp"
#include "tune/report.hpp"
#include "tune/search.hpp"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t default_limit = 256;

bool is_same_file(const Path& one, const Path& other) {
  return fs::weakly_canonical(fs::absolute(one)) == fs::weakly_canonical(fs::absolute(other));
}

// Before any time is spent.
void check_outputs(const Arguments& arguments, const std::vector<Pattern>& patterns, const Table& table) {
  if (arguments.has("candidates") == arguments.has("journal") || arguments.has("journal") != arguments.has("output")) {
    throw Error("give either --journal FILE with -o TABLE.toml, or --candidates FILE");
  }
  std::vector<Path> taken = table.files;
  for (const Pattern& pattern : patterns) taken.insert(taken.end(), {pattern.file, pattern.source});
  for (const char* option : {"trace", "journal"}) std::ranges::copy(arguments.all(option), std::back_inserter(taken));
  for (const char* option : {"output", "report", "candidates"}) {
    if (!arguments.has(option)) continue;
    const Path file = arguments.one(option);
    const auto is_file = [&](const Path& other) { return is_same_file(file, other); };
    if (file.empty() || fs::is_directory(file) || std::ranges::any_of(taken, is_file)) {
      throw Error("--{} needs a file name of its own, and \"{}\" is not one", option, file.string());
    }
    taken.push_back(file);
  }
  if (!arguments.has("output")) return;
  const Path& own = table.files.back();
  const Path beside = Path(arguments.one("output")).replace_filename(table.name + ".toml");
  const bool is_beside = fs::exists(beside) && !is_same_file(beside, arguments.one("output"));
  if (!is_word(table.name) ||
      !is_same_file(own, is_beside ? beside : read_request(arguments).tables / beside.filename())) {
    throw Error("the new table could not inherit {}; write it into that folder, and name that table with one word",
                own.string());
  }
}

// Takes candidates from each study in turn, nearest to the present rules first, until enough have compiled.
void pack_candidates(const Arguments& arguments, const Planner& planner, std::vector<Study> studies, Target target) {
  const std::int64_t limit = arguments.has("limit") ? parse_integer(arguments.one("limit")).value_or(0) : default_limit;
  if (limit < 1) throw Error("--limit takes a number of candidates");
  struct Waiting {
    std::size_t turn;
    Study* study;
    Candidate candidate;
  };
  std::vector<Waiting> queue;
  for (Study& study : studies) {
    std::size_t turn = 0;
    for (Candidate& candidate : nearest_first(study)) queue.push_back({turn++, &study, std::move(candidate)});
    study.candidates.clear();
  }
  std::ranges::sort(queue, {}, [](const Waiting& waiting) { return std::pair(waiting.turn, waiting.study); });

  std::int64_t packed = 0, unfit = 0;
  for (std::span<Waiting> rest = queue; !rest.empty() && packed < limit;) {
    std::vector<std::optional<Variant>> variants(std::min<std::size_t>(rest.size(), limit - packed));
    for_each_in_parallel("compiling", variants.size(), arguments.jobs(), [&](std::size_t i) {
      variants[i] = if_fit([&] { return only_variant(planner.build(*rest[i].study, rest[i].candidate)); });
    });
    for (std::size_t i = 0; i < variants.size(); ++i) {
      unfit += variants[i] ? 0 : 1;
      if (!variants[i]) continue;
      rest[i].study->candidates.push_back(rest[i].candidate);
      if (find_named(target.variants, variants[i]->name)) continue;
      target.variants.push_back(*variants[i]);
      ++packed;
    }
    rest = rest.subspan(variants.size());
  }
  write_file(arguments.one("candidates"), encode_pack({target, pack_studies(studies)}), Durability::synced);
  fmt::print("{}: {} for {}; {} did not fit or compile\n", arguments.one("candidates"), counted(packed, "candidate"),
             target.name, unfit);
}

// The first is the one that is written, if any is, and it may be new. A folder stands for its journals.
std::vector<Journal> read_journals(const Words& names, bool writes_first) {
  std::vector<Journal> journals;
  for (const std::string& name : names) {
    const bool is_written = writes_first && journals.empty();
    if (!is_written && !fs::exists(name)) throw Error("there is no journal {}", name);
    const bool is_folder = !is_written && fs::is_directory(name);
    for (const Path& file : is_folder ? files_under(name, ".jsonl") : std::vector<Path>{name})
      journals.emplace_back(file);
  }
  return journals;
}

// With nothing to measure, the device is the one whose records are about these candidates.
format::DeviceIdentity recorded_device(const std::vector<Journal>& journals, const std::vector<Study>& studies,
                                       const std::string& choice) {
  std::set<std::string> hashes;
  for (const Study& study : studies) {
    for (const Candidate& candidate : study.candidates) hashes.insert(candidate.hash);
  }
  std::vector<format::DeviceIdentity> devices;
  Words names;
  for (const Journal& journal : journals) {
    for (const Record& record : journal.records()) {
      if (!hashes.contains(record.hash) || contains(devices, record.device)) continue;
      const std::string name = format::describe(record.device) + " with driver " + record.device.driver_version;
      if (!contains_in_any_case(name, choice)) continue;
      devices.push_back(record.device);
      names.push_back(name);
    }
  }
  if (devices.empty()) throw Error("no record is about these templates, this table and this target; measure again");
  if (devices.size() > 1)
    throw Error("the records are of several devices; choose with --device:\n  {}", join(names, "\n  "));
  return devices.front();
}

Results gather(const std::vector<Journal>& journals, const format::DeviceIdentity& device) {
  Results results(device);
  for (const Journal& journal : journals) {
    for (const Record& record : journal.records()) results.add(record);
  }
  return results;
}

void write_results(const Arguments& arguments, const Table& table, const std::vector<Study>& studies,
                   const Results& results) {
  const std::vector<TunedRule> rules = choose_rules(studies, results);
  write_file(arguments.one("output"), table_text(table.name, rules, results), Durability::synced);
  if (arguments.has("report")) write_file(arguments.one("report"), report_page(studies, rules, results));
  print_summary(studies, results);
  std::size_t problems = 0, improved = 0;
  for (const Study& study : studies) {
    problems += study.problems.size();
    for (const Problem& problem : study.problems) improved += improvement(study, problem, rules, results) ? 1 : 0;
  }
  fmt::print("{}: faster on {} of {}\n", arguments.one("output"), improved, counted(problems, "problem"));
}

Destination one_destination(const Arguments& arguments) {
  std::vector<Destination> destinations = resolve_targets(read_request(arguments));
  if (destinations.size() != 1) {
    throw Error("tune one target at a time; choose with --target or --device among {}", join(names_of(destinations)));
  }
  return std::move(destinations.front());
}

void tune(const Arguments& arguments) {
  const Clock::time_point deadline = end_of_budget(arguments.one("budget"));
  const bool measures = deadline > Clock::now();
  const Path templates = templates_folder(arguments);
  const BuildSettings settings = read_settings(arguments, templates);
  const std::vector<Pattern> patterns =
      read_patterns(arguments.operands.empty() ? Words{templates} : arguments.operands);
  const Destination destination = one_destination(arguments);
  check_outputs(arguments, patterns, destination.table);
  const Scope scope{arguments.list("family"), arguments.list("dtype"), arguments.list("pattern"),
                    arguments.all("trace")};
  const Expansion expansion = expand(patterns, pattern_names(templates), destination.table, {.dtypes = scope.dtypes});
  const Planner planner(patterns, destination, expansion, settings);
  std::vector<Study> studies = planner.studies(scope);
  keep_shard(studies, arguments.shard());
  const Expansion base = planner.base(studies);
  const auto build = [&](const Expansion& part) { return TargetBuild(destination, part, settings).run(); };
  if (arguments.has("candidates")) return pack_candidates(arguments, planner, studies, build(base));

  std::vector<Journal> journals = read_journals(arguments.all("journal"), measures);
  if (!measures) {
    const auto device =
        destination.device ? destination.device->identity : recorded_device(journals, studies, arguments.one("device"));
    return write_results(arguments, destination.table, studies, gather(journals, device));
  }
  if (arguments.has("deferred")) throw Error("--deferred goes with --candidates, or with --budget 0s");
  const auto compile = [&](const Study& study, const Candidate& candidate) {
    return only_variant(planner.build(study, candidate));
  };
  const Device device = destination.device ? *destination.device : device_for(build({}), arguments.one("device"));
  Results results = gather(journals, device.identity);
  search(studies, {device, build(base), compile, false, settings.jobs, deadline}, journals.front(), results);
  write_results(arguments, destination.table, studies, results);
  settings.cache.trim();
}

}  // namespace

Command tune_command() {
  return {"tune",
          "[MANIFEST | FOLDER]...",
          "Search for faster variants, and write a table of rules; with no input, for the BLAS",
          0,
          any_number,
          {{"target,t", "TARGET", "local (the default), sm_90a, gfx1100..."},
           {"journal", "FILE", "append each measurement here, and resume from it; later ones are only read"},
           {"output,o", "FILE", "the table to write"},
           {"report", "FILE", "write an HTML page of the speeds before and after"},
           budget_option,
           {"family", "LIST", "only these families"},
           {"dtype", "LIST", "only these dtypes"},
           {"pattern", "LIST", "search these patterns (default: those that the table uses)"},
           {"trace", "FILE", "tune the problems that KILN_TRACE recorded, and not the manifests' shapes"},
           {"candidates", "FILE", "measure nothing, and write a pack for `kiln-device measure`"},
           {"limit", "N", "put at most N candidates into that pack (default: 256)"},
           {"deferred", "", "leave the candidates as checked sources"},
           shard_option,
           device_option,
           {"table", "FILE", "improve on this target file, by path or name"},
           include_option,
           define_option,
           tables_option,
           templates_option,
           jobs_option},
          tune,
          true};
}

}  // namespace kiln::compiler
