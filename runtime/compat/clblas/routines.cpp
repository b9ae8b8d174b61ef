// The BLAS routines of libclBLAS.so.2, and its set-up.
#include "common/routines.hpp"

#include <atomic>

#include "common/entry_point.hpp"
#include "common/queue_call.hpp"
#include "exported.hpp"

namespace kiln::compat {
namespace {

std::atomic<bool> is_set_up;

constexpr StatusCodes clblas_codes{.slot = {clblasInvalidVecY, clblasInvalidValue, clblasInsufficientMemVecY},
                                   .no_pack = clblasBuildProgramFailure,
                                   .bad_pack = clblasBuildProgramFailure,
                                   .no_double = clblasInvalidDevice};

class ClblasCall final : public QueueCall {
 public:
  ClblasCall(kiln_dtype type, Arguments arguments) : QueueCall(type, 1, arguments, clblas_codes) {}

  using QueueCall::read;

  template <class Option>
    requires std::is_enum_v<Option>
  Option read(As<Option> option) {
    return choose(choices(option), next().integer);
  }
  Diagonal read(As<Diagonal>) { return choose(std::array{Diagonal::unit, Diagonal::non_unit}, next().integer); }

 private:
  void mismatched_transpose() override { has_invalid_value_ = true; }

  int begin() override {
    if (!is_set_up) return clblasNotInitialized;
    // Counting from the end passes over a scratch buffer.
    position_ = static_cast<int>(arguments_.size()) - 5;
    const Index queue_count = next().integer;
    const auto* queues = static_cast<const cl_command_queue*>(next().pointer);
    const auto wait_count = static_cast<cl_uint>(next().integer);
    const auto* wait_list = static_cast<const cl_event*>(next().pointer);
    events_ = static_cast<cl_event*>(next().pointer);

    if (queue_count == 0 || !queues) return clblasInvalidValue;
    if (wait_count != 0 && !wait_list) return clblasInvalidEventWaitList;
    queues_ = {queues, static_cast<size_t>(queue_count)};
    if (const int refusal = check_other_queues()) return refusal;
    cl_event* done = !events_ && queue_count > 1 ? &private_event_ : events_;
    return begin_on({queues[0], wait_count, wait_count != 0 ? wait_list : nullptr, done});
  }

  int check_other_queues() const {
    for (cl_command_queue queue : queues_.subspan(1)) {
      cl_context first = nullptr;
      cl_context other = nullptr;
      if (context_of(queues_[0], first) || context_of(queue, other)) return clblasInvalidCommandQueue;
      if (other != first) return clblasInvalidContext;
    }
    return clblasSuccess;
  }

  // The other queues wait for the first, so that whichever the program finishes or goes on with has the result.
  int end(kiln_status status) override {
    if (status != KILN_OK || queues_.size() == 1) return QueueCall::end(status);
    const Event released(private_event_);
    cl_int error = clFlush(queues_[0]);
    for (size_t i = 1; i < queues_.size() && error == CL_SUCCESS; ++i) {
      error = clEnqueueBarrierWithWaitList(queues_[i], 1, native_.order.event, events_ ? &events_[i] : nullptr);
    }
    return error;
  }

  std::span<const cl_command_queue> queues_;
  cl_event* events_ = nullptr;
  cl_event private_event_ = nullptr;
};

template <auto routine>
[[gnu::noinline]] clblasStatus run(kiln_dtype dtype, Arguments arguments) try {
  ClblasCall call(dtype, arguments);
  return static_cast<clblasStatus>(dispatch(call, routine));
} catch (const std::exception&) {
  return clblasOutOfHostMemory;
}

}  // namespace
}  // namespace kiln::compat

namespace compat = kiln::compat;

clblasStatus clblasGetVersion(cl_uint* major, cl_uint* minor, cl_uint* patch) {
  if (major) *major = 2;
  if (minor) *minor = 12;
  if (patch) *patch = 0;
  return clblasSuccess;
}

clblasStatus clblasSetup() {
  compat::is_set_up = true;
  return clblasSuccess;
}

void clblasTeardown() {
  compat::is_set_up = false;
  compat::drop_handles();
}

// The arguments after the dtype are the number of parameters in clBLAS.h, and the routine.
#define ROUTINE(name, dtype, count, routine)                                  \
  clblasStatus clblas##name(KILN_PARAMETERS(count, decltype(clblas##name))) { \
    return compat::run<compat::routine>(dtype, {KILN_ARGUMENTS(count)});      \
  }
#define REAL(s_name, d_name, ...) ROUTINE(s_name, KILN_F32, __VA_ARGS__) ROUTINE(d_name, KILN_F64, __VA_ARGS__)
#define COMPLEX(c_name, z_name, ...) ROUTINE(c_name, KILN_C32, __VA_ARGS__) ROUTINE(z_name, KILN_C64, __VA_ARGS__)
#define SD(name, ...) REAL(S##name, D##name, __VA_ARGS__)
#define CZ(name, ...) COMPLEX(C##name, Z##name, __VA_ARGS__)
#define ALL(name, ...) SD(name, __VA_ARGS__) CZ(name, __VA_ARGS__)

ALL(swap, 12, swap)
ALL(copy, 12, copy)
ALL(scal, 10, scal)
COMPLEX(Csscal, Zdscal, 10, scal_real)
ALL(axpy, 13, axpy)
SD(dot, 15, dot)
CZ(dotu, 15, dot)
CZ(dotc, 15, dotc)
SD(nrm2, 12, nrm2)
COMPLEX(Scnrm2, Dznrm2, 12, nrm2)
SD(asum, 12, asum)
COMPLEX(Scasum, Dzasum, 12, asum)
REAL(iSamax, iDamax, 12, find<KILN_AMAX>)
COMPLEX(iCamax, iZamax, 12, find<KILN_AMAX>)
ALL(rotg, 13, rotg)
SD(rotmg, 15, rotmg)
SD(rot, 14, rot)
COMPLEX(Csrot, Zdrot, 14, rot)
SD(rotm, 14, rotm)

ALL(gemv, 20, gemv)
ALL(gbmv, 22, gbmv)
SD(symv, 19, symv)
CZ(hemv, 19, symv)
SD(sbmv, 20, sbmv)
CZ(hbmv, 20, sbmv)
SD(spmv, 18, spmv)
CZ(hpmv, 18, spmv)
ALL(trmv, 17, trmv)
ALL(tbmv, 18, tbmv)
ALL(tpmv, 16, tpmv)
ALL(trsv, 16, trsv)
ALL(tbsv, 17, tbsv)
ALL(tpsv, 15, tpsv)
SD(ger, 18, ger)
CZ(geru, 18, ger)
CZ(gerc, 18, gerc)
SD(syr, 15, syr)
CZ(her, 15, syr)
SD(spr, 14, spr)
CZ(hpr, 14, spr)
SD(syr2, 18, syr2)
CZ(her2, 18, syr2)
SD(spr2, 17, spr2)
CZ(hpr2, 17, spr2)

ALL(gemm, 22, gemm)
ALL(symm, 21, symm)
CZ(hemm, 21, hemm)
ALL(syrk, 18, syrk)
CZ(herk, 18, herk)
ALL(syr2k, 21, syr2k)
CZ(her2k, 21, her2k)
ALL(trmm, 19, trmm)
ALL(trsm, 19, trsm)
