// From manifests and a table to studies.
#pragma once

#include "pack/build.hpp"
#include "tune/study.hpp"

namespace kiln::compiler {

// What to tune. An empty list sets no limit.
struct Scope {
  Words families;
  Words dtypes;
  Words patterns;  // by default, those that the table and the fallbacks use
  Words traces;    // files whose problems replace the manifests' shapes
};

class Planner {
 public:
  // `expansion` is all that the table packs. The arguments must outlive the planner.
  Planner(const std::vector<Pattern>& patterns, const Destination& destination, const Expansion& expansion,
          const BuildSettings& settings);

  std::vector<Study> studies(const Scope& scope) const;
  // The variants that measuring needs beside the candidates.
  Expansion base(const std::vector<Study>& studies) const;
  // Checks a candidate before it compiles it. Any thread may call it.
  Target build(const Study& study, const Candidate& candidate) const;

 private:
  const Tuning* tuning_of(const std::string& family) const;
  std::vector<Axis> axes_of(const std::string& family) const;
  Study outline(const std::string& family, const Axes& axes) const;
  std::vector<Shape> read_trace(const Path& file, const std::string& family) const;
  Shape read_problem(const Words& words) const;
  void add_problem(Study& study, const Shape& shape) const;
  void add_candidates(Study& study, const Scope& scope) const;
  Instance instance_of(const Axes& axes, const Choice& choice) const;
  Candidate candidate_of(const Axes& axes, const Choice& choice) const;
  Candidate candidate_of(const Axes& axes, const Rule& rule) const;

  const std::vector<Pattern>& patterns_;
  const Destination& destination_;
  const Expansion& expansion_;
  const BuildSettings& settings_;
  mutable std::map<std::string, std::string> source_hashes_;  // by pattern
};

}  // namespace kiln::compiler
