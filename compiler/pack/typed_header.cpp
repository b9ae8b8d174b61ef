#include "pack/typed_header.hpp"

#include <clang/Basic/IdentifierTable.h>
#include <clang/Basic/LangOptions.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <regex>

#include "frontend/source.hpp"
#include "support/error.hpp"
#include "support/words.hpp"

namespace kiln::compiler {
namespace {

std::string identifier(std::string name) {
  static clang::IdentifierTable keywords = [] {
    clang::LangOptions cpp;
    cpp.CPlusPlus = cpp.CPlusPlus11 = cpp.CPlusPlus20 = cpp.Bool = cpp.CXXOperatorNames = true;
    return clang::IdentifierTable(cpp);
  }();
  std::ranges::replace_if(name, [](char letter) { return !llvm::isAlnum(letter); }, '_');
  if (name.empty() || llvm::isDigit(name.front())) name.insert(0, "_");
  return keywords.get(name).getTokenID() == clang::tok::identifier ? name : name + '_';
}

// EdgeDetectKernels for edge-detect
std::string class_name(const std::string& family) {
  std::string name;
  for (const std::string& word : split(identifier(family), '_')) name += upper_case(word.substr(0, 1)) + word.substr(1);
  return identifier(name + "Kernels");
}

std::string parameter_type(const format::ArgumentT& argument) {
  static const std::regex built_in("(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)?");
  switch (argument.kind) {
    case format::ArgumentKind::Local: return "LocalBytes";
    case format::ArgumentKind::Sampler: return "Value<cl_sampler>";
    case format::ArgumentKind::Value: break;
    default: return "Value<cl_mem>";
  }
  if (!std::regex_match(argument.type, built_in)) return fmt::format("Struct<{}>", argument.size);
  // The host's three-element vectors are the four-element ones, and two spellings would make two equal overloads.
  std::string type = argument.type == "half" ? "ushort" : argument.type;
  std::ranges::replace(type, '3', '4');
  return fmt::format("Value<cl_{}>", type);
}

// The text of each method, by its signature. Variants that differ in a kernel's types give overloads.
using Methods = std::map<std::string, std::string>;

void add_method(Methods& methods, const format::KernelT& kernel) {
  std::string signature = kernel.name + ' ', parameters;
  Words names;
  for (const auto& argument : kernel.arguments) {
    names.push_back(fmt::format("{}_{}", identifier(argument->name), names.size()));
    signature += parameter_type(*argument);
    parameters += fmt::format(",\n      ::kiln::typed::{} {}", parameter_type(*argument), names.back());
  }
  methods.emplace(signature,
                  fmt::format(R"(
  void {}(const kiln_order& order, const kiln_range& range{}) const {{
    ::kiln::typed::Selected::launch({}, order, range, {{{}}});
  }}
)",
                              identifier(kernel.name), parameters, string_literal(kernel.name), join(names)));
}

struct Family {
  std::uint32_t contract = 0;
  Methods methods;
};

std::string family_class(const std::string& name, const Family& family) {
  std::string text = fmt::format(R"(
struct {0} : ::kiln::typed::Selected {{
  explicit {0}(kiln_library* library, std::initializer_list<kiln_fact> facts = {{}})
      : ::kiln::typed::Selected(library, {1}, {2}, facts) {{}}
)",
                                 class_name(name), string_literal(name), family.contract);
  for (const auto& [signature, method] : family.methods) text += method;
  return text + "};\n";
}

std::string embedding(std::string_view pack) {
  constexpr std::size_t bytes_a_line = 32;
  std::string lines;
  for (std::size_t i = 0; i < pack.size(); i += bytes_a_line) {
    lines += "\n    " + string_literal(pack.substr(i, bytes_a_line));
  }
  return fmt::format(R"(
inline constexpr char pack[] ={};
inline constexpr size_t pack_size = sizeof pack - 1;

inline ::kiln::Library open(cl_context context, cl_device_id device) {{
  return ::kiln::open_library(context, device, pack, pack_size);
}}
)",
                     lines);
}

}  // namespace

std::string typed_header(const std::string& name, const std::vector<Target>& targets, std::string_view embedded) {
  std::map<std::string, Family> families;
  for (const Target& target : targets) {
    std::map<std::string_view, const Variant*> variants;
    for (const Variant& variant : target.variants) variants[variant.name] = &variant;
    for (const Rule& rule : target.rules) {
      const Variant* variant = variants[rule.variant];
      if (!variant) continue;
      families[rule.family].contract = rule.contract;
      for (const auto& kernel : variant->kernels) add_method(families[rule.family].methods, *kernel);
    }
  }
  std::string text = std::string(header_banner) + "\n#pragma once\n\n#include <kiln/typed.hpp>\n\n";
  text += fmt::format("namespace {} {{\n", identifier(name));
  Words classes;
  for (const auto& [family_name, family] : families) {
    const std::string type = class_name(family_name);
    if (contains(classes, type)) throw Error("two families would both be the class {}; rename {}", type, family_name);
    classes.push_back(type);
    text += family_class(family_name, family);
  }
  if (!embedded.empty()) text += embedding(embedded);
  return text + fmt::format("\n}}  // namespace {}\n", identifier(name));
}

}  // namespace kiln::compiler
