#pragma once

#include <kiln/kiln.h>

#include "compatibility.hpp"

namespace kiln::format {

// Asks the driver, and returns its error code. It is a library of its own, kiln_identity, because it links OpenCL.
cl_int identify(cl_device_id device, DeviceIdentity& identity);

}  // namespace kiln::format
