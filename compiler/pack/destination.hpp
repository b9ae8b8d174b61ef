// From the names after --target to what must be built.
#pragma once

#include "backends/backend.hpp"
#include "manifest/manifest.hpp"

namespace kiln::compiler {

// With a back end it is cross-compiled; with a device its driver compiles; with neither it stays as sources.
struct Destination {
  std::string name;
  Table table;
  std::unique_ptr<Backend> backend;
  std::optional<Device> device;
};

struct TargetRequest {
  Words targets;
  Path tables;        // the folder of target files
  std::string table;  // a file, or a name in that folder, to use for every target
  std::string device;
  bool deferred = false;
  bool allow_no_device = false;
};

std::vector<Destination> resolve_targets(const TargetRequest& request);

// The table that a device gets from a folder of them.
Table table_for(const Device& device, const Path& folder);

}  // namespace kiln::compiler
