#include "openblas.hpp"

#include "support/blas/foreign.hpp"

namespace kiln::test {
namespace {

constexpr const char* kFile = "libopenblas.so.0";

// A loop of direct calls of Fortran's gemm. Going through libffi for each item would cost more than a tiny product.
Call gemm_loop(void* function, const Case& c, const Buffers& buffers) {
  using Gemm = void (*)(const char*, const char*, const int*, const int*, const int*, const void*, const void*,
                        const int*, const void*, const int*, const void*, void*, const int*);
  const std::vector<Operand> o = operands_of(c);
  std::array<std::byte, sizeof(Number)> alpha{}, beta{};
  store(c.dtype, c.alpha, alpha.data());
  store(c.dtype, c.beta, beta.data());
  return [=] {
    const int m = c.m, n = c.n, k = c.k, lda = o[0].ld, ldb = o[1].ld, ldc = o[2].ld;
    const std::size_t size = about(c.dtype).bytes;
    for (Index item = 0; item < c.batch; ++item) {
      const auto at = [&](int i) { return as_bytes(buffers[i]) + (o[i].offset + o[i].item_offset(item)) * size; };
      reinterpret_cast<Gemm>(function)(&c.transa, &c.transb, &m, &n, &k, alpha.data(), at(0), &lda, at(1), &ldb,
                                       beta.data(), at(2), &ldc);
    }
    return 0;
  };
}

class Openblas final : public Library {
 public:
  Openblas(SharedLibrary library, std::unique_ptr<Library> cblas) : library_(library), cblas_(std::move(cblas)) {}

  Memory& memory() override { return cblas_->memory(); }
  bool adapt(Case& c) const override { return cblas_->adapt(c); }

  Call bind(const Case& c, const Buffers& buffers, kiln_order order) override {
    if (c.routine->pattern != "?gemmStridedBatched" || c.row_major) return cblas_->bind(c, buffers, order);
    return gemm_loop(library_.symbol(about(c.dtype).letter + std::string("gemm_")), c, buffers);
  }

 private:
  SharedLibrary library_;
  std::unique_ptr<Library> cblas_;
};

}  // namespace

std::unique_ptr<Library> open_openblas(const Device& device) {
  const auto library = SharedLibrary::open(kFile);
  return library ? std::make_unique<Openblas>(*library, open_peer("cblas", device, kFile)) : nullptr;
}

}  // namespace kiln::test
