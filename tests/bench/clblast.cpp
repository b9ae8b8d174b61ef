#include "clblast.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "support/blas/foreign.hpp"

namespace kiln::test {
namespace {

constexpr const char* kFile = "libclblast.so.1";

void apply_tuning(const SharedLibrary& library, const Device& device, const std::string& path) {
  const auto tuning = nlohmann::json::parse(std::ifstream(path));
  const std::string kernel = tuning.at("best_kernel"), precision = tuning.at("precision");
  std::vector<std::string> names;
  std::vector<std::size_t> values;
  for (const std::string& setting : split(tuning.at("best_parameters"), ' ')) {
    const std::vector<std::string> sides = split(setting, '=');
    names.push_back(sides.at(0));
    values.push_back(std::stoul(sides.at(1)));
  }
  std::vector<const char*> pointers(names.size());
  std::ranges::transform(names, pointers.begin(), &std::string::c_str);
  const int status = library.call("CLBlastOverrideParameters", device.id(), kernel.c_str(), std::stoi(precision),
                                  names.size(), pointers.data(), values.data());
  if (status != 0) throw std::runtime_error("CLBlast gives status " + std::to_string(status));
}

}  // namespace

std::unique_ptr<Library> open_clblast(const Device& device, const std::vector<std::string>& tunings) {
  auto peer = open_peer("clblast", device, kFile);
  if (!peer) return nullptr;
  for (const std::string& path : tunings) {
    try {
      apply_tuning(SharedLibrary::open(kFile).value(), device, path);
    } catch (const std::exception& error) {
      throw std::invalid_argument("cannot use " + path + " as a result of CLBlast's tuner: " + error.what());
    }
  }
  return peer;
}

}  // namespace kiln::test
