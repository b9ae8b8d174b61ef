// The checked reader. A file is read with pread and never mapped, so one that is cut or replaced cannot crash it.
#pragma once

#include <pack_generated.h>

#include <string>
#include <vector>

#include "file.hpp"
#include "header.hpp"

namespace kiln::format {

// Opening reads the header and the index, and checks their hashes, their structure and every number in the index that
// refers to something else. Failures throw BadPack, whose message does not repeat the path. Any thread may read.
class Pack {
 public:
  explicit Pack(const std::string& path);
  // The memory must outlive the pack.
  explicit Pack(std::span<const std::byte> memory);

  const Header& header() const { return header_; }
  const Index& index() const { return *GetIndex(index_.data()); }
  // False if the pack was cut short or added to before it was opened. The blobs that remain can still be read.
  bool has_stated_size() const;

  // A blob's zstd frame, checked against its hash.
  std::vector<std::byte> stored(std::uint32_t blob) const;
  // The same, unpacked.
  std::vector<std::byte> binary(std::uint32_t blob) const;

 private:
  void read_index();
  std::vector<std::byte> read(std::uint64_t offset, std::uint64_t size) const;

  File file_;
  std::span<const std::byte> memory_;
  std::uint64_t size_ = 0;
  Header header_{};
  std::vector<std::byte> index_;
};

}  // namespace kiln::format
