#include "cublas.hpp"

#include "support/blas/foreign.hpp"

namespace kiln::test {
namespace {

// Enumerators of cublas_api.h and driver_types.h.
constexpr int kPointerModeHost = 0, kPointerModeDevice = 1, kCompute32F = 68, kGemmDefault = -1, kMemcpyDefault = 4;

int data_type(kiln_dtype dtype) { return dtype == KILN_F16 ? 2 : dtype == KILN_BF16 ? 14 : 0; }

// Everything goes to the default stream, which cuBLAS uses too.
class CudaMemory final : public Memory {
 public:
  explicit CudaMemory(SharedLibrary runtime) : runtime_(runtime) { call("cudaSetDevice", 0); }

  Buffer allocate(std::size_t size) override {
    void* pointer = nullptr;
    call("cudaMalloc", &pointer, size);
    return {pointer, [runtime = runtime_](void* memory) { runtime.call("cudaFree", memory); }};
  }
  void write(const Buffer& to, std::size_t offset, const void* from, std::size_t size) override {
    call("cudaMemcpyAsync", as_bytes(to) + offset, from, size, kMemcpyDefault, nullptr);
  }
  void read(const Buffer& from, std::size_t offset, void* to, std::size_t size) override {
    call("cudaMemcpy", to, as_bytes(from) + offset, size, kMemcpyDefault);
  }
  void copy(const Buffer& from, const Buffer& to, std::size_t offset, std::size_t size) override {
    write(to, offset, from.get(), size);
  }
  void finish() override { call("cudaDeviceSynchronize"); }

 private:
  template <class... Parameters>
  void call(const std::string& name, Parameters... arguments) const {
    const int status = runtime_.call(name, arguments...);
    if (status != 0) throw std::runtime_error(name + " failed with " + std::to_string(status));
  }

  SharedLibrary runtime_;
};

// The 16-bit dtypes go through the Ex functions, where each operand states its type, so that sums are made in float.
// The pointer mode and the arrays of pointers serve only the latest call that was bound.
class Cublas final : public Foreign {
 public:
  Cublas(SharedLibrary blas, SharedLibrary runtime) : Foreign(blas), memory_(runtime) {}

  Memory& memory() override { return memory_; }

  bool adapt(Case& c) const override {
    c.base = 1;
    return !c.row_major && !c.vary && Foreign::adapt(c);
  }

  Call bind(const Case& c, const Buffers& buffers, kiln_order order) override {
    // Making the handle here counts it in the first call, like opening Kiln's pack.
    if (!handle_ && library().call("cublasCreate_v2", &handle_) != 0) throw std::runtime_error("cublasCreate failed");
    // Results and rotations stay on the device, as Kiln's do, so no call waits for the host.
    library().call("cublasSetPointerMode_v2", handle_,
                   c.routine->find("alpha") ? kPointerModeHost : kPointerModeDevice);
    pointer_arrays_.clear();
    return Foreign::bind(c, buffers, order);
  }

 private:
  static bool is(const Case& c, Operation operation) { return c.routine->operation == operation; }
  static bool is_ex(const Case& c) { return about(c.dtype).bytes == 2; }
  static bool takes_pointer_arrays(const Case& c) {
    return c.routine->batching == (is(c, Operation::trsm) ? Batching::strided : Batching::listed);
  }

  // A name that cuBLAS lacks is simply not found.
  std::string symbol_name(const Case& c) const override {
    static const std::map<std::string_view, std::string> kEx = {{"?gemm", "Gemm"},
                                                                {"?gemm_f32", "Gemm"},
                                                                {"?gemmStridedBatched", "GemmStridedBatched"},
                                                                {"?gemmBatched", "GemmBatched"},
                                                                {"?axpy", "Axpy"},
                                                                {"?scal", "Scal"},
                                                                {"?dot", "Dot"},
                                                                {"%?nrm2", "Nrm2"}};
    if (is_ex(c)) return kEx.contains(c.routine->pattern) ? "cublas" + kEx.at(c.routine->pattern) + "Ex" : "";
    std::string name = c.name();
    name[0] = static_cast<char>(std::toupper(name[0]));
    if (is(c, Operation::omatcopy)) return "cublas" + name.substr(0, 1) + "geam";
    if (is(c, Operation::trsm) && takes_pointer_arrays(c)) return "cublas" + name.substr(0, 1) + "trsmBatched";
    return "cublas" + name + (c.routine->batching == Batching::none ? "_v2" : "");
  }

  void begin(const Site& site) override { site.arguments.add_pointer(handle_); }

  void add_flag(const Site& site, const Parameter& flag, char letter) override {
    const int place = cblas_code(flag, letter) % 10 - 1;
    site.arguments.add_int(flag.name == "uplo" ? 1 - place : place);
    if (!is(site.problem, Operation::omatcopy)) return;
    // geam computes C = alpha op(A) + beta B, and takes the sizes of C.
    site.arguments.add_int(0);
    site.arguments.add_int(site.operands[1].rows);
    site.arguments.add_int(site.operands[1].cols);
  }

  void add_integer(const Site& site, Index value) override {
    if (!is(site.problem, Operation::omatcopy)) site.arguments.add_int(value);
  }

  void add_scalar(const Site& site, const Parameter& /*scalar*/, kiln_dtype dtype, Number value) override {
    site.arguments.add_pointer(site.arguments.keep_numbers(about(dtype).compute, {value}));
    if (is_ex(site.problem) && !is(site.problem, Operation::gemm)) site.arguments.add_int(data_type(KILN_F32));
  }

  void add_operand(const Site& site, std::size_t operand) override {
    const Case& c = site.problem;
    if (operand == 0 && c.routine->has_result()) return;
    if (operand == 1 && is(c, Operation::omatcopy)) site.arguments.add_pointer(site.arguments.keep(Number()));
    // trmm and geam name their output apart from the input that it replaces.
    if (operand == 1 && (is(c, Operation::trmm) || is(c, Operation::omatcopy))) describe(site, operand);
    describe(site, operand);
  }

  void end(const Site& site) override {
    const Case& c = site.problem;
    if (c.routine->has_result()) describe(site, 0);
    if (c.routine->batching != Batching::none) site.arguments.add_int(c.batch);
    if (!is_ex(c)) return;
    if (!is(c, Operation::gemm)) return site.arguments.add_int(data_type(KILN_F32));
    site.arguments.add_int(kCompute32F);
    site.arguments.add_int(kGemmDefault);
  }

  void describe(const Site& site, std::size_t operand) {
    const Case& c = site.problem;
    const Operand& o = site.operands[operand];
    site.arguments.add_pointer(takes_pointer_arrays(c) ? pointer_array(site, operand) : address(site, operand));
    if (is_ex(c)) site.arguments.add_int(data_type(o.dtype));
    if (o.kind == Operand::vector) site.arguments.add_int(o.inc);
    if (o.kind == Operand::matrix && !(o.flags & KILN_PACKED)) site.arguments.add_int(o.ld);
    if (c.routine->batching == Batching::strided && !takes_pointer_arrays(c)) site.arguments.add_size(o.batch_stride);
  }

  void* pointer_array(const Site& site, std::size_t operand) {
    const Operand& o = site.operands[operand];
    std::vector<std::byte*> items(o.batch);
    for (Index i = 0; i < o.batch; ++i) items[i] = address(site, operand) + o.item_offset(i) * about(o.dtype).bytes;
    const std::size_t size = items.size() * sizeof(void*);
    const Buffer& array = pointer_arrays_.emplace_back(memory_.allocate(size));
    memory_.write(array, 0, static_cast<const void*>(items.data()), size);
    memory_.finish();
    return array.get();
  }

  CudaMemory memory_;
  void* handle_ = nullptr;
  Buffers pointer_arrays_;
};

}  // namespace

std::unique_ptr<Library> open_cublas() {
  const auto runtime = SharedLibrary::open("libcudart.so.13"), blas = SharedLibrary::open("libcublas.so.13");
  return runtime && blas ? std::make_unique<Cublas>(*blas, *runtime) : nullptr;
}

}  // namespace kiln::test
