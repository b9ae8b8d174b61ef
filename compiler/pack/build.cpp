#include "pack/build.hpp"

#include "backends/cross.hpp"
#include "backends/driver.hpp"
#include "frontend/clang.hpp"
#include "pack/frame.hpp"
#include "support/parallel.hpp"

namespace kiln::compiler {

TargetBuild::TargetBuild(const Destination& destination, const Expansion& expansion, const BuildSettings& settings)
    : destination_(destination), expansion_(expansion), settings_(settings) {
  for (const Instance& instance : expansion.instances) {
    const Pattern* pattern = instance.pattern;
    if (!sources_.contains(pattern)) sources_[pattern] = read_source(pattern->source, settings.include_folders);
    emit(instance.name + ".cl", source_of(instance));
  }
}

std::vector<Path> TargetBuild::files_read() const {
  std::vector<Path> files = destination_.table.files;
  for (const auto& [pattern, source] : sources_) {
    for (const auto& [name, file] : source.files) files.push_back(file);
  }
  return files;
}

Target TargetBuild::run() const {
  const Backend* backend = destination_.backend.get();
  const std::string toolchain = backend ? digest({read_file(this_program), backend->toolchain()}) : "";
  std::vector<Variant> variants(expansion_.instances.size());
  for_each_in_parallel(backend ? "compiling" : "checking", variants.size(), settings_.jobs,
                       [&](std::size_t i) { variants[i] = build(expansion_.instances[i], toolchain); });

  const Table& table = destination_.table;
  Target target{.name = destination_.name, .tuned_on = table.tuned_on.empty() ? table.name : table.tuned_on};
  target.rules = expansion_.rules;
  target.variants = std::move(variants);
  if (backend) {
    target.encoding = backend->encoding;
    target.machine_code = backend->encoding != format::Encoding::Ptx;
    target.compatibility.architecture = backend->architecture;
    return target;
  }
  target.recipe = table.match;
  target.recipe.options = settings_.opencl_options;
  if (!destination_.device) return target;
  return build_with_driver(std::move(target), *destination_.device, settings_.cache, settings_.jobs);
}

std::string TargetBuild::source_of(const Instance& instance) const {
  Limits limits = destination_.table.limits;
  if (const std::optional<Device>& device = destination_.device) {
    limits.local_memory = std::min(limits.local_memory, device->limits.local_memory);
    limits.max_work_group = std::min(limits.max_work_group, device->limits.max_work_group);
  }
  return prologue(instance, limits, destination_.table.match.device_type == "cpu", settings_.definitions) +
         sources_.at(instance.pattern).text;
}

// What a driver will compile is checked as SPIR, the dialect of no vendor.
Words TargetBuild::flags(bool with_double) const {
  Words flags = destination_.backend ? destination_.backend->flags : Words{"-triple", "spir64"};
  if (!with_double) flags.emplace_back("-cl-ext=-cl_khr_fp64,-__opencl_c_fp64");
  if (destination_.device && !destination_.device->has_half) flags.emplace_back("-cl-ext=-cl_khr_fp16");
  std::ranges::copy(clang_flags(settings_.opencl_options), std::back_inserter(flags));
  return flags;
}

format::VariantT TargetBuild::cached_reflection(const std::string& source, bool with_double) const {
  const std::string key = digest({"reflection", clang_version(), join(flags(with_double)), source});
  enum Part { reflection, diagnostics };
  const Words parts = settings_.cache.find_or_make(key, [&]() -> Words {
    try {
      const format::VariantT variant = reflect(source, flags(with_double));
      flatbuffers::FlatBufferBuilder builder;
      builder.Finish(format::Variant::Pack(builder, &variant));
      return {{reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()}, ""};
    } catch (const SourceError& failure) {
      if (with_double) throw;
      return {"", failure.what()};
    }
  });
  if (parts[reflection].empty()) throw SourceError("{}", parts[diagnostics]);
  format::VariantT variant;
  flatbuffers::GetRoot<format::Variant>(parts[reflection].data())->UnPackTo(&variant);
  return variant;
}

// A source needs double if it is valid with it and not without.
format::VariantT TargetBuild::check(const std::string& source) const {
  format::VariantT variant = cached_reflection(source, true);
  const std::optional<Device>& device = destination_.device;
  if (destination_.backend || (device && device->has_double)) return variant;
  try {
    format::VariantT without_double = cached_reflection(source, false);
    if (device) return without_double;
  } catch (const SourceError&) {
    variant.needs_double = true;
  }
  return variant;
}

Variant TargetBuild::build(const Instance& instance, const std::string& toolchain) const try {
  const std::string source = source_of(instance);
  Variant variant{check(source)};
  variant.name = instance.name;
  variant.frame = destination_.backend ? cross_compile(variant, source, toolchain) : compress(source, Effort::quickest);
  return variant;
} catch (const SourceError& failure) {
  throw Error("cannot compile {} for {}\n{}", instance.name, destination_.name,
              sources_.at(instance.pattern).locate(failure.what()));
}

std::string TargetBuild::cross_compile(const Variant& variant, const std::string& source,
                                       const std::string& toolchain) const {
  const Backend& backend = *destination_.backend;
  const Limits& stated = destination_.table.limits;
  check_fit(variant, {std::max(stated.local_memory, backend.limits.local_memory), backend.limits.max_work_group},
            destination_.name);

  enum Part { binary, assembly, report };
  const Words parts = settings_.cache.find_or_make(digest({toolchain, join(flags(true)), source}), [&]() -> Words {
    const Compiled compiled = compile_in_worker(destination_.name, source, flags(true), variant);
    return {compress(compiled.binary, Effort::smallest), compress(compiled.assembly, Effort::quickest),
            compiled.report};
  });
  if (settings_.verbose) fmt::print(stderr, "{}\n{}\n", variant.name, parts[report]);
  if (!settings_.emit_folder.empty()) {
    emit(variant.name + backend.assembly_extension, decompress(parts[assembly]));
    emit(variant.name + backend.binary_extension, decompress(parts[binary]));
  }
  return parts[binary];
}

void TargetBuild::emit(const std::string& file_name, std::string_view bytes) const {
  if (!settings_.emit_folder.empty()) write_file(settings_.emit_folder / destination_.name / file_name, bytes);
}

}  // namespace kiln::compiler
