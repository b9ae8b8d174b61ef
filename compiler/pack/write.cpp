#include "pack/write.hpp"

#include <map>
#include <span>

#include "format/header.hpp"
#include "pack/frame.hpp"
#include "support/error.hpp"
#include "support/words.hpp"

namespace kiln::compiler {
namespace {

// The position of the table with this name, which is added if there is none.
template <class Table>
std::uint32_t position_of(std::vector<std::unique_ptr<Table>>& tables, const std::string& name) {
  const std::size_t position = std::ranges::find(tables, name, &Table::name) - tables.begin();
  if (position == tables.size()) tables.emplace_back(std::make_unique<Table>())->name = name;
  return position;
}

format::Condition encode_condition(const Condition& condition, format::FamilyT& family) {
  const std::size_t known_facts = family.facts.size();
  const std::uint32_t fact = position_of(family.facts, condition.fact);
  if (fact >= format::max_facts) throw Error("family {} has more than {} facts", family.name, format::max_facts);
  Words& values = family.facts[fact]->values;
  if (fact < known_facts && values.empty() == condition.is_axis()) {
    throw Error("family {} uses {} both as an axis and as a size", family.name, condition.fact);
  }
  if (!condition.is_axis()) return {condition.min, condition.max, fact};
  add_once(values, condition.value);
  const std::int64_t value = std::ranges::find(values, condition.value) - values.begin();
  return {value, value, fact};
}

void encode_rule(const Rule& rule, std::uint32_t variant, format::TargetT& target) {
  format::FamilyT& family = *target.families[position_of(target.families, rule.family)];
  if (!family.rules.empty() && family.contract != rule.contract) {
    throw Error("family {} has contract {}, but {} has contract {}", family.name, family.contract, rule.variant,
                rule.contract);
  }
  family.contract = rule.contract;
  format::RuleT& encoded = *family.rules.emplace_back(std::make_unique<format::RuleT>());
  encoded.variant = variant;
  for (const Condition& condition : rule.conditions) encoded.conditions.push_back(encode_condition(condition, family));
}

class Encoder {
 public:
  void add(const Target& target) {
    if (target.variants.size() > format::max_variants) {
      throw Error("target {} has more than {} variants", target.name, format::max_variants);
    }
    format::TargetT& encoded = *index_.targets.emplace_back(std::make_unique<format::TargetT>());
    encoded.name = target.name;
    encoded.encoding = target.encoding;
    encoded.machine_code = target.machine_code;
    encoded.compatibility = std::make_unique<format::CompatibilityT>(target.compatibility);
    encoded.tuned_on = target.tuned_on;
    if (target.encoding == format::Encoding::Source) encoded.recipe = std::make_unique<format::RecipeT>(target.recipe);

    std::map<std::string_view, std::uint32_t> positions;
    for (const Variant& variant : target.variants) {
      positions[variant.name] = encoded.variants.size();
      encoded.variants.emplace_back(std::make_unique<format::VariantT>(variant))->blob = blob_of(variant.frame);
    }
    for (const Rule& rule : target.rules) {
      if (positions.contains(rule.variant)) encode_rule(rule, positions[rule.variant], encoded);
    }
  }

  std::string finish() {
    index_.producer = "kiln " KILN_VERSION;
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(format::Index::Pack(builder, &index_));
    const std::span index(reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize());
    if (index.size() > format::max_index_size) {
      throw Error("the pack's index is larger than the limit of {} MiB", format::max_index_size >> 20);
    }
    const format::Header header = format::make_header(std::as_bytes(index), frames_.size());
    return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(index.data(), index.size()) +
           frames_;
  }

 private:
  std::uint32_t blob_of(const std::string& frame) {
    const auto [blob, is_new] = blobs_.emplace(frame, blobs_.size());
    if (is_new) {
      const std::uint64_t hash = format::hash(std::as_bytes(std::span(frame)));
      index_.blobs.emplace_back(frames_.size(), frame.size(), unpacked_size(frame), hash);
      frames_ += frame;
    }
    return blob->second;
  }

  format::IndexT index_;
  std::map<std::string_view, std::uint32_t> blobs_;
  std::string frames_;
};

}  // namespace

std::string encode_pack(const std::vector<Target>& targets) {
  Encoder encoder;
  for (const Target& target : targets) encoder.add(target);
  return encoder.finish();
}

void add_target(std::vector<Target>& targets, Target target) {
  const std::string wanted = target.name;
  for (int number = 2; find_named(targets, target.name); ++number) target.name = fmt::format("{}-{}", wanted, number);
  targets.push_back(std::move(target));
}

void publish_pack(const std::vector<Target>& targets, std::string_view bytes, const Path& path, bool keep_current) {
  remove_leftovers(std::filesystem::absolute(path).parent_path());
  const bool current = keep_current && std::filesystem::is_regular_file(path) && read_file(path) == bytes;
  if (!current) write_file(path, bytes, Durability::synced);

  Words contents;
  for (const Target& target : targets) {
    contents.push_back(fmt::format("{} for {}", counted(target.variants.size(), "variant"), target.name));
    if (!target.machine_code && target.encoding != format::Encoding::Source) {
      fmt::print(stderr, "warning: {} holds an intermediate form, which the driver still compiles at load\n",
                 target.name);
    }
  }
  fmt::print("{}{}: {}; {} bytes\n", path.string(), current ? " is current" : "", join(contents), bytes.size());
}

}  // namespace kiln::compiler
