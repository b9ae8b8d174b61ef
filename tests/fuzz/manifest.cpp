// Any text, read as a manifest and as a table, gives variants or an Error.
#include "manifest/expand.hpp"
#include "support/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kiln::compiler;
  static const TemporaryFolder folder;
  const Path file = folder / "gemm/tiled.toml";
  write_file(folder / "gemm/tiled.cl", "");
  write_file(file, {reinterpret_cast<const char*>(data), size});
  try {
    Table table;
    table.match.device_type = "gpu";
    const std::vector patterns{read_pattern(file)};
    const Expansion expansion = expand(patterns, {}, table, {});
    for (const Instance& instance : expansion.instances) prologue(instance, {}, false);
  } catch (const Error&) {
    try {
      read_table(file, folder.path());
    } catch (const Error&) {
      return 0;
    }
  }
  return 0;
}
