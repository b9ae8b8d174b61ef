// How --device and KILN_DEVICE choose among a machine's devices.
#pragma once

#include <strings.h>

#include <cstring>

#include "opencl.hpp"

namespace kiln {

// The choice is "cpu", "gpu" for every other device, a device's number, or part of its name, in either case. An empty
// one allows all. A number of three digits or more, such as 4090, is part of a name.
inline bool is_chosen(const std::string& choice, std::size_t number, bool cpu, const std::string& name) {
  if (strcasecmp(choice.c_str(), "cpu") == 0) return cpu;
  if (strcasecmp(choice.c_str(), "gpu") == 0) return !cpu;
  const bool is_number = !choice.empty() && choice.size() <= 2 && choice.find_first_not_of("0123456789") == choice.npos;
  return is_number ? std::stoul(choice) == number : strcasestr(name.c_str(), choice.c_str()) != nullptr;
}

// `setting` is the option or variable that holds the choice.
inline Error none_chosen(const char* setting, const std::string& choice, const std::vector<std::string>& names) {
  if (names.empty()) {
    return {KILN_OPENCL_ERROR, "this machine has no OpenCL device; install a driver, such as Debian's pocl-opencl-icd"};
  }
  std::string message = text(setting, '=', choice, " names no device; give cpu, gpu, a number or part of a name");
  for (std::size_t i = 0; i < names.size(); ++i) message += text("\n  ", i, ": ", names[i]);
  return {KILN_INVALID_ARGUMENT, message};
}

// The driver's devices that the choice allows, CPUs last. Throws if there is none.
inline std::vector<cl_device_id> chosen_devices(const char* setting, const std::string& choice) {
  std::vector<cl_device_id> chosen, cpus;
  std::vector<std::string> names;
  for (cl_device_id device : all_devices()) {
    names.push_back(device_info<std::string>(device, CL_DEVICE_NAME));
    const bool cpu = is_cpu(device);
    if (is_chosen(choice, names.size() - 1, cpu, names.back())) (cpu ? cpus : chosen).push_back(device);
  }
  chosen.insert(chosen.end(), cpus.begin(), cpus.end());
  if (chosen.empty()) throw none_chosen(setting, choice, names);
  return chosen;
}

}  // namespace kiln
