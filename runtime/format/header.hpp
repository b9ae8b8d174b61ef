// The fixed header. A pack is this header, then the index, then the blobs side by side in the index's order.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>

namespace kiln::format {

static_assert(std::endian::native == std::endian::little, "the header is read and written as it lies in memory");

// A pack that cannot be read, is damaged, or is of a newer format.
struct BadPack : std::runtime_error {
  using std::runtime_error::runtime_error;
};

constexpr std::array<char, 8> pack_magic{'K', 'I', 'L', 'N', '\r', '\n', '\x1a', '\n'};
constexpr std::uint16_t major_version = 1;
constexpr std::uint16_t minor_version = 0;

constexpr std::uint64_t max_index_size = 64 << 20;
constexpr std::uint64_t max_binary_size = 256 << 20;  // unpacked
constexpr std::size_t max_variants = 65536;           // of one target
constexpr std::size_t max_facts = 32;                 // of one family

struct Header {
  std::array<char, 8> magic;
  std::uint16_t major;
  std::uint16_t minor;     // a newer one only adds what a reader may ignore
  std::uint32_t features;  // each bit is something that a reader must understand; none is defined
  std::uint64_t index_size;
  std::uint64_t blobs_size;
  std::uint64_t index_hash;
  std::uint64_t header_hash;  // of the bytes before it
};
static_assert(sizeof(Header) == 48);

// XXH3-64, the hash of every part of a pack.
std::uint64_t hash(std::span<const std::byte> bytes);
std::uint64_t header_hash(const Header& header);

Header make_header(std::span<const std::byte> index, std::uint64_t blobs_size);
// Throws BadPack unless this reader can go on to the index.
void check_header(const Header& header);

}  // namespace kiln::format
