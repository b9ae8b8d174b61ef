// Packs made from a description, with no compiler. Nothing is checked, so they can also be wrong on purpose.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "format/compatibility.hpp"
#include "format/header.hpp"

namespace kiln::test {

using Bytes = std::vector<std::byte>;

struct TestArgument {
  format::ArgumentKind kind;
  std::uint32_t size = 0;
};
constexpr TestArgument pointer_argument{format::ArgumentKind::Global};

struct TestKernel {
  std::string name;
  std::vector<TestArgument> arguments;
  std::vector<std::uint32_t> work_group;
};

// Its binary is its name.
struct TestVariant {
  std::string name;
  std::vector<TestKernel> kernels;
  std::map<std::string, std::int64_t> constants;
};

struct TestFact {
  std::string name;
  std::vector<std::string> values;
};

struct TestRule {
  std::uint32_t variant;
  std::vector<format::Condition> conditions;
};

struct TestFamily {
  std::string name;
  std::vector<TestRule> rules;
  std::vector<TestFact> facts;
  std::uint32_t contract = 1;
};

struct TestTarget {
  std::vector<TestVariant> variants;
  std::vector<TestFamily> families;
  std::string name = "sm_90";
  std::string architecture = "sm_90";
  format::Encoding encoding = format::Encoding::Cubin;
  std::string driver_version;  // empty for any
};

Bytes make_pack(const std::vector<TestTarget>& targets);

}  // namespace kiln::test
