// The CBLAS and Fortran interfaces, on host pointers.
#include <limits>

#include "foreign.hpp"

namespace kiln::test {
namespace {

class HostInterface : public Foreign {
 public:
  using Foreign::Foreign;

  Memory& memory() override { return memory_; }

  bool adapt(Case& c) const override {
    // Reference BLAS refuses a zero increment at level 2.
    if (c.routine->has_matrix()) std::ranges::replace(c.inc.values, 0, 1);
    if (c.order != Order::twice) c.order = Order::plain;
    if (std::ranges::max(c.pad.values) > std::numeric_limits<int>::max()) return false;
    return c.status == KILN_OK && about(c.dtype).bytes > 2 && Foreign::adapt(c);
  }

  // A strided batch is a loop of calls.
  Call bind(const Case& c, const Buffers& buffers, kiln_order order) override {
    if (c.routine->batching == Batching::none) return Foreign::bind(c, buffers, order);
    const std::vector<Operand> operands = operands_of(c);
    std::vector<Call> calls;
    for (Index item = 0; item < c.batch; ++item) {
      Case one = c;
      one.offset.values.clear();
      for (const Operand& operand : operands) one.offset.values.push_back(operand.offset + operand.item_offset(item));
      calls.push_back(Foreign::bind(one, buffers, order));
    }
    return [calls] {
      for (const Call& call : calls) call();
      return 0;
    };
  }

 protected:
  static std::string unbatched_name(const Case& c) { return c.name().substr(0, c.name().find("StridedBatched")); }

  bool has_status() const override { return false; }

  void add_operand(const Site& site, std::size_t operand) override {
    if (operand > 0 || !site.problem.routine->has_result()) add_addressed(site, operand);
  }

  void end(const Site& site) override {
    if (site.problem.routine->has_result()) site.arguments.returns(site.operands[0].dtype, address(site, 0));
  }

 private:
  HostMemory memory_;
};

class Cblas final : public HostInterface {
 public:
  using HostInterface::HostInterface;

  bool adapt(Case& c) const override {
    c.base = 0;
    return HostInterface::adapt(c);
  }

 private:
  static bool is_complex_dot(const Case& c) { return c.routine->operation == Operation::dot && is_complex(c.dtype); }

  std::string symbol_name(const Case& c) const override {
    return "cblas_" + unbatched_name(c) + (is_complex_dot(c) ? "_sub" : "");
  }

  void begin(const Site& site) override {
    if (site.problem.routine->has_matrix()) site.arguments.add_int(site.problem.row_major ? 101 : 102);
  }

  void add_flag(const Site& site, const Parameter& flag, char letter) override {
    site.arguments.add_int(cblas_code(flag, letter));
  }

  void add_integer(const Site& site, Index value) override { site.arguments.add_int(value); }

  void add_scalar(const Site& site, const Parameter& /*scalar*/, kiln_dtype dtype, Number value) override {
    if (!is_complex(dtype)) return site.arguments.add_number(dtype, value);
    site.arguments.add_pointer(site.arguments.keep_numbers(dtype, {value}));
  }

  void add_operand(const Site& site, std::size_t operand) override {
    const Operand& o = site.operands[operand];
    if (site.problem.routine->operation != Operation::rotmg || o.written)
      return HostInterface::add_operand(site, operand);
    site.arguments.add_number(o.dtype, load(o.dtype, address(site, operand)));
  }

  void end(const Site& site) override {
    if (!is_complex_dot(site.problem)) return HostInterface::end(site);
    site.arguments.add_pointer(address(site, 0));
  }
};

class Fortran final : public HostInterface {
 public:
  using HostInterface::HostInterface;

  bool adapt(Case& c) const override {
    c.base = 1;
    c.row_major = 0;
    return HostInterface::adapt(c);
  }

 private:
  std::string symbol_name(const Case& c) const override { return unbatched_name(c) + "_"; }

  void add_flag(const Site& site, const Parameter& /*flag*/, char letter) override {
    site.arguments.add_pointer(site.arguments.keep(letter));
  }

  void add_integer(const Site& site, Index value) override {
    site.arguments.add_pointer(site.arguments.keep(static_cast<int>(value)));
  }

  void add_scalar(const Site& site, const Parameter& /*scalar*/, kiln_dtype dtype, Number value) override {
    site.arguments.add_pointer(site.arguments.keep_numbers(dtype, {value}));
  }

  void end(const Site& site) override {
    // The length of each string follows the declared arguments.
    for (const Parameter& parameter : site.problem.routine->parameters) {
      if (parameter.kind == Parameter::flag) site.arguments.add_size(1);
    }
    HostInterface::end(site);
  }
};

}  // namespace

std::unique_ptr<Library> open_host_interface(const std::string& interface, SharedLibrary library) {
  if (interface == "cblas") return std::make_unique<Cblas>(library);
  return std::make_unique<Fortran>(library);
}

}  // namespace kiln::test
