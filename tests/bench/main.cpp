// kiln-bench: see docs/benchmark.md.
#include <boost/program_options.hpp>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <regex>
#include <sstream>

#include "runs.hpp"
#include "workload.hpp"

namespace kiln::test {
namespace {

namespace options = boost::program_options;

constexpr const char* kUsage = R"(usage: kiln-bench [OPTION...] CASE-OR-SUITE...

Times Kiln beside other BLAS libraries, and checks what it times.
Cases look like sgemm:NT:4095x4097x4093, dtrsm:LLNN:2048 or '[s|d]gemm:NN:32,batch=1000'.
The suites are gemm, routines, gpu, cpu and small.
)";

options::options_description describe_options(Settings& settings) {
  const auto text = [](const char* name, std::string* into = nullptr) {
    return options::value(into)->value_name(name);
  };
  options::options_description all("Options", 110);
  auto add = all.add_options();
  add("device", text("TEXT", &settings.device), "gpu, cpu or part of a name; by default a GPU if there is one");
  add("pack", text("PATH", &settings.pack), "a pack or a folder of packs, in place of the default ones");
  add("interface", text("NAME", &settings.interface)->default_value("native"),
      "or a drop-in: clblast, clblas, cblas, fortran");
  add("peers", text("LIST"), "of cublas, openblas and clblast, or none; by default all that suit");
  add("clblast-tuning", options::value(&settings.clblast_tunings)->value_name("FILE"),
      "give CLBlast the best parameters in this result of its tuner; may be repeated");
  add("filter", text("REGEX")->default_value("", ""), "keep only the cases that match");
  add("variants", text("TEXT"), "also force each fitting variant whose name holds the text");
  add("budget", options::value(&settings.budget)->value_name("SECONDS"),
      "for each library on each case (GPU: 0.04, CPU: 0.2)");
  add("timeout", options::value(&settings.timeout)->value_name("SECONDS")->default_value(120),
      "give up on a library's turn after this long");
  add("first-call", "time the first call of a fresh process");
  add("limits", "also measure the launch floor and the copy bandwidth");
  add("list", "print the cases and run nothing");
  add("json", text("FILE"), "write the results");
  add("chart", text("FILE"), "draw the results as SVG");
  add("from", text("FILE"), "take the results from this JSON and run nothing");
  add("help,h", "show this help");
  return all;
}

Results load(const std::string& path) {
  const std::ifstream file(path);
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  try {
    return results_from_json(text.str());
  } catch (const std::exception& error) {
    throw std::invalid_argument(path + " does not hold results of kiln-bench: " + error.what());
  }
}

void save(const std::string& path, const std::string& text) {
  std::ofstream file(path);
  if (!(file << text << '\n' << std::flush))
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

// A run takes minutes, so a mistyped path is refused before it.
void check_folder_of(const std::filesystem::path& path) {
  if (path.has_parent_path() && !is_directory(path.parent_path())) {
    throw std::invalid_argument("there is no folder " + path.parent_path().string());
  }
}

// The rows of `labels` in their order, or all of them if there are no labels.
Results show_saved(const std::string& path, const std::vector<std::string>& labels, const std::regex& filter) {
  Results results = load(path);
  std::erase_if(results.rows, [&](const Row& row) { return !std::regex_search(row.label, filter); });
  if (!labels.empty()) {
    const std::vector<Row> saved = std::exchange(results.rows, {});
    for (const std::string& label : labels) {
      if (std::ranges::count(saved, label, &Row::label) == 0)
        throw std::invalid_argument("the saved results lack " + label);
      std::ranges::copy_if(saved, std::back_inserter(results.rows), [&](const Row& row) { return row.label == label; });
    }
  }
  print_heading(results);
  for (const Row& row : results.rows) print_row(results, row);
  return results;
}

Results measure(Settings settings, const options::variables_map& given, const std::vector<std::string>& labels) {
  if (given.contains("peers")) {
    settings.peers = split(given["peers"].as<std::string>(), ',');
    std::erase(*settings.peers, "none");
  }
  if (given.contains("variants")) settings.variants = given["variants"].as<std::string>();
  if (settings.variants && (settings.interface != "native" || given.contains("first-call"))) {
    throw std::invalid_argument("--variants needs the native interface, and does not go with --first-call");
  }
  if (labels.empty() && !given.contains("limits")) throw std::invalid_argument("there is no case to run; see --help");

  // The method of docs/benchmark.md: PoCL's threads stay on their cores, and OpenBLAS detects the CPU by itself.
  setenv("POCL_AFFINITY", "1", 0);
  unsetenv("OPENBLAS_CORETYPE");
  unsetenv("OPENBLAS_L2_SIZE");

  Results results = survey(settings, given.contains("limits"));
  results.first_calls = given.contains("first-call");
  print_heading(results);
  (results.first_calls ? time_first_calls : time_repeated_calls)(settings, labels, results);
  return results;
}

int run(int argc, char** argv) {
  Settings settings;
  std::vector<std::string> words;
  const options::options_description shown = describe_options(settings);
  options::options_description all;
  all.add(shown).add_options()("case", options::value(&words));
  options::positional_options_description positional;
  positional.add("case", -1);
  options::variables_map given;
  options::store(options::command_line_parser(argc, argv).options(all).positional(positional).run(), given);
  options::notify(given);
  if (given.contains("help")) {
    std::cout << kUsage << '\n' << shown;
    return 0;
  }

  const std::regex filter(given["filter"].as<std::string>());
  std::vector<std::string> labels = expand(words);
  std::erase_if(labels, [&](const std::string& label) { return !std::regex_search(label, filter); });
  if (labels.empty() && !words.empty()) throw std::invalid_argument("no case matches the filter");
  for (const std::string& label : labels) repeatable_case(label);
  if (given.contains("list")) {
    for (const std::string& label : labels) std::cout << label << '\n';
    return 0;
  }

  for (const char* output : {"json", "chart"}) {
    if (given.contains(output)) check_folder_of(given[output].as<std::string>());
  }
  const Results results = given.contains("from") ? show_saved(given["from"].as<std::string>(), labels, filter)
                                                 : measure(settings, given, labels);
  print_summary(results);
  if (given.contains("json")) save(given["json"].as<std::string>(), to_json(results));
  if (given.contains("chart")) save(given["chart"].as<std::string>(), draw_chart(results));
  return std::ranges::all_of(results.rows, &Row::is_right) ? 0 : 1;
}

}  // namespace
}  // namespace kiln::test

int main(int argc, char** argv) {
  try {
    return kiln::test::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "kiln-bench: " << error.what() << '\n';
    return 2;
  }
}
