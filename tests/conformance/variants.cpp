// Forces variants. Dry runs show which cases reach one, so nothing here knows the families.
#include "generator.hpp"
#include "listed.hpp"
#include "suites.hpp"

namespace kiln::test {
namespace {

constexpr std::array round_of_kinds = {Kind::plain,   Kind::plain,    Kind::full,     Kind::full,    Kind::aligned,
                                       Kind::aligned, Kind::deep,     Kind::deep,     Kind::unread,  Kind::special,
                                       Kind::special, Kind::integers, Kind::identity, Kind::extreme, Kind::extreme,
                                       Kind::twice,   Kind::starved,  Kind::distant};

// A handle of its own that prefers one variant, so that only its own calls can have loaded that.
class Forced {
 public:
  Forced(Session& session, const std::string& name)
      : session_(session), name_(name), library_(session.device(), session.settings().pack) {
    for (const kiln_variant* variant : library_.variants()) {
      if (!variant_ && kiln_variant_name(variant) == name) variant_ = variant;
    }
    if (!variant_) throw std::invalid_argument("the pack has no variant " + name);
    kiln_prefer(library_.loader(), variant_);
  }

  bool is_reached_by(const Case& c) { return library_.selections(c).contains(variant_); }
  void check(const Case& c) { session_.check(c, library_, name_); }
  void require_that_it_ran() {
    session_.report().attempt("unrun variants", name_, [&] {
      if (!kiln_is_loaded(variant_)) throw Mismatch("no case ran this variant");
    });
  }

 private:
  Session& session_;
  std::string name_;
  Native library_;
  const kiln_variant* variant_ = nullptr;
};

// The chosen routines in the dtype that the variant's name states, or in all if it states none.
std::vector<TypedRoutine> routines_for(const Session& session, const std::string& variant) {
  static const std::map<std::string, kiln_dtype> known_dtypes = {{"f32", KILN_F32}, {"f64", KILN_F64},
                                                                 {"c32", KILN_C32}, {"c64", KILN_C64},
                                                                 {"f16", KILN_F16}, {"bf16", KILN_BF16}};
  std::vector<TypedRoutine> list = session.chosen();
  for (const std::string& word : split(variant, '.')) {
    if (known_dtypes.contains(word))
      std::erase_if(list, [&](TypedRoutine typed) { return typed.dtype != known_dtypes.at(word); });
  }
  return list;
}

std::optional<Case> find_case(Forced& forced, Generator& generator, TypedRoutine typed, Kind kind) {
  constexpr int attempts = 24;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    auto c = generator.draw(*typed.routine, typed.dtype, kind);
    if (!c || forced.is_reached_by(*c)) return c;
  }
  return std::nullopt;
}

// A case for each of the routines that can reach the variant.
std::vector<Case> find_examples(Forced& forced, Generator& generator, const std::vector<TypedRoutine>& candidates) {
  std::vector<Case> examples;
  for (const TypedRoutine typed : candidates) {
    std::optional<Case> c;
    for (const Kind kind : {Kind::full, Kind::deep, Kind::starved, Kind::distant}) {
      if (!c) c = find_case(forced, generator, typed, kind);
    }
    if (c) examples.push_back(*c);
  }
  return examples;
}

// A fresh case where one reaches the variant, and else an example's shape with new data.
void check_kind(Forced& forced, Generator& generator, const std::vector<Case>& examples, Kind kind) {
  constexpr int turns = 4;
  for (int turn = 0; turn < turns; ++turn) {
    const Case example = generator.random().pick(examples);
    auto c = find_case(forced, generator, {example.routine, example.dtype}, kind);
    if (!c) c = generator.recast(example, kind);
    if (c && forced.is_reached_by(*c)) return forced.check(*c);
  }
}

void check_variant(Session& session, const std::string& name) {
  const Settings& settings = session.settings();
  const std::vector<TypedRoutine> candidates = routines_for(session, name);
  if (candidates.empty()) return;
  Forced forced(session, name);
  Generator generator(session.seed_for(name), settings.largest);
  std::vector<Case> examples = find_examples(forced, generator, candidates);
  // Planners ask for some forms only when a matrix outgrows the caches.
  constexpr Index longest_side = 8000;
  for (Index largest = 2 * settings.largest; examples.empty() && largest <= longest_side; largest *= 2) {
    Generator larger(session.seed_for(name), largest);
    examples = find_examples(forced, larger, candidates);
  }

  for (const Case& example : examples) {
    forced.check(example);
    if (!name.starts_with("gemm/")) continue;
    for (const Case& c : accuracy_cases(*example.routine, example.dtype, settings.largest)) {
      if (forced.is_reached_by(c)) forced.check(c);
    }
  }
  for (Index round = 0; round < settings.depth && !examples.empty(); ++round) {
    for (const Kind kind : round_of_kinds) check_kind(forced, generator, examples, kind);
  }
  // A run of only some routines cannot reach everything.
  if (settings.routines == "*" || !examples.empty()) forced.require_that_it_ran();
}

}  // namespace

void check_variants(Session& session) {
  const Native library(session.device(), session.settings().pack);
  std::vector<Session::Job> jobs;
  for (const kiln_variant* variant : library.variants()) {
    const std::string name = kiln_variant_name(variant);
    if (!matches(session.settings().variants, name)) continue;
    jobs.emplace_back([&session, name](Library& /*library*/) { check_variant(session, name); });
  }
  if (jobs.empty()) throw std::invalid_argument("no variant matches " + session.settings().variants);
  session.run(jobs, session.settings().threads);
}

void check_forced(Session& session, const std::string& variant, const std::vector<Case>& cases) {
  Forced forced(session, variant);
  for (const Case& c : cases) forced.check(c);
  forced.require_that_it_ran();
}

}  // namespace kiln::test
