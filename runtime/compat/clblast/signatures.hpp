// CLBlast's C++ routines, as far as they show in symbol names. The C functions have the same parameters.
#pragma once

#include <kiln/kiln.h>

#pragma GCC visibility push(default)
namespace clblast {

enum class StatusCode;
enum class Layout;
enum class Transpose;
enum class Triangle;
enum class Diagonal;
enum class Side;
enum class KernelMode;

// Groups of parameters that recur. A step is an increment or a leading dimension.
#define SLOT cl_mem, size_t                             /*offset*/
#define ARRAY cl_mem, size_t /*offset*/, size_t         /*step*/
#define BATCH cl_mem, const size_t* /*offsets*/, size_t /*step*/
#define STRIDED_BATCH ARRAY, size_t                     /*stride*/
#define PAIR size_t /*height*/, size_t                  /*width*/
#define WINDOW KernelMode, size_t /*channels*/, PAIR /*image*/, PAIR /*kernel*/, PAIR /*pad*/, PAIR /*stride*/, PAIR
#define QUEUE cl_command_queue*, cl_event*

// clang-format off
template <class T> StatusCode Rotg(SLOT, SLOT, SLOT, SLOT, QUEUE);
template <class T> StatusCode Rotmg(SLOT, SLOT, SLOT, SLOT, SLOT, QUEUE);
template <class T> StatusCode Rot(size_t n, ARRAY, ARRAY, T cos, T sin, QUEUE);
template <class T> StatusCode Rotm(size_t n, ARRAY, ARRAY, SLOT, QUEUE);
template <class T> StatusCode Swap(size_t n, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Scal(size_t n, T alpha, ARRAY, QUEUE);
template <class T> StatusCode Copy(size_t n, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Axpy(size_t n, T alpha, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Dot(size_t n, SLOT, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Dotu(size_t n, SLOT, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Dotc(size_t n, SLOT, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Nrm2(size_t n, SLOT, ARRAY, QUEUE);
template <class T> StatusCode Asum(size_t n, SLOT, ARRAY, QUEUE);
template <class T> StatusCode Sum(size_t n, SLOT, ARRAY, QUEUE);
template <class T> StatusCode Amax(size_t n, SLOT, ARRAY, QUEUE);
template <class T> StatusCode Amin(size_t n, SLOT, ARRAY, QUEUE);
template <class T> StatusCode Max(size_t n, SLOT, ARRAY, QUEUE);
template <class T> StatusCode Min(size_t n, SLOT, ARRAY, QUEUE);

template <class T> StatusCode Gemv(Layout, Transpose, size_t m, size_t n, T alpha, ARRAY, ARRAY, T beta, ARRAY, QUEUE);
template <class T> StatusCode Gbmv(Layout, Transpose, size_t m, size_t n, size_t kl, size_t ku, T alpha, ARRAY, ARRAY,
                                   T beta, ARRAY, QUEUE);
template <class T> StatusCode Symv(Layout, Triangle, size_t n, T alpha, ARRAY, ARRAY, T beta, ARRAY, QUEUE);
template <class T> StatusCode Hemv(Layout, Triangle, size_t n, T alpha, ARRAY, ARRAY, T beta, ARRAY, QUEUE);
template <class T> StatusCode Sbmv(Layout, Triangle, size_t n, size_t k, T alpha, ARRAY, ARRAY, T beta, ARRAY, QUEUE);
template <class T> StatusCode Hbmv(Layout, Triangle, size_t n, size_t k, T alpha, ARRAY, ARRAY, T beta, ARRAY, QUEUE);
template <class T> StatusCode Spmv(Layout, Triangle, size_t n, T alpha, SLOT, ARRAY, T beta, ARRAY, QUEUE);
template <class T> StatusCode Hpmv(Layout, Triangle, size_t n, T alpha, SLOT, ARRAY, T beta, ARRAY, QUEUE);
template <class T> StatusCode Trmv(Layout, Triangle, Transpose, Diagonal, size_t n, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Trsv(Layout, Triangle, Transpose, Diagonal, size_t n, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Tbmv(Layout, Triangle, Transpose, Diagonal, size_t n, size_t k, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Tbsv(Layout, Triangle, Transpose, Diagonal, size_t n, size_t k, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Tpmv(Layout, Triangle, Transpose, Diagonal, size_t n, SLOT, ARRAY, QUEUE);
template <class T> StatusCode Tpsv(Layout, Triangle, Transpose, Diagonal, size_t n, SLOT, ARRAY, QUEUE);
template <class T> StatusCode Ger(Layout, size_t m, size_t n, T alpha, ARRAY, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Geru(Layout, size_t m, size_t n, T alpha, ARRAY, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Gerc(Layout, size_t m, size_t n, T alpha, ARRAY, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Syr(Layout, Triangle, size_t n, T alpha, ARRAY, ARRAY, QUEUE);
template <class Real> StatusCode Her(Layout, Triangle, size_t n, Real alpha, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Spr(Layout, Triangle, size_t n, T alpha, ARRAY, SLOT, QUEUE);
template <class Real> StatusCode Hpr(Layout, Triangle, size_t n, Real alpha, ARRAY, SLOT, QUEUE);
template <class T> StatusCode Syr2(Layout, Triangle, size_t n, T alpha, ARRAY, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Her2(Layout, Triangle, size_t n, T alpha, ARRAY, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Spr2(Layout, Triangle, size_t n, T alpha, ARRAY, ARRAY, SLOT, QUEUE);
template <class T> StatusCode Hpr2(Layout, Triangle, size_t n, T alpha, ARRAY, ARRAY, SLOT, QUEUE);

template <class T> StatusCode Gemm(Layout, Transpose, Transpose, size_t m, size_t n, size_t k, T alpha, ARRAY, ARRAY,
                                   T beta, ARRAY, QUEUE, cl_mem workspace);
template <class T> StatusCode Symm(Layout, Side, Triangle, size_t m, size_t n, T alpha, ARRAY, ARRAY, T beta, ARRAY,
                                   QUEUE);
template <class T> StatusCode Hemm(Layout, Side, Triangle, size_t m, size_t n, T alpha, ARRAY, ARRAY, T beta, ARRAY,
                                   QUEUE);
template <class T> StatusCode Syrk(Layout, Triangle, Transpose, size_t n, size_t k, T alpha, ARRAY, T beta, ARRAY,
                                   QUEUE);
template <class Real> StatusCode Herk(Layout, Triangle, Transpose, size_t n, size_t k, Real alpha, ARRAY, Real beta,
                                      ARRAY, QUEUE);
template <class T> StatusCode Syr2k(Layout, Triangle, Transpose, size_t n, size_t k, T alpha, ARRAY, ARRAY, T beta,
                                    ARRAY, QUEUE);
template <class T, class Real> StatusCode Her2k(Layout, Triangle, Transpose, size_t n, size_t k, T alpha, ARRAY, ARRAY,
                                                Real beta, ARRAY, QUEUE);
template <class T> StatusCode Trmm(Layout, Side, Triangle, Transpose, Diagonal, size_t m, size_t n, T alpha, ARRAY,
                                   ARRAY, QUEUE);
template <class T> StatusCode Trsm(Layout, Side, Triangle, Transpose, Diagonal, size_t m, size_t n, T alpha, ARRAY,
                                   ARRAY, QUEUE);

template <class T> StatusCode Had(size_t n, T alpha, ARRAY, ARRAY, T beta, ARRAY, QUEUE);
template <class T> StatusCode Omatcopy(Layout, Transpose, size_t m, size_t n, T alpha, ARRAY, ARRAY, QUEUE);
template <class T> StatusCode Im2col(WINDOW, SLOT, SLOT, QUEUE);
template <class T> StatusCode Col2im(WINDOW, SLOT, SLOT, QUEUE);
template <class T> StatusCode Convgemm(WINDOW, size_t kernels, size_t images, SLOT, SLOT, SLOT, QUEUE);
template <class T> StatusCode AxpyBatched(size_t n, const T* alphas, BATCH, BATCH, size_t count, QUEUE);
template <class T> StatusCode GemmBatched(Layout, Transpose, Transpose, size_t m, size_t n, size_t k, const T* alphas,
                                          BATCH, BATCH, const T* betas, BATCH, size_t count, QUEUE);
template <class T> StatusCode GemmStridedBatched(Layout, Transpose, Transpose, size_t m, size_t n, size_t k, T alpha,
                                                 STRIDED_BATCH, STRIDED_BATCH, T beta, STRIDED_BATCH, size_t count,
                                                 QUEUE);
template <class T> StatusCode GemmTempBufferSize(Layout, Transpose, Transpose, size_t m, size_t n, size_t k,
                                                 size_t a_offset, size_t a_ld, size_t b_offset, size_t b_ld,
                                                 size_t c_offset, size_t c_ld, cl_command_queue*, size_t& bytes);
// clang-format on

}  // namespace clblast
#pragma GCC visibility pop
