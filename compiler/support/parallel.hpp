#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace kiln::compiler {

// The processors that this process may use.
unsigned processor_count();

// Calls work(i) for each i below count on up to `jobs` threads, with a progress bar if standard error is a terminal.
// After a failure it starts nothing more, and rethrows the failure with the lowest i.
void for_each_in_parallel(std::string_view activity, std::size_t count, unsigned jobs,
                          const std::function<void(std::size_t)>& work);

}  // namespace kiln::compiler
