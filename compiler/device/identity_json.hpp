#pragma once

#include <nlohmann/json.hpp>

#include "format/compatibility.hpp"

namespace kiln::format {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceIdentity, architecture, device_name, device_version, driver_version,
                                   platform_version)

}  // namespace kiln::format
