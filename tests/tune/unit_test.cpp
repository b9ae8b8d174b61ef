// The tuner's decisions, on made-up times and with no device.
#include <cmath>
#include <kiln/blas.hpp>

#include "pack/write.hpp"
#include "tune/planning.hpp"
#include "tune/ranking.hpp"
#include "tune/report.hpp"
#include "tune/workload.hpp"
#include "unit/compiler/folder.hpp"

namespace kiln::compiler {
namespace {

const format::DeviceIdentity device{.device_name = "A \"<GPU>\""};

Candidate candidate(const Numbers& parameters) {
  const std::string name = problem_name("demo/add", {}, parameters);
  return {{"demo/add", parameters}, name, name};
}

Record timed(const Problem& problem, const Candidate& tried, const Samples& times, const char* stage = "confirm") {
  return {device, problem.name, tried.name, tried.hash, problem.present.hash,
          stage,  "ok",         "",         times,      Samples(times.size(), 1000)};
}

// The present rules give tile 1, and tiles 2 and 3 are the candidates.
Study study_of(const std::string& dtype, const std::vector<std::int64_t>& sizes) {
  Study study{.family = "add", .axes = {{"dtype", dtype}}, .facts = {"n"}};
  study.candidates = {candidate({{"tile", 2}}), candidate({{"tile", 3}})};
  for (const std::int64_t n : sizes) {
    study.problems.push_back(
        {problem_name("add", study.axes, {{"n", n}}), "long", {{"n", n}}, 1.0 * n, candidate({{"tile", 1}})});
  }
  return study;
}

class Decisions : public InFolder {
 protected:
  // A time for each problem, against 1000 for the present rule.
  void confirm(const Study& study, int tile, const Samples& times) {
    for (std::size_t i = 0; i < times.size(); ++i) {
      results.add(timed(study.problems[i], study.candidates[tile - 2], Samples(15, times[i])));
    }
  }
  std::string rules(const std::vector<Study>& studies) const {
    Words lines = split(table_text("gpu", choose_rules(studies, results), results), '\n');
    std::erase_if(lines,
                  [](const std::string& line) { return !line.starts_with("when") && !line.starts_with("para"); });
    return join(lines, " ");
  }

  Results results{device};
};

TEST_F(Decisions, AWinnerIsConfirmedAndFasterInNearlyEveryPair) {
  const Study study = study_of("f32", {10});
  const auto wins = [&](int fast_pairs, std::int64_t time, const char* stage) {
    Samples times(15, 1001);
    std::fill_n(times.begin(), fast_pairs, time);
    return timed(study.problems[0], study.candidates[0], times, stage).wins();
  };
  EXPECT_TRUE(wins(13, 970, "confirm"));
  EXPECT_FALSE(wins(12, 500, "confirm"));
  EXPECT_FALSE(wins(15, 990, "confirm"));
  EXPECT_FALSE(wins(15, 500, "screen"));
}

TEST_F(Decisions, RulesSpareTheProblemsThatTheyLose) {
  const std::vector studies{study_of("f32", {100, 130, 1000, 10000})};
  confirm(studies[0], 2, {500, 1200, 500, 500});
  EXPECT_EQ(rules(studies),
            "when = { dtype = \"f32\", n = { max = 120 } } parameters = { tile = 2 } "
            "when = { dtype = \"f32\", n = { min = 667 } } parameters = { tile = 2 }");
}

TEST_F(Decisions, ARuleLeavesOutCallsWhoseDerivedFactsAreLarger) {
  std::vector studies{study_of("f32", {100, 1000, 10000})};
  studies[0].derived = {{"outputs", "n * 2"}};
  confirm(studies[0], 2, {1200, 500, 1200});
  EXPECT_EQ(rules(studies),
            "when = { dtype = \"f32\", n = { min = 667, max = 1500 }, outputs = { max = 3000 } } "
            "parameters = { tile = 2 }");
}

TEST_F(Decisions, ASmallGainHoldsOnlyWhereItWasMeasured) {
  const std::vector studies{study_of("f32", {100, 1000, 10000})};
  confirm(studies[0], 2, {1200, 960, 1200});
  EXPECT_EQ(rules(studies), "when = { dtype = \"f32\", n = { min = 1000, max = 1000 } } parameters = { tile = 2 }");
}

TEST_F(Decisions, NearTiesShareOneVariantAndOneRule) {
  const std::vector studies{study_of("f32", {100, 1000}), study_of("f16", {100, 1000})};
  confirm(studies[0], 2, {500, 500});
  confirm(studies[1], 2, {500, 505});
  confirm(studies[1], 3, {800, 500});
  EXPECT_EQ(rules(studies), "when = { dtype = [\"f32\", \"f16\"] } parameters = { tile = 2 }");
}

TEST_F(Decisions, AFamilyThatStatesNoSizesMustGainOnEveryProblem) {
  std::vector studies{study_of("f32", {100, 1000})};
  studies[0].facts.clear();
  confirm(studies[0], 2, {500, 1200});
  EXPECT_EQ(rules(studies), "");
}

TEST_F(Decisions, OneFailureRulesACandidateOutAndOtherDevicesDoNotCount) {
  const std::vector studies{study_of("f32", {100, 1000})};
  confirm(studies[0], 2, {500});
  Record failure = timed(studies[0].problems[1], studies[0].candidates[0], {});
  failure.status = "wrong";
  failure.device.driver_version = "older";
  results.add(failure);
  EXPECT_NE(rules(studies), "");
  failure.device = device;
  results.add(failure);
  EXPECT_EQ(rules(studies), "");
}

TEST_F(Decisions, ADevicesNameStaysTextInTheTableAndThePage) {
  const std::vector studies{study_of("f32", {100})};
  confirm(studies[0], 2, {500});
  const std::vector<TunedRule> chosen = choose_rules(studies, results);
  write_file("tuned.toml", table_text("gpu", chosen, results));
  EXPECT_EQ(read_table("tuned.toml", installed("share/kiln/targets")).tuned_on, device.device_name);
  EXPECT_TRUE(mentions(report_page(studies, chosen, results), {"<h1>Kiln on A \"&lt;GPU&gt;\"</h1>", "<td>2.00</td>"}));
}

// The time grows with each parameter's distance from its best value, and with the imbalance of the first two.
TEST_F(Decisions, TheSearchFindsTheBestOf1024InATwentiethOfThem) {
  Study study = study_of("f32", {100});
  study.candidates.clear();
  for (int i = 0; i < 1024; ++i) {
    Numbers parameters;
    for (int place = 0; place < 5; ++place) parameters[std::string(1, 'a' + place)] = 1 << (i >> 2 * place & 3);
    study.candidates.push_back(candidate(parameters));
  }
  Problem& problem = study.problems[0];
  problem.present = study.candidates[0];
  const Numbers best{{"a", 4}, {"b", 4}, {"c", 2}, {"d", 1}, {"e", 8}};
  const auto cost = [&](const Numbers& at) {
    double steps = std::abs(std::log2(1.0 * at.at("a") / at.at("b"))) / 2;
    for (const auto& [name, value] : at) steps += std::abs(std::log2(1.0 * value / best.at(name)));
    return std::pow(1.15, steps);
  };
  for (int tried = 0; tried < 51; ++tried) {
    const Priority priority(problem, standings(study, problem, results));
    const Candidate next = std::ranges::min(study.candidates, {}, [&](const Candidate& one) {
      return results.best_known(problem, one) ? INFINITY : priority(one);
    });
    const std::int64_t time = 1000 * cost(next.choice.parameters) / cost(problem.present.choice.parameters);
    results.add(timed(problem, next, {time}, "screen"));
  }
  EXPECT_EQ(standings(study, problem, results).front().candidate->choice.parameters, best);
}

using Journals = InFolder;

TEST_F(Journals, ACutAtAnyByteLosesOnlyThatRecord) {
  const Study study = study_of("f32", {100});
  const Record record = timed(study.problems[0], study.candidates[0], {1, 2, 3});
  const std::string line = encode_record(record);
  testing::internal::CaptureStderr();
  for (std::size_t size = 0; size <= line.size(); ++size) {
    write_file("cut.jsonl", line.substr(0, size));
    const std::size_t kept = size + 1 >= line.size() ? 1 : 0;
    EXPECT_EQ(Journal("cut.jsonl").records().size(), kept);
    append_record("cut.jsonl", record);
    EXPECT_EQ(Journal("cut.jsonl").records(), std::vector(kept + 1, record));
  }
  EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(), {"skipped 1 damaged record"}));
}

TEST_F(Journals, AnyChangedByteIsNoticedAndALaterVersionIsRefused) {
  const std::string line = split(read_file(FIXTURES "/journals/version-1.jsonl"), '\n').front();
  ASSERT_TRUE(decode_record(line));
  for (std::size_t i = 0; i < line.size(); ++i) {
    std::string changed = line;
    changed[i] ^= 1;
    EXPECT_FALSE(decode_record(changed)) << i;
  }
  for (const std::string time : {"7", "7.5", "1e30"}) {
    std::string edited = line.substr(0, line.rfind(",\"checksum\""));
    const std::size_t first = edited.find('[') + 1;
    edited.replace(first, edited.find_first_of(",]", first) - first, time);
    EXPECT_EQ(decode_record(with_checksum(edited)).has_value(), time == "7") << time;
  }
  write_file("later.jsonl", with_checksum("{\"version\":2"));
  EXPECT_TRUE(mentions(failure_of([] { Journal("later.jsonl").records(); }), {"later.jsonl", "version 2"}));
}

TEST(Formulas, WorkFromLeftToRightAndRoundUp) {
  EXPECT_EQ(evaluate("m / 4 * n", {{"m", 9}, {"n", 2}}), 6);
  for (const char* bad : {"", "m *", "m / 0", "m + 1", "m * 9223372036854775807"}) {
    EXPECT_TRUE(mentions(failure_of([&] { evaluate(bad, {{"m", 9}}); }), {"formula"})) << bad;
  }
}

using BlasCalls = InFolder;

// Otherwise a rule would name facts that its planner never states, or a variant would be timed without being run.
TEST_F(BlasCalls, StateTheProblemsThatTheManifestsDescribe) {
  const Path templates = installed("share/kiln/templates");
  std::vector<Pattern> patterns;
  for (const Path& manifest : files_under(templates, ".toml")) patterns.push_back(read_pattern(manifest));
  const Destination destination{"gpu",
                                read_table(installed("share/kiln/targets/gpu.toml"), installed("share/kiln/targets"))};
  const BuildSettings settings{.include_folders = {templates / "include"}};
  const Expansion expansion = expand(patterns, {}, destination.table, {});
  const Planner planner(patterns, destination, expansion, settings);
  const std::vector<Study> studies = planner.studies({.dtypes = {"f32"}});
  ASSERT_GE(studies.size(), 8);
  write_file("base.kiln", encode_pack({TargetBuild(destination, planner.base(studies), settings).run()}));

  setenv("KILN_TRACE", "trace", 1);
  kiln_library* library = nullptr;
  kiln::check(kiln_open_target("base.kiln", nullptr, &library));
  unsetenv("KILN_TRACE");
  std::size_t workspace = 0;
  kiln_call call{.workspace_size = &workspace};
  kiln::check(kiln_blas_adopt(library, nullptr, nullptr, &call.blas));
  const Blas owner(call.blas);
  for (const Study& study : studies) {
    for (const Problem& problem : study.problems) {
      const Workload workload = blas_workload(study, problem.sizes);
      workload.run(call, problem.present, std::vector<cl_mem>(workload.arrays.size()));
      Numbers stated = problem.sizes;
      std::erase_if(stated, [&](const auto& size) { return !contains(study.facts, size.first); });
      const Words wanted = split(problem_name(study.family, study.axes, stated), ' ');
      const auto states_it = [&](const std::string& line) {
        return std::ranges::all_of(wanted, [&](const std::string& word) { return contains(split(line, ' '), word); });
      };
      const Words lines = split(read_file("trace"), '\n');
      EXPECT_TRUE(std::ranges::any_of(lines, states_it) && contains(lines, problem.present.name)) << problem.name;
    }
  }
  const std::vector<Study> traced = planner.studies({.families = {"ger"}, .traces = {"trace"}});
  EXPECT_EQ(traced.at(0).problems.size(), std::ranges::find(studies, "ger", &Study::family)->problems.size());
}

}  // namespace
}  // namespace kiln::compiler
