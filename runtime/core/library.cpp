// Opening and closing: which targets of which packs a library holds.
#include "library.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "format/identity.hpp"
#include "format/search.hpp"

namespace kiln {
namespace {

std::string list_targets(const OpenPack& open) {
  std::string names;
  for (const format::Target* target : *open.pack.index().targets()) {
    names += (names.empty() ? "" : ", ") + format::describe(*target);
  }
  return open.name + " holds: " + names;
}

template <class Source>
OpenPack open_pack(const std::string& name, const Source& source) {
  try {
    return {name, format::Pack(source)};
  } catch (const format::BadPack& error) {
    throw Error(KILN_BAD_PACK, name + " cannot be used: " + error.what());
  }
}

// Gathers the targets that fit a device, and the reasons why others do not.
class Opener {
 public:
  Opener(cl_context context, cl_device_id device) {
    require_argument(context && device, "a context and a device are needed");
    identity_ = format::identify(device);
    check_opencl(clRetainContext(context), "clRetainContext");
    library_->context.reset(context);
    library_->device = device;
    library_->local_memory = device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  }

  void add_place(const std::string& place) {
    const auto files = packs_at(place);
    if (files.empty()) notes_ += "\n  no pack at " + place;
    for (const std::string& file : files) add_pack(file, file);
    add_candidates();
  }

  void add_memory(std::span<const std::byte> memory) {
    add_pack("the pack in memory", memory);
    add_candidates();
  }

  kiln_library* finish() {
    if (!library_->targets.empty()) return library_.release();
    std::string target = identity_.architecture.empty() ? "local" : identity_.architecture;
    if (target == "sm_90") target += 'a';
    throw Error(status_, "no pack fits " + format::describe(identity_) + notes_ + "\n  build one: kiln pack --target " +
                             target + " -o blas-" + target + ".kiln");
  }

 private:
  template <class Source>
  void add_pack(const std::string& name, const Source& source) {
    try {
      library_->packs.push_back(open_pack(name, source));
    } catch (const Error& error) {
      status_ = error.status();
      return pass_over(error.what());
    }
    const OpenPack& open = library_->packs.back();
    const std::size_t before = candidates_.size();
    for (const format::Target* target : *open.pack.index().targets()) {
      if (const int fit = format::fit(*target, identity_)) candidates_.emplace(fit, std::pair(&open, target));
    }
    if (candidates_.size() > before) return;
    pass_over(list_targets(open));
    library_->packs.pop_back();
  }

  void pass_over(const std::string& reason) {
    notes_ += "\n  " + reason;
    library_->log("passed over a pack: " + reason);
  }

  // An earlier place wins over a later one; within a place, the better fit wins.
  void add_candidates() {
    for (const auto& [fit, candidate] : candidates_) library_->add_target(*candidate.first, *candidate.second);
    candidates_.clear();
  }

  std::unique_ptr<kiln_library> library_ = std::make_unique<kiln_library>();
  format::DeviceIdentity identity_;
  std::multimap<int, std::pair<const OpenPack*, const format::Target*>, std::greater<>> candidates_;
  std::string notes_;
  kiln_status status_ = KILN_NO_PACK;
};

template <class Open>
kiln_status open_into(kiln_library** library, const Open& open) {
  return guarded([&] {
    require_argument(library, "there is nowhere to put the library");
    *library = nullptr;
    *library = open();
  });
}

}  // namespace
}  // namespace kiln

using namespace kiln;

kiln_library::kiln_library() : trace_path(environment("KILN_TRACE")), preferred_text(environment("KILN_PREFER")) {
  const std::string level = environment("KILN_LOG");
  logging = !level.empty() && level != "0";
}

void kiln_library::add_target(const OpenPack& pack, const format::Target& target) {
  targets.push_back({&pack, &target});
  const std::size_t first_variant = variants.size();
  for (const format::Variant* variant : *target.variants()) variants.emplace_back(*this, pack, *variant);
  for (const format::Family* family : *target.families()) {
    std::vector<OpenRule> rules;
    rules.reserve(family->rules()->size());
    for (const format::Rule* rule : *family->rules()) {
      rules.push_back({format::excluded_values(*family, *rule), rule, &variants[first_variant + rule->variant()]});
    }
    families.push_back({family->name()->c_str(), family, std::move(rules)});
  }
  if (logging) log("using target " + target.name()->str() + " of " + pack.name);
}

void kiln_library::log(const std::string& line) const {
  if (logging) std::fprintf(stderr, "kiln: %s\n", line.c_str());
}

void kiln_library::trace(const std::string& line) const {
  // The line goes out in one appending write, so processes can share the file.
  std::FILE* file = std::fopen(trace_path.c_str(), "ae");
  if (file) std::fprintf(file, "%s\n", line.c_str());
  if (!file || std::fclose(file) != 0) {
    std::fprintf(stderr, "kiln: cannot add to the trace %s: %m\n", trace_path.c_str());
  }
}

void kiln_library::trace(const kiln_problem& problem) const {
  constexpr std::size_t most_problems = 4096;
  const std::string line = format::describe(problem);
  const std::uint64_t hash = format::hash(std::as_bytes(std::span(line)));
  const std::lock_guard lock(tracing);
  if (traced_problems.size() == most_problems || std::ranges::count(traced_problems, hash) > 0) return;
  traced_problems.push_back(hash);
  trace(line);
}

kiln_status kiln_open(cl_context context, cl_device_id device, const char* path, kiln_library** library) {
  return open_into(library, [&] {
    Opener opener(context, device);
    for (const std::string& place : path ? std::vector<std::string>{path} : search_path()) opener.add_place(place);
    return opener.finish();
  });
}

kiln_status kiln_open_memory(cl_context context, cl_device_id device, const void* pack, size_t size,
                             kiln_library** library) {
  return open_into(library, [&] {
    require_argument(pack, "the pack is null");
    Opener opener(context, device);
    opener.add_memory({static_cast<const std::byte*>(pack), size});
    return opener.finish();
  });
}

kiln_status kiln_open_target(const char* path, const char* target, kiln_library** library) {
  return open_into(library, [&] {
    require_argument(path, "the path is null");
    auto opened = std::make_unique<kiln_library>();
    const std::string file = path;
    const OpenPack& open = opened->packs.emplace_back(open_pack(file, file));
    for (const format::Target* entry : *open.pack.index().targets()) {
      if (target && entry->name()->string_view() != target) continue;
      opened->add_target(open, *entry);
      return opened.release();
    }
    throw Error(KILN_NO_PACK, text("there is no target ", target ? target : "at all", "\n  ", list_targets(open)));
  });
}

void kiln_close(kiln_library* library) { delete library; }
