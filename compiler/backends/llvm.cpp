#include "backends/llvm.hpp"

#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "frontend/clang.hpp"
#include "frontend/source.hpp"
#include "support/cache.hpp"

namespace kiln::compiler {
namespace {

void collect_error(const llvm::DiagnosticInfo* diagnostic, void* errors) {
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  llvm::raw_string_ostream stream(*static_cast<std::string*>(errors));
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
  stream << '\n';
}

llvm::TargetMachine* create_machine(const Machine& machine) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(machine.triple, problem);
  if (!target) throw Error("{}", problem);
  llvm::TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  return target->createTargetMachine(machine.triple, machine.cpu, machine.features, options, llvm::Reloc::PIC_,
                                     std::nullopt, llvm::CodeGenOptLevel::Aggressive);
}

// Reads only the functions that the module calls, and makes them code for the module's chip.
void link_needed(llvm::Module& module, std::unique_ptr<llvm::MemoryBuffer> bitcode) {
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> library = llvm::getLazyIRModule(std::move(bitcode), problem, module.getContext());
  if (!library) throw Error("cannot read the builtins: {}", problem.getMessage().str());
  llvm::consumeError(library->materializeMetadata());
  while (!library->named_metadata_empty()) library->eraseNamedMetadata(&*library->named_metadata_begin());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  if (llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded)) {
    throw SourceError("the source declares a builtin in a way of its own");
  }
}

bool is_kernel(const llvm::Function& function) { return function.hasMetadata("kernel_arg_addr_space"); }

// Everything is inlined into the kernels, as the vendors' compilers do, since calls are slow on a GPU.
void keep_only_kernels(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    // One kernel can call another only if it is inlined.
    if (is_kernel(function)) {
      function.removeFnAttr(llvm::Attribute::OptimizeNone);
      function.removeFnAttr(llvm::Attribute::NoInline);
    }
    if (!function.hasFnAttribute(llvm::Attribute::NoInline)) function.addFnAttr(llvm::Attribute::AlwaysInline);
    if (!is_kernel(function)) function.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration() || variable.hasAppendingLinkage()) continue;
    variable.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

}  // namespace

Builtins::Builtins(const std::string& chip_source, const std::string& libclc)
    : source_(installed("share/kiln/builtins") / chip_source), libclc_(Path(KILN_LIBCLC) / libclc) {}

std::string Builtins::identity() const {
  if (!std::filesystem::exists(libclc_)) throw Error("{} is missing; install libclc-19", libclc_.string());
  return digest({clang_version(), read_source(source_, {}).text, read_file(libclc_)});
}

void Builtins::link_into(llvm::Module& module, const Words& flags) const {
  const std::string source = read_source(source_, {}).text;
  const Words bitcode = Cache().find_or_make(digest({"builtins", clang_version(), join(flags), source}), [&] {
    Words parts(1);
    llvm::LLVMContext context;
    llvm::raw_string_ostream stream(parts.front());
    llvm::WriteBitcodeToFile(*emit_module(source, flags, context), stream);
    return parts;
  });
  link_needed(module, llvm::MemoryBuffer::getMemBuffer(bitcode.front()));
  auto libclc = llvm::MemoryBuffer::getFile(libclc_.string(), false, false);
  if (!libclc) throw Error("cannot read {}: {}", libclc_.string(), libclc.getError().message());
  link_needed(module, std::move(*libclc));
}

Words Machine::clang_flags() const {
  Words flags{"-triple", triple, "-target-cpu", cpu};
  for (const std::string& feature : split(features, ',')) flags.insert(flags.end(), {"-target-feature", feature});
  return flags;
}

Compilation::Compilation(const std::string& source, const Words& flags, const Machine& machine,
                         const Builtins& builtins)
    : context_(std::make_unique<llvm::LLVMContext>()), machine_(create_machine(machine)) {
  module_ = emit_module(source, flags, *context_);
  context_->setDiagnosticHandlerCallBack(collect_error, &errors_);
  builtins.link_into(*module_, machine.clang_flags());
  keep_only_kernels(*module_);
}

Compilation::~Compilation() = default;

void Compilation::optimise() {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetSLPVectorization(options, true);
  auto* machine = reinterpret_cast<LLVMTargetMachineRef>(machine_.get());
  llvm::cantFail(llvm::unwrap(LLVMRunPasses(llvm::wrap(module_.get()), "always-inline,default<O3>", machine, options)));
  LLVMDisposePassBuilderOptions(options);

  Words undefined;
  for (const llvm::GlobalValue& value : module_->global_values()) {
    if (!value.isDeclaration() || value.use_empty() || value.getName().starts_with("llvm.")) continue;
    const std::string signature = llvm::demangle(value.getName());
    add_once(undefined, signature.substr(0, signature.find('(')));
  }
  if (!undefined.empty()) {
    throw SourceError("this back end has no definition of {}\n  a driver may have one: pack with --deferred",
                      join(undefined));
  }
}

std::string Compilation::emit_assembly() {
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  const std::unique_ptr<llvm::Module> lowered = llvm::CloneModule(*module_);
  llvm::legacy::PassManager passes;
  if (machine_->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile)) {
    throw Error("LLVM cannot write assembly for this chip");
  }
  passes.run(*lowered);
  if (!errors_.empty()) throw SourceError("{}", errors_);
  return std::string(text);
}

std::string Compilation::assemble(const std::string& assembly) const {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(assembly), {});
  const llvm::MCSubtargetInfo& chip = *machine_->getMCSubtargetInfo();
  llvm::MCContext context(machine_->getTargetTriple(), machine_->getMCAsmInfo(), machine_->getMCRegisterInfo(), &chip,
                          &sources);
  const llvm::Target& target = machine_->getTarget();
  const std::unique_ptr<llvm::MCObjectFileInfo> sections(target.createMCObjectFileInfo(context, true));
  context.setObjectFileInfo(sections.get());

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  const auto streamer = llvm::cantFail(static_cast<llvm::LLVMTargetMachine&>(*machine_).createMCStreamer(
      stream, nullptr, llvm::CodeGenFileType::ObjectFile, context));
  const std::unique_ptr<llvm::MCAsmParser> parser(
      createMCAsmParser(sources, context, *streamer, *machine_->getMCAsmInfo()));
  const std::unique_ptr<llvm::MCTargetAsmParser> chip_parser(
      target.createMCAsmParser(chip, *parser, *machine_->getMCInstrInfo(), machine_->Options.MCOptions));
  parser->setTargetParser(*chip_parser);
  if (parser->Run(false)) throw Error("LLVM cannot assemble the code");
  return std::string(object);
}

}  // namespace kiln::compiler
