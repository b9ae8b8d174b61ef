#include "backends/driver.hpp"

#include <map>

#include "backends/pocl.hpp"
#include "pack/frame.hpp"
#include "pack/write.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace kiln::compiler {
namespace {

// Variants that share a worker share the driver's start-up, and are all cached when it ends.
constexpr std::size_t largest_batch = 8;

using Batch = std::vector<std::size_t>;

class DriverBuild {
 public:
  DriverBuild(Target& target, const Device& device, const Cache& cache)
      : target_(target), device_(device), cache_(cache), binaries_(target.variants.size()) {
    const format::DeviceIdentity& identity = device.identity;
    const std::string toolchain =
        digest({identity.device_name, identity.device_version, identity.driver_version, identity.platform_version,
                join(target.recipe.options), pocl::code_settings()});
    for (const Variant& variant : target.variants) keys_.push_back(digest({toolchain, decompress(variant.frame)}));
  }

  void run(unsigned jobs) {
    const std::vector<Batch> batches = find_or_batch(jobs);
    for_each_in_parallel("compiling", batches.size(), jobs, [&](std::size_t i) { compile(batches[i]); });
    target_.machine_code = true;
    for (std::size_t i = 0; i < binaries_.size(); ++i) {
      target_.variants[i].frame = binaries_[i][frame_part];
      target_.machine_code &= binaries_[i][form_part] == "machine code";
    }
  }

 private:
  enum Part { frame_part, form_part };

  // Takes what the cache has, and groups the rest.
  std::vector<Batch> find_or_batch(unsigned jobs) {
    std::map<std::string, Batch> missing;
    std::size_t missing_count = 0;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (auto found = cache_.find(keys_[i])) {
        binaries_[i] = *std::move(found);
      } else {
        missing[pocl::specialisation(target_.variants[i])].push_back(i);
        ++missing_count;
      }
    }
    const std::size_t batch_size = std::clamp<std::size_t>(missing_count / jobs / 2, 1, largest_batch);
    std::vector<Batch> batches;
    for (const auto& [setting, variants] : missing) {
      for (std::size_t i = 0; i < variants.size(); ++i) {
        if (i % batch_size == 0) batches.emplace_back();
        batches.back().push_back(variants[i]);
      }
    }
    return batches;
  }

  void compile(const Batch& batch) {
    Target job{.recipe = target_.recipe};
    for (const std::size_t i : batch) job.variants.push_back(target_.variants[i]);
    const Words results = work("compile", job);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const auto sealed = seal(results[i], job.variants[i]);
      const bool machine_code = sealed || results[i].starts_with("\177ELF");
      job.variants[i].frame = compress(sealed.value_or(results[i]), Effort::smallest);
      binaries_[batch[i]] = {job.variants[i].frame, machine_code ? "machine code" : "intermediate"};
    }
    work("load", job);
    for (const std::size_t i : batch) cache_.store(keys_[i], binaries_[i]);
  }

  std::optional<std::string> seal(const std::string& binary, const Variant& variant) const try {
    return device_.type == "cpu" ? pocl::seal(binary, variant) : std::nullopt;
  } catch (const Error& failure) {
    throw Error("cannot compile {}: {}", variant.name, failure.what());
  }

  // The worker writes a file for each variant that it finishes, so the first without one is to blame.
  Words work(const std::string& action, const Target& job) const {
    const TemporaryFolder folder;
    write_file(folder / "job.kiln", encode_pack({job}));
    const Outcome outcome = run_worker({action, std::to_string(device_.number), folder.path()},
                                       {pocl::specialisation(job.variants.front())});
    Words results;
    for (const Variant& variant : job.variants) {
      const Path result = folder / std::to_string(results.size());
      if (!std::filesystem::exists(result)) {
        throw Error("cannot {} {} for \"{}\": kiln-device {}\n{}", action, variant.name, device_.identity.device_name,
                    outcome.failure.empty() ? "stopped early" : outcome.failure, outcome.output);
      }
      results.push_back(read_file(result));
    }
    return results;
  }

  Target& target_;
  const Device& device_;
  const Cache& cache_;
  Words keys_;
  std::vector<Words> binaries_;
};

}  // namespace

void check_fit(const format::VariantT& variant, const Limits& limits, std::string_view owner) {
  for (const auto& kernel : variant.kernels) {
    if (kernel->local_memory > limits.local_memory) {
      throw Error("{}: kernel {} needs {} bytes of local memory, and {} has {}", variant.name, kernel->name,
                  kernel->local_memory, owner, limits.local_memory);
    }
    double items = 1;  // the product of three 32-bit sizes can overflow an integer
    for (const std::uint32_t size : kernel->work_group) items *= size;
    if (items > static_cast<double>(limits.max_work_group)) {
      throw Error("{}: kernel {} needs a work-group of {} items, and {} allows {}", variant.name, kernel->name, items,
                  owner, limits.max_work_group);
    }
  }
}

Target build_with_driver(Target sources, const Device& device, const Cache& cache, unsigned jobs) {
  Target target = std::move(sources);
  std::erase_if(target.variants, [&](const Variant& variant) { return variant.needs_double && !device.has_double; });
  for (Variant& variant : target.variants) {
    check_fit(variant, device.limits, device.identity.device_name);
    variant.needs_double = false;
  }
  if (device.rounds_correctly) add_once<std::string>(target.recipe.options, "-cl-fp32-correctly-rounded-divide-sqrt");
  DriverBuild(target, device, cache).run(jobs);

  target.name = "local";
  target.encoding = format::Encoding::Driver;
  target.compatibility.device_name = device.identity.device_name;
  target.compatibility.device_version = device.identity.device_version;
  target.compatibility.driver_version = device.identity.driver_version;
  target.compatibility.platform_version = device.identity.platform_version;
  return target;
}

}  // namespace kiln::compiler
