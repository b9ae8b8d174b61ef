// OpenCL C to PTX with LLVM, and PTX to a cubin with ptxas.
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ELF.h>

#include "backends/backend.hpp"
#include "backends/llvm.hpp"
#include "format/search.hpp"
#include "frontend/clang.hpp"

namespace kiln::compiler {
namespace {

constexpr int oldest_chip = 75;

Path find_ptxas() {
  if (const std::string named = environment("KILN_PTXAS"); !named.empty()) return named;
  if (const auto found = find_on_path("ptxas")) return *found;
  throw Error(
      "ptxas is not on the PATH, and NVIDIA targets need it (from CUDA 12.5 or later)\n"
      "  it comes with the CUDA toolkit, conda-forge's cuda-nvcc-tools, and `pip install nvidia-cuda-nvcc`\n"
      "  put its folder on the PATH, or name the program in KILN_PTXAS");
}

// LLVM 19 knows no chip after Hopper. PTX for an earlier chip serves a later one.
Machine machine_for(const std::string& architecture, int chip) {
  const bool known = contains(Words{"sm_75", "sm_80", "sm_86", "sm_87", "sm_89", "sm_90", "sm_90a"}, architecture);
  return {"nvptx64-nvidia-nvcl", known ? architecture : (chip > 90 ? "sm_90" : "sm_75"),
          chip >= 90 ? "+ptx85" : "+ptx78"};
}

void annotate(llvm::Function& kernel, const std::string& key, std::int64_t value) {
  llvm::LLVMContext& context = kernel.getContext();
  llvm::Constant* number = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), value);
  kernel.getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(llvm::MDNode::get(context, {llvm::ValueAsMetadata::get(&kernel), llvm::MDString::get(context, key),
                                               llvm::ValueAsMetadata::get(number)}));
}

// Clang drops reqd_work_group_size, and ptxas needs it to budget registers.
void add_launch_bounds(llvm::Module& module, const format::VariantT& variant) {
  const auto groups = std::ranges::find(variant.constants, "kiln_groups_per_unit", &format::ConstantT::name);
  for (const auto& kernel : variant.kernels) {
    if (kernel->work_group.empty()) continue;
    llvm::Function& function = *module.getFunction(kernel->name);
    for (int i = 0; i < 3; ++i) annotate(function, std::string("reqntid") + "xyz"[i], kernel -> work_group[i]);
    if (groups != variant.constants.end() && (*groups)->value > 0) annotate(function, "minctasm", (*groups)->value);
  }
}

// When the disk fills, ptxas leaves part of a cubin and reports success. The two tables of headers end the file.
std::string read_cubin(const Path& file) {
  std::string cubin = read_file(file);
  const auto elf = llvm::expectedToOptional(llvm::object::ELF64LEFile::create(cubin));
  if (elf && llvm::expectedToOptional(elf->sections()) && llvm::expectedToOptional(elf->program_headers()))
    return cubin;
  throw Error("ptxas wrote only part of {}; is its disk full?", file.string());
}

class Nvidia : public Backend {
 public:
  Nvidia(format::Encoding form, const std::string& chip_name, int chip) : machine_(machine_for(chip_name, chip)) {
    encoding = form;
    architecture = chip_name;
    limits = {.local_memory = 49152, .max_work_group = 1024};
    flags = machine_.clang_flags();
    flags.emplace_back("-cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics");
    binary_extension = form == format::Encoding::Ptx ? ".ptx" : ".cubin";
    assembly_extension = ".ptx";
  }

  std::string toolchain() const override {
    if (encoding == format::Encoding::Ptx) return builtins_.identity();
    return builtins_.identity() + architecture + ptxas({"--version"});
  }

  Compiled compile(const std::string& source, const Words& all_flags, const format::VariantT& variant) const override {
    Compilation compilation(source, all_flags, machine_, builtins_);
    add_launch_bounds(compilation.module(), variant);
    compilation.optimise();
    const std::string ptx = compilation.emit_assembly();
    if (encoding == format::Encoding::Ptx) return {ptx, ptx, ""};

    const TemporaryFolder folder;
    write_file(folder / "variant.ptx", ptx);
    const std::string report =
        ptxas({"-v", "-arch", architecture, folder / "variant.ptx", "-o", folder / "variant.cubin"});
    return {read_cubin(folder / "variant.cubin"), ptx, report};
  }

 private:
  static std::string ptxas(Words arguments) {
    arguments.insert(arguments.begin(), find_ptxas());
    const Outcome outcome = run_program(arguments);
    if (!outcome.failure.empty()) throw SourceError("{} {}\n{}", arguments.front(), outcome.failure, outcome.output);
    return outcome.output;
  }

  Machine machine_;
  Builtins builtins_{"nvidia.cl", "nvptx64--nvidiacl.bc"};
};

}  // namespace

std::unique_ptr<Backend> nvidia_backend(const std::string& target) {
  if (target == "ptx") return std::make_unique<Nvidia>(format::Encoding::Ptx, "sm_75", oldest_chip);
  if (!target.starts_with("sm_")) return nullptr;
  const std::int64_t chip =
      parse_integer(target.substr(3, target.size() - (target.ends_with('a') ? 4 : 3))).value_or(0);
  if (chip < oldest_chip || chip > 999) return nullptr;
  return std::make_unique<Nvidia>(format::Encoding::Cubin, target, chip);
}

}  // namespace kiln::compiler
