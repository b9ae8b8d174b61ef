#include "frontend/clang.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/Version.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/Module.h>

namespace kiln::compiler {
namespace {

void run(clang::FrontendAction& action, const std::string& source, const Words& flags) {
  // Declaring builtins on demand is much quicker than parsing opencl-c.h.
  Words words{"-xcl", "-cl-std=CL1.2", "-D__OPENCL_VERSION__=120", "-finclude-default-header",
              "-fdeclare-opencl-builtins"};
  words.insert(words.end(), {"-nostdsysteminc", "-internal-isystem", KILN_CLANG_HEADERS});
  words.insert(words.end(), {"-w", "-ferror-limit", "5", "-fshow-overloads=best"});
  words.insert(words.end(), flags.begin(), flags.end());
  words.emplace_back("prologue");
  std::vector<const char*> line;
  for (const std::string& word : words) line.push_back(word.c_str());

  std::string messages;
  llvm::raw_string_ostream stream(messages);
  clang::CompilerInstance compiler;
  compiler.createDiagnostics(new clang::TextDiagnosticPrinter(stream, &compiler.getDiagnosticOpts()));
  if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), line, compiler.getDiagnostics())) {
    throw Error("{}", messages);
  }
  compiler.createDiagnostics(new clang::TextDiagnosticPrinter(stream, &compiler.getDiagnosticOpts()));
  compiler.setVerboseOutputStream(std::make_unique<llvm::raw_null_ostream>());
  compiler.getPreprocessorOpts().addRemappedFile(line.back(), llvm::MemoryBuffer::getMemBuffer(source).release());
  if (!compiler.ExecuteAction(action)) throw SourceError("{}", messages);
}

// Looks through typedefs, so that a host can tell what to pass.
std::string spell(clang::QualType type, const clang::ASTContext& context) {
  if (type->isPointerType()) {
    const clang::QualType pointee = type->getPointeeType();
    return (pointee.isConstQualified() ? "const " : "") + spell(pointee, context) + '*';
  }
  if (const auto* vector = type->getAs<clang::VectorType>()) {
    return spell(vector->getElementType(), context) + std::to_string(vector->getNumElements());
  }
  if (const auto* enumeration = type->getAs<clang::EnumType>()) {
    return spell(enumeration->getDecl()->getIntegerType(), context);
  }
  const std::string name = type.getCanonicalType().getUnqualifiedType().getAsString(context.getPrintingPolicy());
  if (name.starts_with("unsigned ")) return 'u' + name.substr(name.find(' ') + 1);
  return name == "signed char" ? "char" : name;
}

format::ArgumentKind kind_of(clang::QualType type) {
  if (type->isImageType()) return format::ArgumentKind::Image;
  if (type->isSamplerT()) return format::ArgumentKind::Sampler;
  if (!type->isPointerType()) return format::ArgumentKind::Value;
  switch (type->getPointeeType().getAddressSpace()) {
    case clang::LangAS::opencl_local: return format::ArgumentKind::Local;
    case clang::LangAS::opencl_constant: return format::ArgumentKind::Constant;
    default: return format::ArgumentKind::Global;
  }
}

format::KernelT describe_kernel(const clang::FunctionDecl& function) {
  const clang::ASTContext& context = function.getASTContext();
  format::KernelT kernel;
  kernel.name = function.getName();
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    format::ArgumentT& argument = *kernel.arguments.emplace_back(std::make_unique<format::ArgumentT>());
    const clang::QualType type = parameter->getType();
    argument.name = parameter->getName();
    argument.type = spell(type, context);
    argument.kind = kind_of(type);
    if (argument.kind == format::ArgumentKind::Value) argument.size = context.getTypeSizeInChars(type).getQuantity();
  }
  if (const auto* size = function.getAttr<clang::ReqdWorkGroupSizeAttr>()) {
    kernel.work_group = {size->getXDim(), size->getYDim(), size->getZDim()};
  }
  for (const clang::Decl* declaration : function.decls()) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (!variable || variable->getType().getAddressSpace() != clang::LangAS::opencl_local) continue;
    kernel.local_memory += context.getTypeSizeInChars(variable->getType()).getQuantity();
  }
  return kernel;
}

class Reflector : public clang::ASTConsumer {
 public:
  explicit Reflector(format::VariantT& variant) : variant_(variant) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) return;
    for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
      if (!context.getSourceManager().isInSystemHeader(declaration->getLocation())) add(*declaration);
    }
  }

 private:
  void add(const clang::Decl& declaration) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
    if (function && function->hasAttr<clang::OpenCLKernelAttr>() && function->isThisDeclarationADefinition()) {
      variant_.kernels.push_back(std::make_unique<format::KernelT>(describe_kernel(*function)));
    }
    if (const auto* enumeration = llvm::dyn_cast<clang::EnumDecl>(&declaration)) {
      for (const clang::EnumConstantDecl* enumerator : enumeration->enumerators()) {
        format::ConstantT& constant = *variant_.constants.emplace_back(std::make_unique<format::ConstantT>());
        constant.name = enumerator->getName();
        constant.value = enumerator->getInitVal().extOrTrunc(64).getSExtValue();
      }
    }
  }

  format::VariantT& variant_;
};

struct ReflectAction : clang::ASTFrontendAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&, llvm::StringRef) override {
    return std::make_unique<Reflector>(variant);
  }

  format::VariantT variant;
};

}  // namespace

std::string clang_version() { return clang::getClangFullVersion(); }

Words clang_flags(const Words& opencl_options) {
  const Words known{"-cl-std=CL1.0",
                    "-cl-std=CL1.1",
                    "-cl-std=CL1.2",
                    "-cl-std=CL2.0",
                    "-cl-std=CL3.0",
                    "-cl-denorms-are-zero",
                    "-cl-fast-relaxed-math",
                    "-cl-finite-math-only",
                    "-cl-fp32-correctly-rounded-divide-sqrt",
                    "-cl-kernel-arg-info",
                    "-cl-mad-enable",
                    "-cl-no-signed-zeros",
                    "-cl-opt-disable",
                    "-cl-single-precision-constant",
                    "-cl-strict-aliasing",
                    "-cl-uniform-work-group-size",
                    "-cl-unsafe-math-optimizations"};
  Words flags;
  for (const std::string& option : opencl_options) {
    if (!contains(known, option)) throw Error("{}", unknown("option", option, known));
    flags.push_back(option == "-cl-denorms-are-zero" ? "-fdenormal-fp-math-f32=preserve-sign,preserve-sign" : option);
  }
  return flags;
}

format::VariantT reflect(const std::string& source, const Words& flags) {
  ReflectAction action;
  run(action, source, flags);
  if (action.variant.kernels.empty()) throw SourceError("the source has no kernel");
  return std::move(action.variant);
}

std::unique_ptr<llvm::Module> emit_module(const std::string& source, const Words& flags, llvm::LLVMContext& context) {
  Words all = flags;
  all.insert(all.end(), {"-O3", "-disable-llvm-passes", "-relaxed-aliasing", "-cl-fp32-correctly-rounded-divide-sqrt"});
  clang::EmitLLVMOnlyAction action(&context);
  run(action, source, all);
  return action.takeModule();
}

}  // namespace kiln::compiler
