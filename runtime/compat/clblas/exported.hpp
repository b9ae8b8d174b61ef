// clBLAS.h, with its functions exported.
#pragma once

#include <kiln/kiln.hpp>

#pragma GCC visibility push(default)
#include <clBLAS.h>
#pragma GCC visibility pop

namespace kiln::compat {

using Event = Owned<cl_event, clReleaseEvent>;

}  // namespace kiln::compat
