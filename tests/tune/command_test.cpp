// Runs kiln tune and kiln-device measure as a user does, on the machine's PoCL device.
#include "support/process.hpp"
#include "tune/journal.hpp"
#include "unit/compiler/folder.hpp"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

class TuneCommand : public InFolder {
 protected:
  TuneCommand() { fs::copy(FIXTURES, ".", fs::copy_options::recursive); }

  static Outcome run(const std::string& line) {
    Words command = split(line, ' ');
    command.front() = installed("bin") / command.front();
    return run_program(command);
  }
  static std::string succeeding(const std::string& line) {
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.failure, "") << line << '\n' << outcome.output;
    return outcome.output;
  }
  static std::string failing(const std::string& line) {
    const Outcome outcome = run(line);
    EXPECT_NE(outcome.failure, "") << line;
    return outcome.output;
  }

  static void edit(const Path& file, const std::string& from, const std::string& to) {
    std::string text = read_file(file);
    write_file(file, text.replace(text.find(from), from.size(), to));
  }
  static void keep_ways(const std::string& ways) { edit("demo/twice.toml", "[0, 1, 2, 3, 4, 5]", ways); }
  static std::size_t record_count() { return Journal("run.jsonl").records().size(); }
};

const std::string tune = "kiln tune demo --journal run.jsonl -o table.toml";
const std::string from_fixture =
    "kiln tune demo --deferred --table base.toml --budget 0s --journal journals/version-1.jsonl";

TEST_F(TuneCommand, OnlyTheRightAndFasterCandidateWins) {
  EXPECT_TRUE(mentions(succeeding(tune + " --report page.html"),
                       {"wrong: demo/twice.way=2", "crashed: demo/twice.way=3", "hung: demo/twice.way=4",
                        "1 candidate did not fit", "1 candidate timed and 3 rejected", "faster on 2 of 2"}));
  EXPECT_TRUE(mentions(read_file("page.html"), {"<svg", "demo/twice.way=1", "hung"}));
  succeeding("kiln pack demo --table table.toml -o tuned.kiln");
  EXPECT_TRUE(mentions(succeeding("kiln explain tuned.kiln twice n=1000"), {"chosen      demo/twice.way=1"}));
}

TEST_F(TuneCommand, ResumingMeasuresOnlyWhatIsMissing) {
  keep_ways("[0, 1]");
  succeeding(tune);
  const std::string whole = read_file("run.jsonl");
  ASSERT_EQ(record_count(), 4) << "two problems, screened and confirmed";
  succeeding(tune);
  EXPECT_EQ(read_file("run.jsonl"), whole);

  std::string damaged = whole.substr(0, whole.size() - 30);
  damaged[40] ^= 1;
  write_file("run.jsonl", damaged);
  EXPECT_TRUE(mentions(succeeding(tune), {"skipped 2 damaged records", "faster on 2 of 2"}));
  EXPECT_TRUE(read_file("run.jsonl").starts_with(damaged));
  EXPECT_EQ(record_count(), 4);

  edit("demo/twice.cl", "2 * x[i]", "x[i] + x[i]");
  succeeding(tune);
  EXPECT_EQ(record_count(), 8);
  edit("demo/twice.toml", "y = \"n\"", "y = \"n * 2\"");
  succeeding(tune);
  EXPECT_EQ(record_count(), 12);
}

TEST_F(TuneCommand, ShardsOfDeferredCandidatesAreMeasuredOnATracesProblems) {
  keep_ways("[0, 1, 2]");
  write_file("app.trace",
             "\xEF\xBB\xBF"
             "demo/twice\r\ntwice\tn=200 \r\n");
  const std::string scope = "kiln tune demo --deferred --table base.toml --trace app.trace ";
  EXPECT_TRUE(mentions(succeeding(scope + "--candidates all.kiln"), {"2 candidates"}));
  EXPECT_TRUE(mentions(succeeding("kiln-device measure all.kiln --shard 1/2 --journal one.jsonl"), {"1 rejected"}));
  EXPECT_TRUE(mentions(succeeding("kiln-device measure all.kiln --shard 2/2 --journal two.jsonl"), {"0 rejected"}));
  succeeding(scope + "--budget 0s --journal one.jsonl --journal two.jsonl -o table.toml");
  EXPECT_TRUE(mentions(read_file("table.toml"), {"when = { n = { min = 134, max = 300 } }\nparameters = { way = 1 }"}));
}

TEST_F(TuneCommand, BlasCandidatesAreCheckedAndTimedThroughTheirPlanners) {
  EXPECT_TRUE(mentions(succeeding("kiln tune --family reduce --dtype c32,f16 --journal run.jsonl -o table.toml"),
                       {"timed and 0 rejected"}));
  EXPECT_GE(record_count(), 6);
}

TEST_F(TuneCommand, AJournalOfTheFirstVersionGivesItsTable) {
  succeeding(from_fixture + " -o table.toml");
  EXPECT_EQ(read_file("table.toml"), read_file("version-1.toml"));
}

TEST_F(TuneCommand, MistakesAreNamedAndOverwriteNothing) {
  const std::string table = read_file("base.toml");
  EXPECT_TRUE(mentions(failing(from_fixture + " -o base.toml"), {"a file name of its own"}));
  EXPECT_TRUE(mentions(failing(from_fixture + " -o journals/version-1.jsonl"), {"a file name of its own"}));
  EXPECT_TRUE(mentions(failing(from_fixture + " -o elsewhere/table.toml"), {"could not inherit"}));
  EXPECT_TRUE(mentions(failing("kiln tune demo --journal base.toml -o table.toml"), {"base.toml is not a journal"}));
  EXPECT_EQ(read_file("base.toml"), table);
  EXPECT_TRUE(mentions(failing(tune + " --budget 5"), {"such as 20s"}));
  EXPECT_TRUE(mentions(failing(tune + " --shard 0/2"), {"1 <= I <= N"}));
  EXPECT_TRUE(mentions(failing(tune + " --family twise"), {"did you mean \"twice\""}));
  edit("demo/twice.toml", "x = \"n\"", "x = \"size\"");
  keep_ways("[0, 1]");
  EXPECT_TRUE(mentions(failing(tune), {"unknown name \"size\""}));
  edit("demo/twice.cl", "y = 2 x", "y = x + x");
  EXPECT_TRUE(mentions(failing(from_fixture + " -o table.toml"), {"no record is about these templates"}));
  EXPECT_FALSE(fs::exists("table.toml"));
}

TEST_F(TuneCommand, MergedShardsAreTheBytesOfOnePack) {
  const std::string pack = "kiln pack --deferred -t gpu,cpu --family gemm --dtype f32";
  succeeding(pack + " -o whole.kiln");
  for (const char* shard : {" --shard 1/3 -o 1", " --shard 2/3 -o 2", " --shard 3/3 -o 3"}) succeeding(pack + shard);
  succeeding("kiln merge 3 1 2 -o merged.kiln");
  EXPECT_TRUE(read_file("merged.kiln") == read_file("whole.kiln"));
  EXPECT_TRUE(mentions(failing("kiln merge 3 1 -o merged.kiln"), {"shard 2/3 is missing"}));
}

}  // namespace
}  // namespace kiln::compiler
