#include "compatibility.hpp"

#include <cctype>
#include <charconv>

#include "text.hpp"

namespace kiln::format {
namespace {

constexpr int exact_fit = 3000, cubin_fit = 2000, ptx_fit = 1000;

bool matches(const flatbuffers::String* wanted, const std::string& actual) {
  return !wanted || wanted->string_view() == actual;
}

// 86 for sm_86, and 0 for what is not an NVIDIA architecture.
int compute_capability(std::string_view architecture) {
  int number = 0;
  if (architecture.starts_with("sm_")) std::from_chars(architecture.begin() + 3, architecture.end(), number);
  return 0 < number && number < ptx_fit ? number : 0;
}

int architecture_fit(std::string_view built, Encoding encoding, std::string_view actual) {
  const int built_for = compute_capability(built), chip = compute_capability(actual);
  if (built_for == 0 || chip == 0) return built == actual ? exact_fit : 0;
  const bool one_chip_only = std::isalpha(static_cast<unsigned char>(built.back())) != 0;
  if (chip < built_for || (one_chip_only && chip != built_for)) return 0;
  if (encoding == Encoding::Ptx) return ptx_fit + built_for;
  if (chip == built_for) return exact_fit + (one_chip_only ? 1 : 0);
  return encoding == Encoding::Cubin && chip / 10 == built_for / 10 ? cubin_fit + built_for : 0;
}

}  // namespace

int fit(const Target& target, const DeviceIdentity& device) {
  const Compatibility& wanted = *target.compatibility();
  const bool same_driver = matches(wanted.device_name(), device.device_name) &&
                           matches(wanted.device_version(), device.device_version) &&
                           matches(wanted.driver_version(), device.driver_version) &&
                           matches(wanted.platform_version(), device.platform_version);
  if (!same_driver || target.encoding() == Encoding::Source) return 0;
  const int rank = wanted.architecture()
                       ? architecture_fit(wanted.architecture()->string_view(), target.encoding(), device.architecture)
                       : exact_fit;
  return target.encoding() == Encoding::Driver && !target.machine_code() ? std::min(rank, ptx_fit) : rank;
}

std::string describe(const DeviceIdentity& device) {
  if (!device.architecture.empty()) return text('"', device.device_name, "\" (", device.architecture, ')');
  return text('"', device.device_name, "\" (", device.device_version, "; ", device.driver_version, "; ",
              device.platform_version, ')');
}

std::string describe(const Target& target) {
  const Compatibility& wanted = *target.compatibility();
  std::string ties;
  for (const auto* field :
       {wanted.device_name(), wanted.device_version(), wanted.driver_version(), wanted.platform_version()}) {
    if (field) ties += (ties.empty() ? " (" : "; ") + field->str();
  }
  return target.name()->str() + ties + (ties.empty() ? "" : ")");
}

}  // namespace kiln::format
