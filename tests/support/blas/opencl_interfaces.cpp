// CLBlast's and clBLAS's C interfaces.
#include "foreign.hpp"

namespace kiln::test {
namespace {

class OpenclInterface : public Foreign {
 public:
  OpenclInterface(SharedLibrary library, const Device& device) : Foreign(library), memory_(device) {}

  Memory& memory() override { return memory_; }

 protected:
  void add_integer(const Site& site, Index value) override { site.arguments.add_size(value); }

  void add_queue(const Site& site) {
    site.arguments.add_pointer(site.arguments.keep(site.order.queue ? site.order.queue : memory_.queue()));
  }

  static void add_leading_dimension(const Site& site, const Operand& o) {
    if (o.kind == Operand::matrix && !(o.flags & KILN_PACKED)) site.arguments.add_size(o.ld);
  }

 private:
  DeviceMemory memory_;
};

class Clblast final : public OpenclInterface {
 public:
  using OpenclInterface::OpenclInterface;

  bool adapt(Case& c) const override {
    c.base = 0;
    for (Index& inc : c.inc.values) inc = std::abs(inc);
    if (c.routine->pattern != "?gemm" || c.status != KILN_OK) c.own = 0;
    // A complex vector's real result goes in the first half of a complex element, and its sum is another function.
    const Operation op = c.routine->operation;
    if (is_complex(c.dtype) && (op == Operation::nrm2 || op == Operation::asum)) {
      c.offset = {{c.offset[0] * 2, c.offset[1]}};
      c.tail = {{c.tail[0] + (c.status == KILN_OK ? 1 : 0), c.tail[1]}};
    }
    return Foreign::adapt(c);
  }

  Call bind(const Case& c, const Buffers& buffers, kiln_order order) override {
    if (order.wait_count > 0) {
      check_opencl(clEnqueueBarrierWithWaitList(order.queue, order.wait_count, order.wait_list, nullptr), "a barrier");
    }
    return Foreign::bind(c, buffers, order);
  }

 private:
  std::string symbol_name(const Case& c) const override {
    return "CLBlast" + capitalised(c) + (c.own ? "WithTempBuffer" : "");
  }

  void begin(const Site& site) override {
    if (site.problem.routine->has_matrix()) site.arguments.add_int(site.problem.row_major ? 101 : 102);
  }

  void add_flag(const Site& site, const Parameter& flag, char letter) override {
    site.arguments.add_int(cblas_code(flag, letter));
  }

  void add_scalar(const Site& site, const Parameter& scalar, kiln_dtype dtype, Number value) override {
    const Case& c = site.problem;
    if (c.routine->batching != Batching::listed) return site.arguments.add_number(dtype, value);
    std::vector<Number> values(c.batch);
    for (Index i = 0; i < c.batch; ++i) values[i] = scalar.name == "alpha" ? c.alpha_of(i) : c.beta_of(i);
    site.arguments.add_pointer(site.arguments.keep_numbers(dtype, values));
  }

  void add_operand(const Site& site, std::size_t operand) override {
    const Case& c = site.problem;
    const Operand& o = site.operands[operand];
    site.arguments.add_pointer(site.buffers[operand].get());
    if (c.routine->batching == Batching::listed) {
      std::vector<std::size_t> offsets(o.batch);
      for (Index i = 0; i < o.batch; ++i) offsets[i] = o.offset + o.item_offset(i);
      site.arguments.add_pointer(site.arguments.keep_bytes(offsets.data(), offsets.size() * sizeof(std::size_t)));
    } else {
      site.arguments.add_size(o.dtype == about(c.dtype).real && is_complex(c.dtype) ? o.offset / 2 : o.offset);
    }
    if (o.kind == Operand::vector) site.arguments.add_size(o.inc);
    add_leading_dimension(site, o);
    if (c.routine->batching == Batching::strided) site.arguments.add_size(o.batch_stride);
  }

  void end(const Site& site) override {
    if (site.problem.routine->batching != Batching::none) site.arguments.add_size(site.problem.batch);
    add_queue(site);
    site.arguments.add_pointer(site.order.event);
    if (site.problem.own) site.arguments.add_pointer(temporary_buffer(site));
  }

  void* temporary_buffer(const Site& site) {
    const Case& c = site.problem;
    const std::vector<Operand>& o = site.operands;
    const Parameter& trans = *c.routine->find("transa");
    cl_command_queue queue = static_cast<DeviceMemory&>(memory()).queue();
    std::size_t size = 0;
    const int status =
        library().call("CLBlast" + capitalised(c).substr(0, 1) + "GemmTempBufferSize", c.row_major ? 101 : 102,
                       cblas_code(trans, c.transa), cblas_code(trans, c.transb), c.m, c.n, c.k, o[0].offset, o[0].ld,
                       o[1].offset, o[1].ld, o[2].offset, o[2].ld, &queue, &size);
    if (status != 0) throw Mismatch("GemmTempBufferSize gave " + explain(status));
    temporary_ = size > 0 ? memory().allocate(size) : nullptr;
    return temporary_.get();
  }

  Buffer temporary_;
};

class Clblas final : public OpenclInterface {
 public:
  Clblas(SharedLibrary shared, const Device& device) : OpenclInterface(shared, device) {
    if (library().call("clblasSetup") != 0) throw std::runtime_error("clblasSetup failed");
  }
  Clblas(const Clblas&) = delete;
  Clblas& operator=(const Clblas&) = delete;
  ~Clblas() override { reinterpret_cast<void (*)()>(library().symbol("clblasTeardown"))(); }

  bool adapt(Case& c) const override {
    c.base = 1;
    return Foreign::adapt(c);
  }

 private:
  std::string symbol_name(const Case& c) const override { return "clblas" + capitalised(c); }

  void begin(const Site& site) override {
    if (site.problem.routine->has_matrix()) site.arguments.add_int(site.problem.row_major ? 0 : 1);
  }

  void add_flag(const Site& site, const Parameter& flag, char letter) override {
    const int place = cblas_code(flag, letter) % 10 - 1;
    site.arguments.add_int(flag.name == "diag" ? 1 - place : place);
  }

  void add_scalar(const Site& site, const Parameter& /*scalar*/, kiln_dtype dtype, Number value) override {
    site.arguments.add_number(dtype, value);
  }

  void add_operand(const Site& site, std::size_t operand) override {
    const Operand& o = site.operands[operand];
    site.arguments.add_pointer(site.buffers[operand].get());
    site.arguments.add_size(o.offset);
    if (o.kind == Operand::vector) site.arguments.add_int(o.inc);
    add_leading_dimension(site, o);
  }

  void end(const Site& site) override {
    const Routine& routine = *site.problem.routine;
    if (routine.has_result() || routine.operation == Operation::trmv) {
      // Twice the vector covers what each of these routines documents for its scratch buffer.
      scratch_ = memory().allocate(2 * site.operands.back().bytes() + 2 * site.problem.n * sizeof(Number));
      site.arguments.add_pointer(scratch_.get());
    }
    site.arguments.add_int(1);
    add_queue(site);
    site.arguments.add_int(site.order.wait_count);
    site.arguments.add_pointer(site.order.wait_list);
    site.arguments.add_pointer(site.order.event);
  }

  Buffer scratch_;
};

}  // namespace

std::unique_ptr<Library> open_opencl_interface(const std::string& interface, SharedLibrary library,
                                               const Device& device) {
  if (interface == "clblast") return std::make_unique<Clblast>(library, device);
  return std::make_unique<Clblas>(library, device);
}

}  // namespace kiln::test
