// Calls to a driver. This code is part of kiln-device alone.
#pragma once

#include "device/device.hpp"
#include "format/opencl.hpp"

namespace kiln::compiler {

std::vector<Device> describe_devices();

void check(cl_int error, std::string_view action);

enum class Job { compile, load };

// Works through the variants of job.kiln in the folder. For each it writes a file named by the variant's position,
// which holds the binary after compiling, and nothing after loading.
void run_job(Job job, unsigned device, const Path& folder);

}  // namespace kiln::compiler
