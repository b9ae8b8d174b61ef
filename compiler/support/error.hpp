#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace kiln::compiler {

// A failure that the user can mend. Its message says what happened and what to do.
struct Error : std::runtime_error {
  template <class... Arguments>
  explicit Error(fmt::format_string<Arguments...> message, Arguments&&... arguments)
      : std::runtime_error(fmt::format(message, std::forward<Arguments>(arguments)...)) {}
};

}  // namespace kiln::compiler
