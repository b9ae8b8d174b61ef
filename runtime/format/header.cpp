#include "header.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "text.hpp"

namespace kiln::format {

std::uint64_t hash(std::span<const std::byte> bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::uint64_t header_hash(const Header& header) {
  return hash(std::as_bytes(std::span(&header, 1)).first(offsetof(Header, header_hash)));
}

Header make_header(std::span<const std::byte> index, std::uint64_t blobs_size) {
  Header header{pack_magic, major_version, minor_version, 0, index.size(), blobs_size, hash(index), 0};
  header.header_hash = header_hash(header);
  return header;
}

void check_header(const Header& header) {
  if (header.magic != pack_magic) throw BadPack("it is not a Kiln pack");
  if (header.header_hash != header_hash(header)) throw BadPack("its header is damaged");
  if (header.major != major_version) {
    throw BadPack(text("it has format version ", header.major, ", and this Kiln reads version ", major_version));
  }
  if (header.features != 0) {
    throw BadPack(text("it needs feature bit ", std::countr_zero(header.features), ", which this Kiln does not know"));
  }
  if (header.index_size > max_index_size) {
    throw BadPack(text("its index is larger than the limit of ", max_index_size, " bytes"));
  }
}

}  // namespace kiln::format
