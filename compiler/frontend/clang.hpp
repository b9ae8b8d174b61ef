// Clang as a library. `flags` are those of clang -cc1, and name at least a triple.
#pragma once

#include <pack_generated.h>

#include <memory>

#include "support/error.hpp"
#include "support/words.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace kiln::compiler {

// Its message is a compiler's diagnostics.
struct SourceError : Error {
  using Error::Error;
};

std::string clang_version();

// The flags for the options of clBuildProgram that start with -cl-. An unknown option is an error.
Words clang_flags(const Words& opencl_options);

// Checks a source, and gives its kernels and constants.
format::VariantT reflect(const std::string& source, const Words& flags);

// Gives LLVM code that is ready to be optimised.
std::unique_ptr<llvm::Module> emit_module(const std::string& source, const Words& flags, llvm::LLVMContext& context);

}  // namespace kiln::compiler
