// What the tuner is to measure, in a form that needs neither manifests nor LLVM.
#pragma once

#include "manifest/tuning.hpp"
#include "pack/target.hpp"
#include "support/files.hpp"
#include "support/shard.hpp"

namespace kiln::compiler {

// What a rule gives: a pattern, and a value for each of its parameters.
struct Choice {
  std::string pattern;
  Numbers parameters;

  auto operator<=>(const Choice&) const = default;
};

struct Candidate {
  Choice choice;
  std::string name;      // of its variant
  std::string hash;      // of all that the variant is compiled from, and of its launch
  bool is_seed = false;  // a pattern's default, or what a rule gives for some other size
};

struct Problem {
  std::string name;  // as in a trace: gemm dtype=f32 k=64 m=64 n=64
  std::string kind;  // its class of shape; empty if it comes from a trace
  Numbers sizes;
  double work = 1;
  Candidate present;  // what the table gives it now
};

// One family, with one value for each axis.
struct Study {
  std::string family;
  std::uint32_t contract = 1;
  Axes axes;
  Words facts;                             // the sizes that a rule may name
  std::map<std::string, Formula> derived;  // the facts that follow from them
  std::string unit;
  Launch launch;
  Candidate reference;  // the family's fallback, whose results are taken to be right
  std::vector<Problem> problems;
  std::vector<Candidate> candidates;
};

struct Trial {
  Problem problem;
  Candidate candidate;
};

// A trial is first screened with a few samples. The best are then confirmed with many.
enum class Stage { screen, confirm };

// The trials of one worker, all of one study.
struct Session {
  Study study;
  Stage stage = Stage::screen;
  std::vector<Trial> trials;
};

// Works from left to right. Division rounds up.
std::int64_t evaluate(const Formula& formula, const Numbers& values);

// "gemm dtype=f32 m=64"
std::string problem_name(const std::string& family, const Axes& axes, const Numbers& sizes);

void keep_shard(std::vector<Study>& studies, Shard shard);

// Adds a variant that no rule selects and kiln_prefer can ask for.
void offer(Target& target, const Study& study, const Variant& variant);

// A pack of candidates has two targets: the variants, and one that fits no device and holds the studies as JSON.
Target pack_studies(const std::vector<Study>& studies);
std::vector<Study> unpack_studies(const std::vector<Target>& targets, const Path& file);

void write_session(const Path& file, const Session& session);
Session read_session(const Path& file);

}  // namespace kiln::compiler
