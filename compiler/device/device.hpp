// What is known about the machine's devices, in a process that opens no driver.
#pragma once

#include "format/compatibility.hpp"
#include "support/process.hpp"

namespace kiln::compiler {

struct Limits {
  std::uint64_t local_memory = 0;  // bytes
  std::uint64_t max_work_group = 0;
  std::uint64_t vector_bytes = 0;
};

struct Device {
  unsigned number = 0;
  format::DeviceIdentity identity;
  std::string type;  // cpu, or gpu for all the rest
  std::string vendor;
  Limits limits;
  bool has_double = false;
  bool has_half = false;
  bool rounds_correctly = false;  // float division and square root, when asked to
};

std::string to_json(const std::vector<Device>& devices);

// Runs kiln-device, with the driver's own caches empty and out of the user's way.
Outcome run_worker(const Words& arguments, Words settings = {});

// Asks kiln-device.
std::vector<Device> list_devices();
// The devices that --device allows. Equal devices count once.
// A machine with none gives an error, or if that is allowed, a warning.
std::vector<Device> choose_devices(const std::string& choice, bool allow_none);

// The position of the most specific recipe that the device matches.
std::optional<std::size_t> best_recipe(const std::vector<format::RecipeT>& recipes, const Device& device);

}  // namespace kiln::compiler
