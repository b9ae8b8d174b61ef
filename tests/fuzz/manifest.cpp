// Any text, read as a manifest and as a table, gives variants or an Error.
#include "manifest/expand.hpp"
#include "support/error.hpp"

namespace fuzz {

using namespace kiln::compiler;

// The text lies beside empty namesakes of the BLAS's sources, and its rules may name the BLAS's patterns.
struct Surroundings {
  Surroundings() {
    for (const Path& manifest : files_under(KILN_SOURCES "/templates", ".toml")) {
      blas.push_back(read_pattern(manifest));
      write_file(file.parent_path() / blas.back().source.filename(), "");
    }
    for (const Path& table : files_under(KILN_SOURCES "/packs", ".toml")) {
      write_file(folder / "tables" / table.filename(), "match.type = 'gpu'");
    }
    for (Pattern& pattern : blas) pattern.fallback.clear();
  }

  TemporaryFolder folder;
  Path file = folder / "family/text.toml";
  std::vector<Pattern> blas;
};

void make_variants(const std::vector<Pattern>& patterns, const Table& table) {
  for (const Instance& instance : expand(patterns, {}, table, {}).instances) prologue(instance, {}, false);
}

void attempt(const auto& action) try { action(); } catch (const Error&) {
  return;
}

}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace fuzz;
  static const Surroundings around;
  write_file(around.file, {data, size});
  Table plain;
  plain.match.device_type = "gpu";
  attempt([&] { make_variants({read_pattern(around.file)}, plain); });
  attempt([&] { make_variants(around.blas, read_table(around.file, around.folder / "tables")); });
  return 0;
}
