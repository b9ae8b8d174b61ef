// The routines of libclblast.so.1. Each has a C function and a specialisation of a C++ template.
#include "call.hpp"
#include "common/entry_point.hpp"
#include "signatures.hpp"

namespace compat = kiln::compat;
using compat::run;

namespace clblast {

using Float2 = std::complex<float>;
using Double2 = std::complex<double>;

// NOLINTBEGIN(bugprone-macro-parentheses)

// The last argument is the template with its arguments: as C++ has them, or with OpenCL's complex types for C.
#define IN_CXX(dtype, routine, count, ...)                                   \
  template <>                                                                \
  [[gnu::visibility("default")]]                                             \
  StatusCode __VA_ARGS__(KILN_PARAMETERS(count, decltype(__VA_ARGS__))) {    \
    return StatusCode{run<compat::routine>(dtype, {KILN_ARGUMENTS(count)})}; \
  }
#define IN_C(symbol, dtype, routine, count, ...)                                \
  KILN_API int CLBlast##symbol(KILN_PARAMETERS(count, decltype(__VA_ARGS__))) { \
    return run<compat::routine>(dtype, {KILN_ARGUMENTS(count)});                \
  }
#define IN_BOTH(symbol, dtype, CxxType, CType, Template, count, routine) \
  IN_CXX(dtype, routine, count, Template<CxxType>)                       \
  IN_C(symbol, dtype, routine, count, Template<CType>)

#define S(symbol, ...) IN_BOTH(symbol, KILN_F32, float, float, __VA_ARGS__)
#define D(symbol, ...) IN_BOTH(symbol, KILN_F64, double, double, __VA_ARGS__)
#define H(symbol, ...) IN_BOTH(symbol, KILN_F16, cl_half, cl_half, __VA_ARGS__)
#define C(symbol, ...) IN_BOTH(symbol, KILN_C32, Float2, cl_float2, __VA_ARGS__)
#define Z(symbol, ...) IN_BOTH(symbol, KILN_C64, Double2, cl_double2, __VA_ARGS__)

// Sets of dtypes. The arguments are the C name, the C++ template, its number of parameters, and the routine.
#define SD(name, ...) S(S##name, __VA_ARGS__) D(D##name, __VA_ARGS__)
#define CZ(name, ...) C(C##name, __VA_ARGS__) Z(Z##name, __VA_ARGS__)
#define SDH(name, ...) SD(name, __VA_ARGS__) H(H##name, __VA_ARGS__)
#define SDCZ(name, ...) SD(name, __VA_ARGS__) CZ(name, __VA_ARGS__)
#define ALL(name, ...) SDH(name, __VA_ARGS__) CZ(name, __VA_ARGS__)
#define REDUCTION(name, ...) SDH(name, __VA_ARGS__) C(Sc##name, __VA_ARGS__) Z(Dz##name, __VA_ARGS__)
#define REAL_SEARCH(name, ...) S(iS##name, __VA_ARGS__) D(iD##name, __VA_ARGS__) H(iH##name, __VA_ARGS__)
#define SEARCH(name, ...) REAL_SEARCH(name, __VA_ARGS__) C(iC##name, __VA_ARGS__) Z(iZ##name, __VA_ARGS__)
#define CZ_BY_REAL(name, ...) \
  IN_BOTH(C##name, KILN_C32, float, float, __VA_ARGS__) IN_BOTH(Z##name, KILN_C64, double, double, __VA_ARGS__)

// C spells gemm with and without a workspace, and takes the workspace's size through a pointer.
#define GEMM_FORMS(letter, dtype, CxxType, CType)                                                                     \
  IN_C(letter##gemm, dtype, gemm, 19, Gemm<CType>)                                                                    \
  template <>                                                                                                         \
  [[gnu::visibility("default")]]                                                                                      \
  StatusCode GemmTempBufferSize<CxxType>(KILN_PARAMETERS(13, decltype(GemmTempBufferSize<CxxType>)), size_t& bytes) { \
    return StatusCode{run<compat::gemm_workspace>(dtype, {KILN_ARGUMENTS(13), &bytes})};                              \
  }                                                                                                                   \
  KILN_API int CLBlast##letter##GemmTempBufferSize(KILN_PARAMETERS(13, decltype(GemmTempBufferSize<CType>)),          \
                                                   size_t* bytes) {                                                   \
    return run<compat::gemm_workspace>(dtype, {KILN_ARGUMENTS(13), bytes});                                           \
  }

// NOLINTEND(bugprone-macro-parentheses)

SD(rotg, Rotg, 10, rotg)
SD(rotmg, Rotmg, 12, rotmg)
SD(rot, Rot, 11, rot)
SD(rotm, Rotm, 11, rotm)
ALL(swap, Swap, 9, swap)
ALL(scal, Scal, 7, scal)
ALL(copy, Copy, 9, copy)
ALL(axpy, Axpy, 10, axpy)
SDH(dot, Dot, 11, dot)
CZ(dotu, Dotu, 11, dot)
CZ(dotc, Dotc, 11, dotc)
REDUCTION(nrm2, Nrm2, 8, real_among_elements<compat::nrm2>)
REDUCTION(asum, Asum, 8, real_among_elements<compat::asum>)
REDUCTION(sum, Sum, 8, sum)
SEARCH(amax, Amax, 8, find<KILN_AMAX>)
SEARCH(amin, Amin, 8, find<KILN_AMIN>)
SEARCH(max, Max, 8, find<KILN_MAX>)
SEARCH(min, Min, 8, find<KILN_MIN>)

ALL(gemv, Gemv, 17, gemv)
ALL(gbmv, Gbmv, 19, gbmv)
SDH(symv, Symv, 16, symv)
CZ(hemv, Hemv, 16, symv)
SDH(sbmv, Sbmv, 17, sbmv)
CZ(hbmv, Hbmv, 17, sbmv)
SDH(spmv, Spmv, 15, spmv)
CZ(hpmv, Hpmv, 15, spmv)
ALL(trmv, Trmv, 13, trmv)
ALL(tbmv, Tbmv, 14, tbmv)
ALL(tpmv, Tpmv, 12, tpmv)
SDCZ(trsv, Trsv, 13, trsv)
SDCZ(tbsv, Tbsv, 14, tbsv)
SDCZ(tpsv, Tpsv, 12, tpsv)
SDH(ger, Ger, 15, ger)
CZ(geru, Geru, 15, ger)
CZ(gerc, Gerc, 15, gerc)
SDH(syr, Syr, 12, syr)
CZ_BY_REAL(her, Her, 12, syr)
SDH(spr, Spr, 11, spr)
CZ_BY_REAL(hpr, Hpr, 11, spr)
SDH(syr2, Syr2, 15, syr2)
CZ(her2, Her2, 15, syr2)
SDH(spr2, Spr2, 14, spr2)
CZ(hpr2, Hpr2, 14, spr2)

ALL(gemmWithTempBuffer, Gemm, 20, gemm)
GEMM_FORMS(S, KILN_F32, float, float)
GEMM_FORMS(D, KILN_F64, double, double)
GEMM_FORMS(H, KILN_F16, cl_half, cl_half)
GEMM_FORMS(C, KILN_C32, Float2, cl_float2)
GEMM_FORMS(Z, KILN_C64, Double2, cl_double2)
ALL(symm, Symm, 18, symm)
CZ(hemm, Hemm, 18, hemm)
ALL(syrk, Syrk, 15, syrk)
CZ_BY_REAL(herk, Herk, 15, herk)
ALL(syr2k, Syr2k, 18, syr2k)
IN_CXX(KILN_C32, her2k, 18, Her2k<Float2, float>)
IN_CXX(KILN_C64, her2k, 18, Her2k<Double2, double>)
IN_C(Cher2k, KILN_C32, her2k, 18, Her2k<cl_float2, float>)
IN_C(Zher2k, KILN_C64, her2k, 18, Her2k<cl_double2, double>)
ALL(trmm, Trmm, 16, trmm)
SDCZ(trsm, Trsm, 16, trsm)

ALL(had, Had, 14, had)
ALL(omatcopy, Omatcopy, 13, omatcopy)
ALL(im2col, Im2col, 18, rearrange<kiln_im2col>)
ALL(col2im, Col2im, 18, rearrange<kiln_col2im>)
SDH(convgemm, Convgemm, 22, convgemm)
ALL(axpyBatched, AxpyBatched, 11, axpy_batched)
ALL(gemmBatched, GemmBatched, 20, gemm_batched)
ALL(gemmStridedBatched, GemmStridedBatched, 23, gemm_strided)

}  // namespace clblast
