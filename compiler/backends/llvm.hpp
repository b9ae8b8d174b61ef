// The steps from OpenCL C to assembly that the GPU back ends share.
#pragma once

#include <memory>

#include "support/files.hpp"
#include "support/words.hpp"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
}  // namespace llvm

namespace kiln::compiler {

// The built-in functions for one kind of chip: Kiln's own, and libclc's for the rest.
class Builtins {
 public:
  // `chip_source` is a file in share/kiln/builtins, and `libclc` one of libclc's.
  Builtins(const std::string& chip_source, const std::string& libclc);

  std::string identity() const;
  void link_into(llvm::Module& module, const Words& flags) const;

 private:
  Path source_;
  Path libclc_;
};

struct Machine {
  std::string triple, cpu, features;

  Words clang_flags() const;
};

// One variant on its way through LLVM.
class Compilation {
 public:
  // Parses the source and links the builtins that it calls.
  Compilation(const std::string& source, const Words& flags, const Machine& machine, const Builtins& builtins);
  ~Compilation();

  llvm::Module& module() { return *module_; }
  // Refuses a call to any function that is still undefined.
  void optimise();
  std::string emit_assembly();
  // Gives an object file. The assembler prints its complaints to standard error.
  std::string assemble(const std::string& assembly) const;

 private:
  std::string errors_;
  std::unique_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::Module> module_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace kiln::compiler
