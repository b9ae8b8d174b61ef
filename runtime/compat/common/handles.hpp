// The native handles of the OpenCL drop-ins, one for each context and device. Any thread may call these.
//
// A handle keeps its context alive, and a drop-in is never told that a program is done with one. So the table is
// bounded, and drops the handle that was used least recently.
#pragma once

#include <kiln/blas.h>

#include <memory>
#include <vector>

namespace kiln::compat {

// Stays open while a call holds it, even once the table has dropped it.
using Handle = std::shared_ptr<kiln_blas>;

// Opens the packs if the table has no handle for the pair. On failure kiln_last_error has the cause.
kiln_status find_handle(cl_context context, cl_device_id device, Handle& handle);
std::vector<Handle> handles_of(cl_device_id device);
void drop_handles();

}  // namespace kiln::compat
