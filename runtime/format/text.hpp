#pragma once

#include <sstream>
#include <string>

namespace kiln {

// Joins its arguments into a message. The run-time libraries link no formatting library.
template <class... Parts>
[[gnu::cold]] std::string text(const Parts&... parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  (stream << ... << parts);
  return stream.str();
}

}  // namespace kiln
