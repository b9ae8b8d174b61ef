#include "test_pack.hpp"

#include <zstd.h>

namespace kiln::test {
namespace {

// Builds an entry for each description.
template <class Descriptions, class Build>
auto each(const Descriptions& descriptions, Build build) {
  std::vector<decltype(build(*descriptions.begin()))> built;
  built.reserve(descriptions.size());
  for (const auto& description : descriptions) built.push_back(build(description));
  return built;
}

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

class PackMaker {
 public:
  Bytes make(const std::vector<TestTarget>& targets) {
    const auto entries = each(targets, [&](const TestTarget& target) { return add(target); });
    builder_.Finish(format::CreateIndexDirect(builder_, "test", &entries, &blobs_));
    const auto index = std::as_bytes(std::span(builder_.GetBufferPointer(), builder_.GetSize()));
    const format::Header header = format::make_header(index, frames_.size());
    Bytes pack;
    for (const std::span<const std::byte> part :
         {std::as_bytes(std::span(&header, 1)), index, std::as_bytes(std::span(frames_))}) {
      std::ranges::copy(part, std::back_inserter(pack));
    }
    return pack;
  }

 private:
  std::uint32_t add_blob(const std::string& binary) {
    Bytes frame(ZSTD_compressBound(binary.size()));
    frame.resize(ZSTD_compress(frame.data(), frame.size(), binary.data(), binary.size(), 1));
    blobs_.emplace_back(frames_.size(), frame.size(), binary.size(), format::hash(frame));
    frames_.insert(frames_.end(), frame.begin(), frame.end());
    return blobs_.size() - 1;
  }

  flatbuffers::Offset<format::Variant> add(const TestVariant& variant) {
    const auto kernels = each(variant.kernels, [&](const TestKernel& kernel) {
      const auto arguments = each(kernel.arguments, [&](const TestArgument& argument) {
        return format::CreateArgumentDirect(builder_, "name", "type", argument.kind, argument.size);
      });
      return format::CreateKernelDirect(builder_, kernel.name.c_str(), &arguments,
                                        kernel.work_group.empty() ? nullptr : &kernel.work_group);
    });
    const auto constants = each(variant.constants, [&](const auto& constant) {
      return format::CreateConstantDirect(builder_, constant.first.c_str(), constant.second);
    });
    return format::CreateVariantDirect(builder_, variant.name.c_str(), add_blob(variant.name), &kernels, &constants);
  }

  flatbuffers::Offset<format::Family> add(const TestFamily& family) {
    const auto facts = each(family.facts, [&](const TestFact& fact) {
      const auto values = each(fact.values, [&](const std::string& value) { return builder_.CreateString(value); });
      return format::CreateFactDirect(builder_, fact.name.c_str(), values.empty() ? nullptr : &values);
    });
    const auto rules = each(family.rules, [&](const TestRule& rule) {
      return format::CreateRuleDirect(builder_, &rule.conditions, rule.variant);
    });
    return format::CreateFamilyDirect(builder_, family.name.c_str(), family.contract, &facts, &rules);
  }

  flatbuffers::Offset<format::Target> add(const TestTarget& target) {
    const auto families = each(target.families, [&](const TestFamily& family) { return add(family); });
    const auto variants = each(target.variants, [&](const TestVariant& variant) { return add(variant); });
    const auto compatibility = format::CreateCompatibilityDirect(builder_, or_null(target.architecture), nullptr,
                                                                 nullptr, or_null(target.driver_version));
    return format::CreateTargetDirect(builder_, target.name.c_str(), target.encoding, true, compatibility, nullptr,
                                      &families, &variants);
  }

  flatbuffers::FlatBufferBuilder builder_;
  std::vector<format::Blob> blobs_;
  Bytes frames_;
};

}  // namespace

Bytes make_pack(const std::vector<TestTarget>& targets) { return PackMaker().make(targets); }

}  // namespace kiln::test
