/* The interface of clBLAS 2.12, as Kiln's libclBLAS.so.2 provides it.
 *
 * Offsets, increments and leading dimensions count elements. A routine runs on the first of its queues, after the
 * events of its wait list, and the other queues wait for it. If `events` is not null it receives an event for each
 * queue. Scratch buffers are not used and may be null. */
#ifndef CLBLAS_H_
#define CLBLAS_H_

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef cl_float2 FloatComplex;
typedef cl_double2 DoubleComplex;

static __inline FloatComplex floatComplex(float re, float im) {
  const FloatComplex number = {{re, im}};
  return number;
}

static __inline DoubleComplex doubleComplex(double re, double im) {
  const DoubleComplex number = {{re, im}};
  return number;
}

#define CREAL(number) ((number).s[0])
#define CIMAG(number) ((number).s[1])

typedef enum clblasOrder_ { clblasRowMajor, clblasColumnMajor } clblasOrder;
typedef enum clblasTranspose_ { clblasNoTrans, clblasTrans, clblasConjTrans } clblasTranspose;
typedef enum clblasUplo_ { clblasUpper, clblasLower } clblasUplo;
typedef enum clblasDiag_ { clblasUnit, clblasNonUnit } clblasDiag;
typedef enum clblasSide_ { clblasLeft, clblasRight } clblasSide;

/* Any other OpenCL error is passed on as it is. */
typedef enum clblasStatus_ {
  clblasSuccess = CL_SUCCESS,
  clblasCompilerNotAvailable = CL_COMPILER_NOT_AVAILABLE,
  clblasOutOfResources = CL_OUT_OF_RESOURCES,
  clblasOutOfHostMemory = CL_OUT_OF_HOST_MEMORY,
  clblasBuildProgramFailure = CL_BUILD_PROGRAM_FAILURE, /* no usable pack; the cause is printed */
  clblasInvalidValue = CL_INVALID_VALUE,
  clblasInvalidDevice = CL_INVALID_DEVICE, /* it has no double precision */
  clblasInvalidContext = CL_INVALID_CONTEXT,
  clblasInvalidCommandQueue = CL_INVALID_COMMAND_QUEUE,
  clblasInvalidMemObject = CL_INVALID_MEM_OBJECT,
  clblasInvalidEventWaitList = CL_INVALID_EVENT_WAIT_LIST,
  clblasInvalidOperation = CL_INVALID_OPERATION,

  clblasNotImplemented = -1024, /* the packs hold no kernel for the call */
  clblasNotInitialized = -1023,
  clblasInvalidMatA = -1022,
  clblasInvalidMatB = -1021,
  clblasInvalidMatC = -1020,
  clblasInvalidVecX = -1019,
  clblasInvalidVecY = -1018, /* also for a result, or a rotation's parameters */
  clblasInvalidDim = -1017,
  clblasInvalidLeadDimA = -1016,
  clblasInvalidLeadDimB = -1015,
  clblasInvalidLeadDimC = -1014,
  clblasInvalidIncX = -1013,
  clblasInvalidIncY = -1012,
  clblasInsufficientMemMatA = -1011,
  clblasInsufficientMemMatB = -1010,
  clblasInsufficientMemMatC = -1009,
  clblasInsufficientMemVecX = -1008,
  clblasInsufficientMemVecY = -1007 /* also for a result, or a rotation's parameters */
} clblasStatus;

clblasStatus clblasGetVersion(cl_uint* major, cl_uint* minor, cl_uint* patch);
/* Needed before any BLAS routine. Calls are not counted: one clblasTeardown undoes any number of them. */
clblasStatus clblasSetup(void);
/* Releases all kernels, workspace and contexts. Work that is already enqueued completes. */
void clblasTeardown(void);

/* Groups of parameters that recur. */
#define CLBLAS_AT(name) cl_mem name, size_t name##_offset
#define CLBLAS_VECTOR(name) CLBLAS_AT(name), int inc##name
#define CLBLAS_MATRIX(name) CLBLAS_AT(name), size_t ld##name
#define CLBLAS_WAIT_LIST cl_uint wait_count, const cl_event *wait_list
#define CLBLAS_QUEUES cl_uint queue_count, cl_command_queue *queues, CLBLAS_WAIT_LIST, cl_event *events

/* Level 1. The result of iamax is a cl_uint that counts from 1. */

#define CLBLAS_SWAP size_t n, CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), CLBLAS_QUEUES
clblasStatus clblasSswap(CLBLAS_SWAP);
clblasStatus clblasDswap(CLBLAS_SWAP);
clblasStatus clblasCswap(CLBLAS_SWAP);
clblasStatus clblasZswap(CLBLAS_SWAP);
clblasStatus clblasScopy(CLBLAS_SWAP);
clblasStatus clblasDcopy(CLBLAS_SWAP);
clblasStatus clblasCcopy(CLBLAS_SWAP);
clblasStatus clblasZcopy(CLBLAS_SWAP);

#define CLBLAS_SCAL(T) size_t n, T alpha, CLBLAS_VECTOR(x), CLBLAS_QUEUES
clblasStatus clblasSscal(CLBLAS_SCAL(cl_float));
clblasStatus clblasDscal(CLBLAS_SCAL(cl_double));
clblasStatus clblasCscal(CLBLAS_SCAL(FloatComplex));
clblasStatus clblasZscal(CLBLAS_SCAL(DoubleComplex));
clblasStatus clblasCsscal(CLBLAS_SCAL(cl_float));
clblasStatus clblasZdscal(CLBLAS_SCAL(cl_double));

#define CLBLAS_AXPY(T) size_t n, T alpha, CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), CLBLAS_QUEUES
clblasStatus clblasSaxpy(CLBLAS_AXPY(cl_float));
clblasStatus clblasDaxpy(CLBLAS_AXPY(cl_double));
clblasStatus clblasCaxpy(CLBLAS_AXPY(FloatComplex));
clblasStatus clblasZaxpy(CLBLAS_AXPY(DoubleComplex));

#define CLBLAS_DOT size_t n, CLBLAS_AT(result), CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), cl_mem scratch, CLBLAS_QUEUES
clblasStatus clblasSdot(CLBLAS_DOT);
clblasStatus clblasDdot(CLBLAS_DOT);
clblasStatus clblasCdotu(CLBLAS_DOT);
clblasStatus clblasZdotu(CLBLAS_DOT);
clblasStatus clblasCdotc(CLBLAS_DOT);
clblasStatus clblasZdotc(CLBLAS_DOT);

#define CLBLAS_REDUCE size_t n, CLBLAS_AT(result), CLBLAS_VECTOR(x), cl_mem scratch, CLBLAS_QUEUES
clblasStatus clblasSnrm2(CLBLAS_REDUCE);
clblasStatus clblasDnrm2(CLBLAS_REDUCE);
clblasStatus clblasScnrm2(CLBLAS_REDUCE);
clblasStatus clblasDznrm2(CLBLAS_REDUCE);
clblasStatus clblasSasum(CLBLAS_REDUCE);
clblasStatus clblasDasum(CLBLAS_REDUCE);
clblasStatus clblasScasum(CLBLAS_REDUCE);
clblasStatus clblasDzasum(CLBLAS_REDUCE);
clblasStatus clblasiSamax(CLBLAS_REDUCE);
clblasStatus clblasiDamax(CLBLAS_REDUCE);
clblasStatus clblasiCamax(CLBLAS_REDUCE);
clblasStatus clblasiZamax(CLBLAS_REDUCE);

#define CLBLAS_ROTG CLBLAS_AT(a), CLBLAS_AT(b), CLBLAS_AT(c), CLBLAS_AT(s), CLBLAS_QUEUES
clblasStatus clblasSrotg(CLBLAS_ROTG);
clblasStatus clblasDrotg(CLBLAS_ROTG);
clblasStatus clblasCrotg(CLBLAS_ROTG);
clblasStatus clblasZrotg(CLBLAS_ROTG);

#define CLBLAS_ROTMG CLBLAS_AT(d1), CLBLAS_AT(d2), CLBLAS_AT(x1), CLBLAS_AT(y1), CLBLAS_AT(param), CLBLAS_QUEUES
clblasStatus clblasSrotmg(CLBLAS_ROTMG);
clblasStatus clblasDrotmg(CLBLAS_ROTMG);

#define CLBLAS_ROT(T) size_t n, CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), T c, T s, CLBLAS_QUEUES
clblasStatus clblasSrot(CLBLAS_ROT(cl_float));
clblasStatus clblasDrot(CLBLAS_ROT(cl_double));
clblasStatus clblasCsrot(CLBLAS_ROT(cl_float));
clblasStatus clblasZdrot(CLBLAS_ROT(cl_double));

#define CLBLAS_ROTM size_t n, CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), CLBLAS_AT(param), CLBLAS_QUEUES
clblasStatus clblasSrotm(CLBLAS_ROTM);
clblasStatus clblasDrotm(CLBLAS_ROTM);

/* Level 2. */

#define CLBLAS_GEMV(T)                                                                                               \
  clblasOrder order, clblasTranspose trans, size_t m, size_t n, T alpha, CLBLAS_MATRIX(a), CLBLAS_VECTOR(x), T beta, \
      CLBLAS_VECTOR(y), CLBLAS_QUEUES
clblasStatus clblasSgemv(CLBLAS_GEMV(cl_float));
clblasStatus clblasDgemv(CLBLAS_GEMV(cl_double));
clblasStatus clblasCgemv(CLBLAS_GEMV(FloatComplex));
clblasStatus clblasZgemv(CLBLAS_GEMV(DoubleComplex));

#define CLBLAS_GBMV(T)                                                                                           \
  clblasOrder order, clblasTranspose trans, size_t m, size_t n, size_t kl, size_t ku, T alpha, CLBLAS_MATRIX(a), \
      CLBLAS_VECTOR(x), T beta, CLBLAS_VECTOR(y), CLBLAS_QUEUES
clblasStatus clblasSgbmv(CLBLAS_GBMV(cl_float));
clblasStatus clblasDgbmv(CLBLAS_GBMV(cl_double));
clblasStatus clblasCgbmv(CLBLAS_GBMV(FloatComplex));
clblasStatus clblasZgbmv(CLBLAS_GBMV(DoubleComplex));

#define CLBLAS_SYMV(T)                                                                                                 \
  clblasOrder order, clblasUplo uplo, size_t n, T alpha, CLBLAS_MATRIX(a), CLBLAS_VECTOR(x), T beta, CLBLAS_VECTOR(y), \
      CLBLAS_QUEUES
clblasStatus clblasSsymv(CLBLAS_SYMV(cl_float));
clblasStatus clblasDsymv(CLBLAS_SYMV(cl_double));
clblasStatus clblasChemv(CLBLAS_SYMV(FloatComplex));
clblasStatus clblasZhemv(CLBLAS_SYMV(DoubleComplex));

#define CLBLAS_SBMV(T)                                                                                         \
  clblasOrder order, clblasUplo uplo, size_t n, size_t k, T alpha, CLBLAS_MATRIX(a), CLBLAS_VECTOR(x), T beta, \
      CLBLAS_VECTOR(y), CLBLAS_QUEUES
clblasStatus clblasSsbmv(CLBLAS_SBMV(cl_float));
clblasStatus clblasDsbmv(CLBLAS_SBMV(cl_double));
clblasStatus clblasChbmv(CLBLAS_SBMV(FloatComplex));
clblasStatus clblasZhbmv(CLBLAS_SBMV(DoubleComplex));

#define CLBLAS_SPMV(T)                                                                                              \
  clblasOrder order, clblasUplo uplo, size_t n, T alpha, CLBLAS_AT(ap), CLBLAS_VECTOR(x), T beta, CLBLAS_VECTOR(y), \
      CLBLAS_QUEUES
clblasStatus clblasSspmv(CLBLAS_SPMV(cl_float));
clblasStatus clblasDspmv(CLBLAS_SPMV(cl_double));
clblasStatus clblasChpmv(CLBLAS_SPMV(FloatComplex));
clblasStatus clblasZhpmv(CLBLAS_SPMV(DoubleComplex));

#define CLBLAS_TRMV                                                                                       \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t n, CLBLAS_MATRIX(a), \
      CLBLAS_VECTOR(x), cl_mem scratch, CLBLAS_QUEUES
clblasStatus clblasStrmv(CLBLAS_TRMV);
clblasStatus clblasDtrmv(CLBLAS_TRMV);
clblasStatus clblasCtrmv(CLBLAS_TRMV);
clblasStatus clblasZtrmv(CLBLAS_TRMV);

#define CLBLAS_TBMV                                                                                                 \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t n, size_t k, CLBLAS_MATRIX(a), \
      CLBLAS_VECTOR(x), cl_mem scratch, CLBLAS_QUEUES
clblasStatus clblasStbmv(CLBLAS_TBMV);
clblasStatus clblasDtbmv(CLBLAS_TBMV);
clblasStatus clblasCtbmv(CLBLAS_TBMV);
clblasStatus clblasZtbmv(CLBLAS_TBMV);

#define CLBLAS_TPMV                                                                                    \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t n, CLBLAS_AT(ap), \
      CLBLAS_VECTOR(x), cl_mem scratch, CLBLAS_QUEUES
clblasStatus clblasStpmv(CLBLAS_TPMV);
clblasStatus clblasDtpmv(CLBLAS_TPMV);
clblasStatus clblasCtpmv(CLBLAS_TPMV);
clblasStatus clblasZtpmv(CLBLAS_TPMV);

#define CLBLAS_TRSV                                                                                       \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t n, CLBLAS_MATRIX(a), \
      CLBLAS_VECTOR(x), CLBLAS_QUEUES
clblasStatus clblasStrsv(CLBLAS_TRSV);
clblasStatus clblasDtrsv(CLBLAS_TRSV);
clblasStatus clblasCtrsv(CLBLAS_TRSV);
clblasStatus clblasZtrsv(CLBLAS_TRSV);

#define CLBLAS_TBSV                                                                                                 \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t n, size_t k, CLBLAS_MATRIX(a), \
      CLBLAS_VECTOR(x), CLBLAS_QUEUES
clblasStatus clblasStbsv(CLBLAS_TBSV);
clblasStatus clblasDtbsv(CLBLAS_TBSV);
clblasStatus clblasCtbsv(CLBLAS_TBSV);
clblasStatus clblasZtbsv(CLBLAS_TBSV);

#define CLBLAS_TPSV                                                                                    \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t n, CLBLAS_AT(ap), \
      CLBLAS_VECTOR(x), CLBLAS_QUEUES
clblasStatus clblasStpsv(CLBLAS_TPSV);
clblasStatus clblasDtpsv(CLBLAS_TPSV);
clblasStatus clblasCtpsv(CLBLAS_TPSV);
clblasStatus clblasZtpsv(CLBLAS_TPSV);

#define CLBLAS_GER(T) \
  clblasOrder order, size_t m, size_t n, T alpha, CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), CLBLAS_MATRIX(a), CLBLAS_QUEUES
clblasStatus clblasSger(CLBLAS_GER(cl_float));
clblasStatus clblasDger(CLBLAS_GER(cl_double));
clblasStatus clblasCgeru(CLBLAS_GER(FloatComplex));
clblasStatus clblasZgeru(CLBLAS_GER(DoubleComplex));
clblasStatus clblasCgerc(CLBLAS_GER(FloatComplex));
clblasStatus clblasZgerc(CLBLAS_GER(DoubleComplex));

#define CLBLAS_SYR(T) \
  clblasOrder order, clblasUplo uplo, size_t n, T alpha, CLBLAS_VECTOR(x), CLBLAS_MATRIX(a), CLBLAS_QUEUES
clblasStatus clblasSsyr(CLBLAS_SYR(cl_float));
clblasStatus clblasDsyr(CLBLAS_SYR(cl_double));
clblasStatus clblasCher(CLBLAS_SYR(cl_float));
clblasStatus clblasZher(CLBLAS_SYR(cl_double));

#define CLBLAS_SPR(T) \
  clblasOrder order, clblasUplo uplo, size_t n, T alpha, CLBLAS_VECTOR(x), CLBLAS_AT(ap), CLBLAS_QUEUES
clblasStatus clblasSspr(CLBLAS_SPR(cl_float));
clblasStatus clblasDspr(CLBLAS_SPR(cl_double));
clblasStatus clblasChpr(CLBLAS_SPR(cl_float));
clblasStatus clblasZhpr(CLBLAS_SPR(cl_double));

#define CLBLAS_SYR2(T)                                                                                         \
  clblasOrder order, clblasUplo uplo, size_t n, T alpha, CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), CLBLAS_MATRIX(a), \
      CLBLAS_QUEUES
clblasStatus clblasSsyr2(CLBLAS_SYR2(cl_float));
clblasStatus clblasDsyr2(CLBLAS_SYR2(cl_double));
clblasStatus clblasCher2(CLBLAS_SYR2(FloatComplex));
clblasStatus clblasZher2(CLBLAS_SYR2(DoubleComplex));

#define CLBLAS_SPR2(T)                                                                                      \
  clblasOrder order, clblasUplo uplo, size_t n, T alpha, CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), CLBLAS_AT(ap), \
      CLBLAS_QUEUES
clblasStatus clblasSspr2(CLBLAS_SPR2(cl_float));
clblasStatus clblasDspr2(CLBLAS_SPR2(cl_double));
clblasStatus clblasChpr2(CLBLAS_SPR2(FloatComplex));
clblasStatus clblasZhpr2(CLBLAS_SPR2(DoubleComplex));

/* Level 3. */

#define CLBLAS_GEMM(T)                                                                                        \
  clblasOrder order, clblasTranspose trans_a, clblasTranspose trans_b, size_t m, size_t n, size_t k, T alpha, \
      CLBLAS_MATRIX(a), CLBLAS_MATRIX(b), T beta, CLBLAS_MATRIX(c), CLBLAS_QUEUES
clblasStatus clblasSgemm(CLBLAS_GEMM(cl_float));
clblasStatus clblasDgemm(CLBLAS_GEMM(cl_double));
clblasStatus clblasCgemm(CLBLAS_GEMM(FloatComplex));
clblasStatus clblasZgemm(CLBLAS_GEMM(DoubleComplex));

#define CLBLAS_SYMM(T)                                                                                \
  clblasOrder order, clblasSide side, clblasUplo uplo, size_t m, size_t n, T alpha, CLBLAS_MATRIX(a), \
      CLBLAS_MATRIX(b), T beta, CLBLAS_MATRIX(c), CLBLAS_QUEUES
clblasStatus clblasSsymm(CLBLAS_SYMM(cl_float));
clblasStatus clblasDsymm(CLBLAS_SYMM(cl_double));
clblasStatus clblasCsymm(CLBLAS_SYMM(FloatComplex));
clblasStatus clblasZsymm(CLBLAS_SYMM(DoubleComplex));
clblasStatus clblasChemm(CLBLAS_SYMM(FloatComplex));
clblasStatus clblasZhemm(CLBLAS_SYMM(DoubleComplex));

#define CLBLAS_SYRK(T)                                                                                              \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t n, size_t k, T alpha, CLBLAS_MATRIX(a), T beta, \
      CLBLAS_MATRIX(c), CLBLAS_QUEUES
clblasStatus clblasSsyrk(CLBLAS_SYRK(cl_float));
clblasStatus clblasDsyrk(CLBLAS_SYRK(cl_double));
clblasStatus clblasCsyrk(CLBLAS_SYRK(FloatComplex));
clblasStatus clblasZsyrk(CLBLAS_SYRK(DoubleComplex));
clblasStatus clblasCherk(CLBLAS_SYRK(cl_float));
clblasStatus clblasZherk(CLBLAS_SYRK(cl_double));

#define CLBLAS_SYR2K(T, Beta)                                                                               \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t n, size_t k, T alpha, CLBLAS_MATRIX(a), \
      CLBLAS_MATRIX(b), Beta beta, CLBLAS_MATRIX(c), CLBLAS_QUEUES
clblasStatus clblasSsyr2k(CLBLAS_SYR2K(cl_float, cl_float));
clblasStatus clblasDsyr2k(CLBLAS_SYR2K(cl_double, cl_double));
clblasStatus clblasCsyr2k(CLBLAS_SYR2K(FloatComplex, FloatComplex));
clblasStatus clblasZsyr2k(CLBLAS_SYR2K(DoubleComplex, DoubleComplex));
clblasStatus clblasCher2k(CLBLAS_SYR2K(FloatComplex, cl_float));
clblasStatus clblasZher2k(CLBLAS_SYR2K(DoubleComplex, cl_double));

#define CLBLAS_TRMM(T)                                                                                             \
  clblasOrder order, clblasSide side, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t m, size_t n, \
      T alpha, CLBLAS_MATRIX(a), CLBLAS_MATRIX(b), CLBLAS_QUEUES
clblasStatus clblasStrmm(CLBLAS_TRMM(cl_float));
clblasStatus clblasDtrmm(CLBLAS_TRMM(cl_double));
clblasStatus clblasCtrmm(CLBLAS_TRMM(FloatComplex));
clblasStatus clblasZtrmm(CLBLAS_TRMM(DoubleComplex));
clblasStatus clblasStrsm(CLBLAS_TRMM(cl_float));
clblasStatus clblasDtrsm(CLBLAS_TRMM(cl_double));
clblasStatus clblasCtrsm(CLBLAS_TRMM(FloatComplex));
clblasStatus clblasZtrsm(CLBLAS_TRMM(DoubleComplex));

/* Allocation. Every output pointer may be null. */

#define CLBLAS_SHAPE clblasOrder order, size_t rows, size_t cols, size_t element_size
#define CLBLAS_QUEUE cl_command_queue queue, CLBLAS_WAIT_LIST
clblasStatus clblasMatrixSizeInfo(CLBLAS_SHAPE, size_t padding, size_t* ld, size_t* bytes);
cl_mem clblasCreateMatrix(cl_context context, CLBLAS_SHAPE, size_t padding, size_t* ld, size_t* bytes, cl_int* error);
cl_mem clblasCreateMatrixWithLd(cl_context context, CLBLAS_SHAPE, size_t ld, size_t* bytes, cl_int* error);
cl_mem clblasCreateMatrixFromHost(cl_context context, CLBLAS_SHAPE, size_t ld, void* host, size_t host_offset,
                                  size_t host_ld, CLBLAS_QUEUE, cl_int* error);

/* Transfers from a to b. Each returns when it is done, except that the Async forms only enqueue it. */

#define CLBLAS_MOVE_VECTOR(From, To) \
  size_t n, size_t element_size, From a, size_t a_offset, To b, size_t b_offset, CLBLAS_QUEUE
clblasStatus clblasWriteVector(CLBLAS_MOVE_VECTOR(const void*, cl_mem));
clblasStatus clblasWriteVectorAsync(CLBLAS_MOVE_VECTOR(const void*, cl_mem), cl_event* event);
clblasStatus clblasReadVector(CLBLAS_MOVE_VECTOR(cl_mem, void*));
clblasStatus clblasReadVectorAsync(CLBLAS_MOVE_VECTOR(cl_mem, void*), cl_event* event);
clblasStatus clblasCopyVector(CLBLAS_MOVE_VECTOR(cl_mem, cl_mem));
clblasStatus clblasCopyVectorAsync(CLBLAS_MOVE_VECTOR(cl_mem, cl_mem), cl_event* event);

#define CLBLAS_MOVE_MATRIX(From, To) \
  CLBLAS_SHAPE, From a, size_t a_offset, size_t lda, To b, size_t b_offset, size_t ldb, CLBLAS_QUEUE
clblasStatus clblasWriteMatrix(CLBLAS_MOVE_MATRIX(const void*, cl_mem));
clblasStatus clblasWriteMatrixAsync(CLBLAS_MOVE_MATRIX(const void*, cl_mem), cl_event* event);
clblasStatus clblasReadMatrix(CLBLAS_MOVE_MATRIX(cl_mem, void*));
clblasStatus clblasReadMatrixAsync(CLBLAS_MOVE_MATRIX(cl_mem, void*), cl_event* event);
clblasStatus clblasCopyMatrix(CLBLAS_MOVE_MATRIX(cl_mem, cl_mem));
clblasStatus clblasCopyMatrixAsync(CLBLAS_MOVE_MATRIX(cl_mem, cl_mem), cl_event* event);

/* A matrix, and the first row and column of a block that must lie inside it. */
#define CLBLAS_BLOCK(Memory, Position, name)                                                                       \
  Memory name, size_t name##_offset, size_t ld##name, size_t name##_rows, size_t name##_cols, Position name##_row, \
      Position name##_col
#define CLBLAS_MOVE_BLOCK(From, To)                                                                                \
  clblasOrder order, size_t element_size, CLBLAS_BLOCK(From, size_t, a), CLBLAS_BLOCK(To, size_t, b), size_t rows, \
      size_t cols, CLBLAS_QUEUE
clblasStatus clblasWriteSubMatrix(CLBLAS_MOVE_BLOCK(const void*, cl_mem));
clblasStatus clblasWriteSubMatrixAsync(CLBLAS_MOVE_BLOCK(const void*, cl_mem), cl_event* event);
clblasStatus clblasReadSubMatrix(CLBLAS_MOVE_BLOCK(cl_mem, void*));
clblasStatus clblasReadSubMatrixAsync(CLBLAS_MOVE_BLOCK(cl_mem, void*), cl_event* event);
clblasStatus clblasCopySubMatrix(CLBLAS_MOVE_BLOCK(cl_mem, cl_mem));
clblasStatus clblasCopySubMatrixAsync(CLBLAS_MOVE_BLOCK(cl_mem, cl_mem), cl_event* event);

/* Filling with one element, whose size is a power of two up to 128. */

#define CLBLAS_FILL_VECTOR size_t n, size_t element_size, CLBLAS_AT(a), const void *element, CLBLAS_QUEUE
clblasStatus clblasFillVector(CLBLAS_FILL_VECTOR);
clblasStatus clblasFillVectorAsync(CLBLAS_FILL_VECTOR, cl_event* event);

#define CLBLAS_FILL(...) \
  clblasOrder order, size_t element_size, __VA_ARGS__, size_t rows, size_t cols, const void *element, CLBLAS_QUEUE
clblasStatus clblasFillMatrix(CLBLAS_FILL(CLBLAS_MATRIX(a)));
clblasStatus clblasFillMatrixAsync(CLBLAS_FILL(CLBLAS_MATRIX(a)), cl_event* event);
clblasStatus clblasFillSubMatrix(CLBLAS_FILL(CLBLAS_BLOCK(cl_mem, size_t, a)));
clblasStatus clblasFillSubMatrixAsync(CLBLAS_FILL(CLBLAS_BLOCK(cl_mem, int, a)), cl_event* event);

#ifdef __cplusplus
}
#endif

#endif
