// Which devices can load which binaries.
#pragma once

#include <pack_generated.h>

#include <string>

namespace kiln::format {

struct DeviceIdentity {
  std::string architecture;  // sm_90, gfx1100; empty unless the driver loads cubins or AMD code objects
  std::string device_name;
  std::string device_version;
  std::string driver_version;
  std::string platform_version;
  bool operator==(const DeviceIdentity&) const = default;
};

// Zero if the device cannot load the target's binaries; otherwise larger is better. A cubin also fits later chips of
// its major version, unless its architecture ends in a letter. PTX fits any later chip, and ranks below every cubin.
// Source fits nothing, since the loader never compiles.
int fit(const Target& target, const DeviceIdentity& device);

// For messages: "NVIDIA A100" (sm_80)
std::string describe(const DeviceIdentity& device);
// For messages: the target's name, and the device and driver that it is tied to, if any.
std::string describe(const Target& target);

}  // namespace kiln::format
