// Checks and compiles the variants of one target.
#pragma once

#include "frontend/source.hpp"
#include "manifest/expand.hpp"
#include "pack/destination.hpp"
#include "support/cache.hpp"

namespace kiln::compiler {

struct BuildSettings {
  std::vector<Path> include_folders;
  std::string definitions;  // lines of #define
  Words opencl_options;
  Path emit_folder;  // where sources, assembly and binaries are left; empty for nowhere
  bool verbose = false;
  unsigned jobs = 1;
  Cache cache;
};

class TargetBuild {
 public:
  // Reads the sources, and emits them if asked to. The arguments must outlive the build.
  TargetBuild(const Destination& destination, const Expansion& expansion, const BuildSettings& settings);

  Target run() const;
  std::vector<Path> files_read() const;

 private:
  std::string source_of(const Instance& instance) const;
  Words flags(bool with_double) const;
  format::VariantT cached_reflection(const std::string& source, bool with_double) const;
  format::VariantT check(const std::string& source) const;
  Variant build(const Instance& instance, const std::string& toolchain) const;
  std::string cross_compile(const Variant& variant, const std::string& source, const std::string& toolchain) const;
  void emit(const std::string& file_name, std::string_view bytes) const;

  const Destination& destination_;
  const Expansion& expansion_;
  const BuildSettings& settings_;
  std::map<const Pattern*, Source> sources_;
};

}  // namespace kiln::compiler
