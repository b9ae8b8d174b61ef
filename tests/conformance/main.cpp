// kiln-conformance: holds a pack, through one interface, to docs/accuracy.md. See docs/testing.md.
#include <boost/program_options.hpp>
#include <iostream>

#include "listed.hpp"
#include "suites.hpp"

namespace kiln::test {
namespace {

namespace po = boost::program_options;

struct Request {
  Settings settings{};
  std::string parts, force;
  std::vector<std::string> cases;
  bool large = false;
  Index exports = 0;
};

po::options_description describe(Request& request) {
  Settings& s = request.settings;
  const auto positive = [](Index* value, Index usual) {
    return po::value(value)->default_value(usual)->notifier([](Index given) {
      if (given < 1) throw std::invalid_argument("counts must be positive");
    });
  };
  po::options_description options("kiln-conformance [options] [case...]", 120);
  auto add = options.add_options();
  add("help", "show this");
  add("device", po::value(&s.device), "gpu, cpu, a number or part of a name; by default the first GPU, or else any");
  add("pack", po::value(&s.pack), "a pack or a folder of them; by default those that Kiln finds");
  add("interface", po::value(&s.interface)->default_value("native"), "native, clblast, clblas, cblas or fortran");
  add("parts", po::value(&request.parts)->default_value("reported,routines,variants,lifetimes"),
      "which to run; large and huge are the others");
  add("large", po::bool_switch(&request.large), "add the parts large and huge, which need a GPU with 40 GiB");
  add("routines", po::value(&s.routines)->default_value("*"), "shell patterns, such as 'sgemm,?trs*'");
  add("dtypes", po::value(&s.dtypes)->default_value("sdczhb"),
      "as in the names of routines, for a pack with only some");
  add("variants", po::value(&s.variants)->default_value("*"),
      "shell patterns for the variants to force, such as '!(gemm/*)'");
  add("force", po::value(&request.force), "the variant to force on typed cases");
  add("depth", positive(&s.depth, 1), "rounds of cases; more rounds also check more outputs of each");
  add("largest", positive(&s.largest, 300), "about the longest side of a drawn matrix");
  add("seed", po::value(&s.seed)->default_value(1), "of the drawn cases");
  add("threads", positive(&s.threads, std::thread::hardware_concurrency()), "that run cases");
  add("exports", po::value(&request.exports), "how many of a drop-in's functions must have run");
  add("shown", positive(&s.shown, 3), "failures to print for each routine or pattern");
  add("patience", positive(&s.patience, 120), "seconds after which a case counts as hung");
  add("verbose", po::bool_switch(&s.verbose), "print each case before it runs");
  add("case", po::value(&request.cases), "run only this, such as sgemm:NT:300x200x100,beta=1");
  return options;
}

void run_part(Session& session, const std::string& part) {
  const Settings& settings = session.settings();
  if (part == "reported") {
    check_listed(session, reported_cases(), settings.threads);
    if (settings.largest >= 100) check_listed(session, long_solves(), settings.threads);
  } else if (part == "routines") {
    check_routines(session);
  } else if (part == "variants") {
    if (settings.interface == "native") check_variants(session);
  } else if (part == "lifetimes") {
    check_lifetimes(session);
  } else if (part == "large") {
    check_listed(session, large_cases(), settings.threads);
  } else if (part == "huge") {
    check_listed(session, huge_cases(), 2);
  } else {
    throw std::invalid_argument("no part is called " + part);
  }
}

void run_parts(Session& session, const std::string& parts) {
  if (session.chosen().empty()) throw std::invalid_argument("no routine matches " + session.settings().routines);
  for (const std::string& part : split(parts, ',')) {
    const auto start = std::chrono::steady_clock::now();
    run_part(session, part);
    std::cout << part << ": " << (std::chrono::steady_clock::now() - start) / std::chrono::seconds(1) << " s\n";
  }
}

int run(const Request& request) {
  std::vector<Case> cases;
  cases.reserve(request.cases.size());
  for (const std::string& text : request.cases) cases.push_back(parse_case(text));
  Session session(request.settings);
  std::cout << session.device().name() << ", " << request.settings.interface << '\n';
  if (!request.force.empty()) {
    check_forced(session, request.force, cases);
  } else if (!cases.empty()) {
    check_listed(session, cases, 1);
  } else {
    run_parts(session, request.parts + (request.large ? ",large,huge" : ""));
  }
  if (request.exports > 0) {
    session.report().attempt("exports", "--exports " + std::to_string(request.exports), [&] {
      const Index count = std::ssize(session.symbols_used());
      if (count != request.exports) throw Mismatch(std::to_string(count) + " functions ran");
    });
  }
  return session.report().finish();
}

}  // namespace
}  // namespace kiln::test

int main(int argc, char** argv) try {
  using namespace kiln::test;
  Request request;
  const po::options_description options = describe(request);
  po::variables_map given;
  po::store(po::command_line_parser(argc, argv)
                .options(options)
                .positional(po::positional_options_description().add("case", -1))
                .run(),
            given);
  po::notify(given);
  if (!given.contains("help")) return run(request);
  std::cout << options;
  return 0;
} catch (const std::exception& error) {
  std::cerr << "kiln-conformance: " << error.what() << '\n';
  return 2;
}
