// OpenCL C to an object with LLVM, and the object to a code object (version 5) with LLD.
#include <lld/Common/Driver.h>
#include <llvm/TargetParser/TargetParser.h>

#include "backends/backend.hpp"
#include "backends/llvm.hpp"
#include "frontend/clang.hpp"

LLD_HAS_DRIVER(elf)

namespace kiln::compiler {
namespace {

// A mapped output would turn a full disk into a crash.
std::string link(const std::string& object) {
  const TemporaryFolder folder;
  const Path input = folder / "variant.o", output = folder / "variant.hsaco";
  write_file(input, object);
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  const lld::Result result = lld::lldMain({"ld.lld", "-shared", "--no-undefined", "--threads=1",
                                           "--no-mmap-output-file", input.c_str(), "-o", output.c_str()},
                                          stream, stream, {{lld::Gnu, &lld::elf::link}});
  if (result.retCode != 0) throw SourceError("{}", messages);
  return read_file(output);
}

// From the metadata that the runtime reads.
std::string resource_report(const std::string& assembly) {
  const Words keys{".symbol",
                   ".sgpr_count",
                   ".vgpr_count",
                   ".vgpr_spill_count",
                   ".group_segment_fixed_size",
                   ".private_segment_fixed_size"};
  Words lines = split(assembly, '\n');
  std::erase_if(lines, [&](const std::string& line) { return !contains(keys, line.substr(0, line.find(':'))); });
  return join(lines, "\n");
}

class Amd : public Backend {
 public:
  explicit Amd(const std::string& chip) : machine_{"amdgcn-amd-amdhsa", chip, ""} {
    encoding = format::Encoding::AmdCodeObject;
    architecture = chip;
    limits = {.local_memory = 65536, .max_work_group = 1024};
    flags = machine_.clang_flags();
    flags.insert(flags.end(), {"-mcode-object-version=5", "-fvisibility=hidden"});
    binary_extension = ".hsaco";
    assembly_extension = ".s";
  }

  std::string toolchain() const override { return builtins_.identity(); }

  Compiled compile(const std::string& source, const Words& all_flags, const format::VariantT&) const override {
    Compilation compilation(source, all_flags, machine_, builtins_);
    compilation.optimise();
    const std::string assembly = compilation.emit_assembly();
    return {link(compilation.assemble(assembly)), assembly, resource_report(assembly)};
  }

 private:
  Machine machine_;
  Builtins builtins_{"amd.cl", "amdgcn--amdhsa.bc"};
};

}  // namespace

std::unique_ptr<Backend> amd_backend(const std::string& target) {
  const bool known =
      target.starts_with("gfx") && is_word(target) && llvm::AMDGPU::parseArchAMDGCN(target) >= llvm::AMDGPU::GK_GFX900;
  return known ? std::make_unique<Amd>(target) : nullptr;
}

}  // namespace kiln::compiler
