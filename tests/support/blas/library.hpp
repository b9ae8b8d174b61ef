// The ways to run a case: Kiln's native interface, and any library with a classic one.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>

#include "trial.hpp"

namespace kiln::test {

// Makes one call and gives its status, which is zero on success.
using Call = std::function<int()>;

class Library {
 public:
  virtual ~Library() = default;
  virtual Memory& memory() = 0;
  // Changes what this interface fixes, such as the base of an index. False means that it cannot make the call at all.
  virtual bool adapt(Case& c) const = 0;
  // Prepares the arguments, so that the call itself costs little. With no queue in `order`, the call runs in order
  // with memory(). The buffers and all that `order` points to must outlive the call.
  virtual Call bind(const Case& c, const Buffers& buffers, kiln_order order) = 0;
  virtual std::string explain(int status) const { return "status " + std::to_string(status); }
  // The exported functions that have been bound.
  virtual std::set<std::string> symbols_used() const { return {}; }
};

class Native final : public Library {
 public:
  // An empty `pack` means the default ones.
  Native(const Device& device, const std::string& pack);
  // Shares the handle, with a queue of its own.
  Native(const Device& device, const Native& other) : memory_(device), blas_(other.blas_) {}

  Memory& memory() override { return memory_; }
  bool adapt(Case& /*c*/) const override { return true; }
  Call bind(const Case& c, const Buffers& buffers, kiln_order order) override;
  std::string explain(int /*status*/) const override { return kiln_last_error()->message; }

  kiln_library* loader() const { return kiln_blas_library(blas_.get()); }
  std::vector<const kiln_variant*> variants() const;
  // Plans the call, runs nothing, and gives the variants that the planners were offered.
  std::set<const kiln_variant*> selections(const Case& c);

 private:
  std::size_t workspace_needed(const Case& c);
  void limit_workspace(const Case& c);

  DeviceMemory memory_;
  std::shared_ptr<kiln_blas> blas_;
  Index limit_ = -1;
};

// Kiln through `interface`: native, or the drop-in for clblast, clblas, cblas or fortran.
std::unique_ptr<Library> open_kiln(const std::string& interface, const Device& device, const std::string& pack);
// Another project's library with such an interface, or null if it is not installed.
std::unique_ptr<Library> open_peer(const std::string& interface, const Device& device, const std::string& file);

}  // namespace kiln::test
