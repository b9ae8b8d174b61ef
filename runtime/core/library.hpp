// What lies behind the loader's handles. Callers hold them as const, so what changes on first use is mutable.
#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include "failure.hpp"
#include "format/matcher.hpp"
#include "format/pack.hpp"

namespace kiln {

struct OpenPack {
  std::string name;  // for messages
  format::Pack pack;
};

// A target that fits the device.
struct OpenTarget {
  const OpenPack* source;
  const format::Target* entry;
};

struct OpenRule {
  format::AxisValues excluded;
  const format::Rule* entry;
  const kiln_variant* variant;
};

// One target's rules for a family.
struct OpenFamily {
  const char* name;
  const format::Family* entry;
  std::vector<OpenRule> rules;
};

// A kernel's argument, with the value that the driver holds for it.
struct Parameter {
  format::ArgumentKind kind;
  std::size_t size;
  std::vector<std::byte> value;  // empty when unknown
};

using OwnedKernel = Owned<cl_kernel, clReleaseKernel>;
using OwnedProgram = Owned<cl_program, clReleaseProgram>;

}  // namespace kiln

struct kiln_kernel {
  const kiln_variant* variant = nullptr;
  const kiln::format::Kernel* entry = nullptr;

  mutable std::mutex launching;  // a cl_kernel holds its arguments from the first that is set until the enqueue
  mutable kiln::OwnedKernel handle;
  mutable std::vector<kiln::Parameter> parameters;
};

struct kiln_variant {
  enum class State { unloaded, loaded, failed };

  kiln_variant(const kiln_library& owner, const kiln::OpenPack& pack, const kiln::format::Variant& variant);

  const char* name() const { return entry.name()->c_str(); }
  void load() const {
    if (state != State::loaded) load_once();
  }
  // Adds the name to the trace, the first time.
  void trace() const;

  const kiln_library& library;
  const kiln::OpenPack& source;
  const kiln::format::Variant& entry;
  bool named_by_environment;  // by KILN_PREFER

  mutable std::atomic<State> state = State::unloaded;
  mutable std::atomic<bool> traced = false;
  mutable std::optional<kiln::Error> failure;  // set before the state becomes `failed`
  mutable kiln::OwnedProgram program;
  std::vector<kiln_kernel> kernels;

 private:
  void load_once() const;
  void build() const;
};

struct kiln_library {
  kiln_library();
  void add_target(const kiln::OpenPack& pack, const kiln::format::Target& target);
  // Prints a line if KILN_LOG asks for it.
  void log(const std::string& line) const;
  void trace(const std::string& line) const;
  // Adds the problem to the trace, the first time.
  void trace(const kiln_problem& problem) const;

  bool logging;
  std::string trace_path;
  std::string preferred_text;

  kiln::Owned<cl_context, clReleaseContext> context;  // null when the library only selects
  cl_device_id device = nullptr;
  cl_ulong local_memory = 0;

  std::list<kiln::OpenPack> packs;
  std::vector<kiln::OpenTarget> targets;
  std::vector<kiln::OpenFamily> families;  // in the order that selection tries them
  std::deque<kiln_variant> variants;
  std::atomic<const kiln_variant*> preferred = nullptr;
  mutable std::mutex loading;
  mutable std::mutex tracing;
  mutable std::vector<std::uint64_t> traced_problems;  // their hashes
};
