#include "contenders.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "clblast.hpp"
#include "cublas.hpp"
#include "openblas.hpp"
#include "results.hpp"

namespace kiln::test {
namespace {

// CLBlast is last because it is the likeliest to crash, which loses the rest of a row.
const std::vector<std::string> kPeers = {"cuBLAS", "OpenBLAS", "CLBlast"};

// Null if the peer is not installed, or is no alternative to Kiln on this device and through this interface.
std::unique_ptr<Library> open_beside(const std::string& name, const Settings& settings, const Device& device) {
  constexpr cl_uint kNvidia = 0x10de;
  if (name == "cuBLAS") return device.info<cl_uint>(CL_DEVICE_VENDOR_ID) == kNvidia ? open_cublas() : nullptr;
  const bool on_host = device.is_cpu() || settings.interface == "cblas" || settings.interface == "fortran";
  if (name == "OpenBLAS") return on_host ? open_openblas(device) : nullptr;
  return open_clblast(device, settings.clblast_tunings);
}

std::string peer_named(const std::string& typed) {
  const auto found = std::ranges::find_if(kPeers, [&](const std::string& peer) { return boost::iequals(peer, typed); });
  if (found == kPeers.end()) throw std::invalid_argument(typed + " is not one of cublas, openblas, clblast and none");
  return *found;
}

}  // namespace

std::vector<std::string> choose_peers(const Settings& settings, const Device& device) {
  std::vector<std::string> chosen;
  for (const std::string& typed : settings.peers.value_or(kPeers)) {
    const std::string name = peer_named(typed);
    if (open_beside(name, settings, device)) {
      chosen.push_back(name);
    } else if (settings.peers) {
      throw std::runtime_error(name + " is not installed, or does not run on " + device.name());
    }
  }
  return chosen;
}

std::unique_ptr<Library> open_contender(const std::string& name, const Settings& settings, const Device& device) {
  return name == kKiln ? open_kiln(settings.interface, device, settings.pack) : open_beside(name, settings, device);
}

}  // namespace kiln::test
