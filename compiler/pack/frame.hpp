// Each binary is stored as one zstd frame.
#pragma once

#include <string>
#include <string_view>

namespace kiln::compiler {

// `smallest` is for what is shipped, and is slow enough to be worth caching.
enum class Effort { quickest = 1, smallest = 19 };

std::string compress(std::string_view bytes, Effort effort);
std::size_t unpacked_size(std::string_view frame);
std::string decompress(std::string_view frame);

}  // namespace kiln::compiler
