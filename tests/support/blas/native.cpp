#include <dlfcn.h>

#include "library.hpp"

namespace kiln::test {
namespace {

constexpr std::size_t default_workspace = std::size_t{512} << 20;

thread_local std::set<const kiln_variant*>* recording = nullptr;

kiln_scalar to_scalar(Number value) { return {value.real(), value.imag()}; }

// An operand in each form that a routine may take it in.
struct Descriptor {
  kiln_matrix matrix;
  kiln_vector vector;
  kiln_slot slot;
  std::vector<Index> offsets;
};

Descriptor describe(const Case& c, const Operand& o, cl_mem buffer) {
  const bool banded = o.flags & KILN_BANDED;
  const Index batch_stride = c.routine->batching == Batching::strided ? o.batch_stride : 0;
  Descriptor descriptor = {{buffer, o.dtype, o.rows, o.cols, o.ld, o.offset, o.flags, banded ? o.below : 0,
                            banded ? o.above : 0, batch_stride},
                           {buffer, o.dtype, o.rows, o.inc, o.offset, o.flags},
                           {buffer, o.dtype, o.offset}};
  if (c.routine->batching != Batching::listed) return descriptor;
  for (Index item = 0; item < c.batch; ++item) descriptor.offsets.push_back(o.item_offset(item));
  return descriptor;
}

// A case in the terms of kiln/blas.h.
class NativeCall {
 public:
  NativeCall(const Case& c, const Buffers& buffers, const kiln_call& call, Buffer workspace = {})
      : case_(c), call_(call), workspace_(std::move(workspace)) {
    call_.workspace = as_mem(workspace_);
    case_.window.flip = c.mode == 'F';
    for (const Operand& operand : operands_of(c)) {
      operands_.push_back(describe(c, operand, buffers.empty() ? nullptr : as_mem(buffers[operands_.size()])));
    }
    // The rank-1 and rank-k updates name their input once; here it is passed again, as the second factor.
    const bool rank_k = c.routine->operation == Operation::syrk;
    if (rank_k || (c.routine->operation == Operation::ger && operands_.size() == 2)) {
      Descriptor second = operands_[0];
      const unsigned conjugate = c.routine->flags & KILN_HERMITIAN ? KILN_CONJUGATE : 0;
      second.matrix.flags ^= KILN_TRANSPOSE | conjugate;
      second.vector.flags ^= conjugate;
      operands_.insert(operands_.begin() + 1, second);
    }
    for (Index item = 0; item < (c.routine->batching == Batching::listed ? c.batch : 0); ++item) {
      alphas_.push_back(to_scalar(c.alpha_of(item)));
      betas_.push_back(to_scalar(c.beta_of(item)));
    }
  }

  int operator()() const {
    const Case& c = case_;
    const kiln_call* call = &call_;
    const kiln_scalar alpha = to_scalar(c.alpha), beta = to_scalar(c.beta);
    const kiln_side side = c.side == 'L' ? KILN_LEFT : KILN_RIGHT;
    const bool strided = c.routine->batching == Batching::strided, listed = c.routine->batching == Batching::listed;
    switch (c.routine->operation) {
      using enum Operation;
      case swap: return kiln_swap(call, vector(0), vector(1));
      case copy: return kiln_copy(call, vector(0), vector(1));
      case scal: return kiln_scal(call, alpha, vector(0));
      case scal_real: return kiln_scal_real(call, alpha.re, vector(0));
      case axpy:
        if (listed)
          return kiln_axpy_batched(call, c.batch, alphas_.data(), vector(0), offsets(0), vector(1), offsets(1));
        return kiln_axpy(call, alpha, vector(0), vector(1));
      case had: return kiln_had(call, alpha, vector(0), vector(1), beta, vector(2));
      case rot: return kiln_rot(call, vector(0), vector(1), alpha.re, beta.re);
      case rotm: return kiln_rotm(call, vector(0), vector(1), slot(2));
      case rotg: return kiln_rotg(call, slot(0), slot(1), slot(2), slot(3));
      case rotmg: return kiln_rotmg(call, slot(0), slot(1), slot(2), slot(3), slot(4));
      case dot: return kiln_dot(call, vector(1), vector(2), slot(0));
      case sdsdot: return kiln_dot_wide(call, alpha.re, vector(1), vector(2), slot(0));
      case dsdot: return kiln_dot_wide(call, 0, vector(1), vector(2), slot(0));
      case nrm2: return kiln_nrm2(call, vector(1), slot(0));
      case asum: return kiln_asum(call, vector(1), slot(0));
      case sum: return kiln_sum(call, vector(1), slot(0));
      case find: return kiln_find(call, c.routine->extreme, vector(1), c.base, slot(0));
      case gemv: return kiln_gemv(call, alpha, matrix(0), vector(1), beta, vector(2));
      case trmv: return kiln_trmv(call, matrix(0), vector(1));
      case trsv: return kiln_trsv(call, matrix(0), vector(1));
      case ger: return kiln_ger(call, alpha, vector(0), vector(1), matrix(2));
      case syr2: return kiln_syr2(call, alpha, vector(0), vector(1), matrix(2));
      case gemm:
      case symm:
      case syrk:
        if (strided) return kiln_gemm_strided(call, c.batch, alpha, matrix(0), matrix(1), beta, matrix(2));
        if (listed) {
          return kiln_gemm_batched(call, c.batch, alphas_.data(), matrix(0), offsets(0), matrix(1), offsets(1),
                                   betas_.data(), matrix(2), offsets(2));
        }
        if (side == KILN_RIGHT) return kiln_gemm(call, alpha, matrix(1), matrix(0), beta, matrix(2));
        return kiln_gemm(call, alpha, matrix(0), matrix(1), beta, matrix(2));
      case syr2k: return kiln_syr2k(call, alpha, matrix(0), matrix(1), beta, matrix(2));
      case trmm: return kiln_trmm(call, side, alpha, matrix(0), matrix(1));
      case trsm:
        if (strided) return kiln_trsm_strided(call, c.batch, side, alpha, matrix(0), matrix(1));
        return kiln_trsm(call, side, alpha, matrix(0), matrix(1));
      case omatcopy: return kiln_omatcopy(call, alpha, matrix(0), matrix(1));
      case im2col: return kiln_im2col(call, &c.window, slot(0), slot(1));
      case col2im: return kiln_col2im(call, &c.window, slot(0), slot(1));
      case convgemm: return kiln_convgemm(call, &c.window, c.m, c.n, slot(0), slot(1), slot(2));
    }
    return KILN_INVALID_ARGUMENT;
  }

 private:
  const kiln_matrix* matrix(int i) const { return &operands_[i].matrix; }
  const kiln_vector* vector(int i) const { return &operands_[i].vector; }
  const kiln_slot* slot(int i) const { return &operands_[i].slot; }
  const Index* offsets(int i) const { return operands_[i].offsets.data(); }

  Case case_;
  kiln_call call_;
  Buffer workspace_;
  std::vector<Descriptor> operands_;
  std::vector<kiln_scalar> alphas_, betas_;
};

}  // namespace

Native::Native(const Device& device, const std::string& pack) : memory_(device) {
  kiln_blas* blas = nullptr;
  if (kiln_blas_open(device.context(), device.id(), pack.empty() ? nullptr : pack.c_str(), &blas) != KILN_OK) {
    throw std::runtime_error(kiln_last_error()->message);
  }
  blas_ = {blas, kiln_blas_close};
}

void Native::limit_workspace(const Case& c) {
  if (c.workspace != limit_) kiln_blas_limit_workspace(blas_.get(), c.workspace < 0 ? default_workspace : c.workspace);
  limit_ = c.workspace;
}

std::size_t Native::workspace_needed(const Case& c) {
  limit_workspace(c);
  std::size_t size = 0;
  const int status = NativeCall(c, {}, {blas_.get(), {memory_.queue()}, nullptr, &size})();
  if (status != KILN_OK) throw Mismatch("asking for the workspace failed: " + explain(status));
  if (size > (c.workspace < 0 ? default_workspace : c.workspace)) {
    throw Mismatch("it asks for " + std::to_string(size) + " bytes of workspace");
  }
  return size;
}

Call Native::bind(const Case& c, const Buffers& buffers, kiln_order order) {
  if (!order.queue) order.queue = memory_.queue();
  limit_workspace(c);
  Buffer workspace;
  if (c.own) {
    // All ones is a NaN in every dtype, and no counter's starting value.
    const std::vector<std::byte> dirt(std::max<std::size_t>(1, workspace_needed(c)), std::byte{0xff});
    workspace = memory_.allocate(dirt.size());
    memory_.write(workspace, 0, dirt.data(), dirt.size());
    memory_.finish();
  }
  return NativeCall(c, buffers, {blas_.get(), order}, workspace);
}

std::vector<const kiln_variant*> Native::variants() const {
  std::vector<const kiln_variant*> all;
  while (const kiln_variant* variant = kiln_variant_at(loader(), all.size())) all.push_back(variant);
  return all;
}

std::set<const kiln_variant*> Native::selections(const Case& c) {
  limit_workspace(c);
  std::set<const kiln_variant*> made;
  std::size_t size = 0;
  const NativeCall call(c, {}, {blas_.get(), {memory_.queue()}, nullptr, &size});
  recording = &made;
  const int status = call();
  recording = nullptr;
  if (status != KILN_OK) made.clear();
  return made;
}

}  // namespace kiln::test

// Stands between the planners and the loader. That tells the tests which cases can reach which variant, with no list
// of families here to keep in step with the library.
kiln_status kiln_select(kiln_library* library, const kiln_problem* problem, size_t skip, const kiln_variant** variant) {
  static const auto loaders = reinterpret_cast<decltype(&kiln_select)>(dlsym(RTLD_NEXT, "kiln_select"));
  const kiln_status status = loaders(library, problem, skip, variant);
  if (kiln::test::recording && status == KILN_OK) kiln::test::recording->insert(*variant);
  return status;
}
