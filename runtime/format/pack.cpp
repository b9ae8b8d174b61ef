#include "pack.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "text.hpp"

namespace kiln::format {
namespace {

void expect(bool condition, const char* otherwise) {
  if (!condition) throw BadPack(otherwise);
}

[[noreturn]] void throw_errno() { throw BadPack(std::generic_category().message(errno)); }

void check_family(const Family& family, std::size_t variant_count) {
  if (family.facts()->size() > max_facts) throw BadPack(text("a family has more than ", max_facts, " facts"));
  for (const Rule* rule : *family.rules()) {
    expect(rule->variant() < variant_count, "a rule names a variant that does not exist");
    for (const Condition* condition : *rule->conditions()) {
      expect(condition->fact() < family.facts()->size(), "a rule names a fact that does not exist");
      const auto* values = family.facts()->Get(condition->fact())->values();
      expect(!values || values->size() == 0 || (condition->min() >= 0 && condition->max() < values->size()),
             "a rule names a value that does not exist");
    }
  }
}

void check_target(const Target& target, std::size_t blob_count) {
  expect(target.encoding() <= Encoding::MAX, "a target has an encoding that this Kiln does not know");
  if (target.variants()->size() > max_variants) throw BadPack(text("a target has over ", max_variants, " variants"));
  for (const Variant* variant : *target.variants()) {
    expect(variant->blob() < blob_count, "a variant names a binary that does not exist");
    for (const Kernel* kernel : *variant->kernels()) {
      expect(!kernel->work_group() || kernel->work_group()->size() == 3, "a work-group does not have three sizes");
    }
  }
  for (const Family* family : *target.families()) check_family(*family, target.variants()->size());
}

// Blobs leave no gaps, so that every byte is under a hash.
void check_blobs(const Index& index, std::uint64_t blobs_size) {
  std::uint64_t end = 0;
  for (const Blob* blob : *index.blobs()) {
    if (blob->size() > max_binary_size || blob->stored_size() > ZSTD_COMPRESSBOUND(max_binary_size)) {
      throw BadPack(text("a binary is larger than the limit of ", max_binary_size, " bytes"));
    }
    expect(blob->offset() == end, "its binaries do not lie side by side");
    end += blob->stored_size();
  }
  expect(end == blobs_size, "its header and its index disagree on the size of the binaries");
}

// The verifier checks only the alignment of a vector's length, and these structs hold 64-bit numbers.
bool structs_are_aligned(const Index& index) {
  const auto aligned = [](const auto* structs) {
    return structs->size() == 0 || reinterpret_cast<std::uintptr_t>(structs->Data()) % 8 == 0;
  };
  for (const Target* target : *index.targets()) {
    for (const Family* family : *target->families()) {
      for (const Rule* rule : *family->rules()) {
        if (!aligned(rule->conditions())) return false;
      }
    }
  }
  return aligned(index.blobs());
}

}  // namespace

Pack::Pack(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw_errno();
  expect(S_ISREG(status.st_mode), "it is not a file");
  file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) throw_errno();
  size_ = status.st_size;
  read_index();
}

Pack::Pack(std::span<const std::byte> memory) : memory_(memory), size_(memory.size()) { read_index(); }

void Pack::read_index() {
  expect(size_ >= sizeof header_, "it is too short to be a Kiln pack");
  std::memcpy(&header_, read(0, sizeof header_).data(), sizeof header_);
  check_header(header_);
  index_ = read(sizeof header_, header_.index_size);
  expect(hash(index_) == header_.index_hash, "its index is damaged");

  // No table is under 8 bytes, so only an index that refers to tables many times over reaches this count.
  const auto max_tables = static_cast<flatbuffers::uoffset_t>(index_.size());
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(index_.data()), index_.size(), 16, max_tables);
  expect(VerifyIndexBuffer(verifier) && structs_are_aligned(index()), "its index is malformed");
  check_blobs(index(), header_.blobs_size);
  for (const Target* target : *index().targets()) check_target(*target, index().blobs()->size());
}

bool Pack::has_stated_size() const { return size_ == sizeof header_ + header_.index_size + header_.blobs_size; }

std::vector<std::byte> Pack::read(std::uint64_t offset, std::uint64_t size) const {
  expect(offset <= size_ && size <= size_ - offset, "it is cut short");
  if (!file_) return {memory_.data() + offset, memory_.data() + offset + size};
  std::vector<std::byte> bytes(size);
  for (std::uint64_t done = 0; done < size;) {
    const ssize_t count = pread(fileno(file_.get()), bytes.data() + done, size - done, offset + done);
    if (count < 0 && errno != EINTR) throw_errno();
    expect(count != 0, "it is cut short");
    if (count > 0) done += count;
  }
  return bytes;
}

std::vector<std::byte> Pack::stored(std::uint32_t blob) const {
  const Blob& entry = *index().blobs()->Get(blob);
  auto bytes = read(sizeof header_ + header_.index_size + entry.offset(), entry.stored_size());
  expect(hash(bytes) == entry.hash(), "the binary is damaged");
  return bytes;
}

std::vector<std::byte> Pack::binary(std::uint32_t blob) const {
  const auto frame = stored(blob);
  std::vector<std::byte> bytes(index().blobs()->Get(blob)->size());
  const std::size_t size = ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size());
  expect(size == bytes.size(), "the binary does not unpack to its stated size");
  return bytes;
}

}  // namespace kiln::format
