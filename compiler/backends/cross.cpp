#include "backends/cross.hpp"

#include "frontend/clang.hpp"
#include "pack/frame.hpp"
#include "pack/read.hpp"
#include "pack/write.hpp"

namespace kiln::compiler {

std::unique_ptr<Backend> find_backend(const std::string& target) {
  auto backend = nvidia_backend(target);
  return backend ? std::move(backend) : amd_backend(target);
}

Compiled compile_in_worker(const std::string& target, const std::string& source, const Words& flags,
                           const format::VariantT& variant) {
  Target job{.variants = {{variant, compress(source, Effort::quickest)}}};
  job.recipe.options = flags;
  const TemporaryFolder folder;
  write_file(folder / "job.kiln", encode_pack({job}));
  const Outcome outcome =
      run_program({this_program, "cross-compile", target, folder.path()}, {"TMPDIR=" + folder.path().string()});
  if (std::filesystem::exists(folder / "error")) throw SourceError("{}", read_file(folder / "error"));
  if (!outcome.failure.empty()) throw SourceError("the compiler {}\n{}", outcome.failure, outcome.output);
  return {read_file(folder / "binary"), read_file(folder / "assembly"), read_file(folder / "report")};
}

void serve_as_worker(const std::string& target, const Path& folder) try {
  const std::unique_ptr<Backend> backend = find_backend(target);
  if (!backend) throw Error("no back end serves {}", target);
  const Target job = read_pack(folder / "job.kiln").at(0);
  const Variant& variant = job.variants.at(0);
  const Compiled compiled = backend->compile(decompress(variant.frame), job.recipe.options, variant);
  write_file(folder / "binary", compiled.binary);
  write_file(folder / "assembly", compiled.assembly);
  write_file(folder / "report", compiled.report);
} catch (const SourceError& failure) {
  write_file(folder / "error", failure.what());
}

}  // namespace kiln::compiler
