// The pack reader and the loader, on packs whose hashes are made valid so that damage gets past them.
#include "format/pack.hpp"

#include <cstring>

#include "format/matcher.hpp"
#include "unit/runtime/fake_driver.hpp"

namespace fuzz {

using namespace kiln;

// Unpacking more than this only slows the search.
constexpr std::uint64_t largest_binary = 1 << 16;

void seal_index(std::span<std::byte> pack) {
  format::Header header{};
  std::memcpy(&header, pack.data(), sizeof header);
  const auto rest = pack.subspan(sizeof header);
  header = format::make_header(rest.first(std::min<std::uint64_t>(header.index_size, rest.size())), header.blobs_size);
  std::memcpy(pack.data(), &header, sizeof header);
}

// False if the pack is refused, or not worth running.
bool seal(std::span<std::byte> pack) try {
  if (pack.size() < sizeof(format::Header)) return false;
  seal_index(pack);
  const format::Pack reader(pack);
  const auto* index = static_cast<const std::byte*>(static_cast<const void*>(&reader.index()));
  const std::size_t root =
      sizeof(format::Header) + flatbuffers::ReadScalar<std::uint32_t>(&pack[sizeof(format::Header)]);
  const auto frames = pack.subspan(sizeof(format::Header) + reader.header().index_size);
  for (const format::Blob* blob : *reader.index().blobs()) {
    if (blob->size() > largest_binary) return false;
    if (blob->offset() + blob->stored_size() > frames.size()) break;
    const format::Blob sealed(blob->offset(), blob->stored_size(), blob->size(),
                              format::hash(frames.subspan(blob->offset(), blob->stored_size())));
    std::memcpy(&pack[root + (reinterpret_cast<const std::byte*>(blob) - index)], &sealed, sizeof sealed);
  }
  seal_index(pack);
  return true;
} catch (const format::BadPack&) {
  return false;
}

const std::array<kiln_fact, 2> facts{{{"dtype", "f32", 0}, {"m", nullptr, 100}}};

void explain(const format::Pack& pack) {
  for (const format::Target* target : *pack.index().targets()) {
    for (const format::Family* family : *target->families()) {
      const format::Matcher matcher(*family, facts);
      for (const format::Rule* rule : *family->rules()) {
        const bool excluded = (format::excluded_values(*family, *rule) & matcher.stated_values()) != 0;
        if (matcher.fits(*rule) != matcher.why_not(*rule).empty() || (excluded && matcher.fits(*rule))) std::abort();
      }
    }
  }
}

void use(std::span<const std::byte> pack) {
  _cl_context context;
  _cl_device_id device;
  _cl_command_queue queue(true);
  kiln_library* opened = nullptr;
  if (kiln_open_memory(&context, &device, pack.data(), pack.size(), &opened) != KILN_OK) return;
  const Library library(opened);
  explain(format::Pack(pack));

  const kiln_problem problem{"blur", 1, facts.data(), facts.size()};
  const int value = 0;
  const std::array<kiln_argument, 2> arguments{{{sizeof(cl_mem), nullptr}, {sizeof value, &value}}};
  const kiln_order order{&queue};
  const kiln_range range{2, {8, 4}};
  const kiln_variant* variant = nullptr;
  for (std::size_t skip = 0; kiln_select(opened, &problem, skip, &variant) == KILN_OK; ++skip) {
    kiln_variant_constant(variant, "tile", 0);
    kiln_launch(kiln_variant_kernel(variant, "fixed"), &order, &range, arguments.data(), arguments.size());
  }
  for (std::size_t i = 0; kiln_variant_at(opened, i); ++i) kiln_load(kiln_variant_at(opened, i));
}

}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
  std::vector<std::byte> pack(data, data + size);
  if (fuzz::seal(pack)) fuzz::use(pack);
  return 0;
}
