#pragma once

#include <kiln/kiln.h>

#include "compatibility.hpp"

namespace kiln::format {

// Asks the driver. It is a library of its own, kiln_identity, because it links OpenCL.
DeviceIdentity identify(cl_device_id device);

}  // namespace kiln::format
