#pragma once

#include <kiln/kiln.h>

#include <vector>

namespace kiln::compat {

// The devices that KILN_DEVICE allows, GPUs first. It holds "cpu", "gpu", a number from `kiln devices`, or part of a
// device's name, in either case; unset or empty, it allows all. Throws if that leaves none.
std::vector<cl_device_id> candidate_devices();

bool has_type(cl_device_id device, cl_device_type type);

}  // namespace kiln::compat
