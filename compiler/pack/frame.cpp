#include "pack/frame.hpp"

#include <zstd.h>

#include "format/header.hpp"
#include "support/error.hpp"

namespace kiln::compiler {
namespace {

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result)) throw Error("zstd failed: {}", ZSTD_getErrorName(result));
  return result;
}

}  // namespace

std::string compress(std::string_view bytes, Effort effort) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  frame.resize(
      checked(ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), static_cast<int>(effort))));
  return frame;
}

std::size_t unpacked_size(std::string_view frame) {
  const std::size_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > format::max_binary_size) {
    throw Error("a binary is not within the limit of {} MiB", format::max_binary_size >> 20);
  }
  return size;
}

std::string decompress(std::string_view frame) {
  std::string bytes(unpacked_size(frame), '\0');
  checked(ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size()));
  return bytes;
}

}  // namespace kiln::compiler
