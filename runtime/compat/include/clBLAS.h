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
clblasStatus clblasSswap(CLBLAS_SWAP), clblasDswap(CLBLAS_SWAP), clblasCswap(CLBLAS_SWAP), clblasZswap(CLBLAS_SWAP),
    clblasScopy(CLBLAS_SWAP), clblasDcopy(CLBLAS_SWAP), clblasCcopy(CLBLAS_SWAP), clblasZcopy(CLBLAS_SWAP);

#define CLBLAS_SCAL(T) size_t n, T alpha, CLBLAS_VECTOR(x), CLBLAS_QUEUES
clblasStatus clblasSscal(CLBLAS_SCAL(cl_float)), clblasDscal(CLBLAS_SCAL(cl_double)),
    clblasCscal(CLBLAS_SCAL(FloatComplex)), clblasZscal(CLBLAS_SCAL(DoubleComplex)),
    clblasCsscal(CLBLAS_SCAL(cl_float)), clblasZdscal(CLBLAS_SCAL(cl_double));

#define CLBLAS_AXPY(T) size_t n, T alpha, CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), CLBLAS_QUEUES
clblasStatus clblasSaxpy(CLBLAS_AXPY(cl_float)), clblasDaxpy(CLBLAS_AXPY(cl_double)),
    clblasCaxpy(CLBLAS_AXPY(FloatComplex)), clblasZaxpy(CLBLAS_AXPY(DoubleComplex));

#define CLBLAS_DOT size_t n, CLBLAS_AT(result), CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), cl_mem scratch, CLBLAS_QUEUES
clblasStatus clblasSdot(CLBLAS_DOT), clblasDdot(CLBLAS_DOT), clblasCdotu(CLBLAS_DOT), clblasZdotu(CLBLAS_DOT),
    clblasCdotc(CLBLAS_DOT), clblasZdotc(CLBLAS_DOT);

#define CLBLAS_REDUCE size_t n, CLBLAS_AT(result), CLBLAS_VECTOR(x), cl_mem scratch, CLBLAS_QUEUES
clblasStatus clblasSnrm2(CLBLAS_REDUCE), clblasDnrm2(CLBLAS_REDUCE), clblasScnrm2(CLBLAS_REDUCE),
    clblasDznrm2(CLBLAS_REDUCE), clblasSasum(CLBLAS_REDUCE), clblasDasum(CLBLAS_REDUCE), clblasScasum(CLBLAS_REDUCE),
    clblasDzasum(CLBLAS_REDUCE), clblasiSamax(CLBLAS_REDUCE), clblasiDamax(CLBLAS_REDUCE), clblasiCamax(CLBLAS_REDUCE),
    clblasiZamax(CLBLAS_REDUCE);

#define CLBLAS_ROTG CLBLAS_AT(a), CLBLAS_AT(b), CLBLAS_AT(c), CLBLAS_AT(s), CLBLAS_QUEUES
clblasStatus clblasSrotg(CLBLAS_ROTG), clblasDrotg(CLBLAS_ROTG), clblasCrotg(CLBLAS_ROTG), clblasZrotg(CLBLAS_ROTG);

#define CLBLAS_ROTMG CLBLAS_AT(d1), CLBLAS_AT(d2), CLBLAS_AT(x1), CLBLAS_AT(y1), CLBLAS_AT(param), CLBLAS_QUEUES
clblasStatus clblasSrotmg(CLBLAS_ROTMG), clblasDrotmg(CLBLAS_ROTMG);

#define CLBLAS_ROT(T) size_t n, CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), T c, T s, CLBLAS_QUEUES
clblasStatus clblasSrot(CLBLAS_ROT(cl_float)), clblasDrot(CLBLAS_ROT(cl_double)), clblasCsrot(CLBLAS_ROT(cl_float)),
    clblasZdrot(CLBLAS_ROT(cl_double));

#define CLBLAS_ROTM size_t n, CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), CLBLAS_AT(param), CLBLAS_QUEUES
clblasStatus clblasSrotm(CLBLAS_ROTM), clblasDrotm(CLBLAS_ROTM);

/* Level 2. */

#define CLBLAS_GEMV(T)                                                                                               \
  clblasOrder order, clblasTranspose trans, size_t m, size_t n, T alpha, CLBLAS_MATRIX(a), CLBLAS_VECTOR(x), T beta, \
      CLBLAS_VECTOR(y), CLBLAS_QUEUES
clblasStatus clblasSgemv(CLBLAS_GEMV(cl_float)), clblasDgemv(CLBLAS_GEMV(cl_double)),
    clblasCgemv(CLBLAS_GEMV(FloatComplex)), clblasZgemv(CLBLAS_GEMV(DoubleComplex));

#define CLBLAS_GBMV(T)                                                                                           \
  clblasOrder order, clblasTranspose trans, size_t m, size_t n, size_t kl, size_t ku, T alpha, CLBLAS_MATRIX(a), \
      CLBLAS_VECTOR(x), T beta, CLBLAS_VECTOR(y), CLBLAS_QUEUES
clblasStatus clblasSgbmv(CLBLAS_GBMV(cl_float)), clblasDgbmv(CLBLAS_GBMV(cl_double)),
    clblasCgbmv(CLBLAS_GBMV(FloatComplex)), clblasZgbmv(CLBLAS_GBMV(DoubleComplex));

#define CLBLAS_SYMV(T)                                                                                                 \
  clblasOrder order, clblasUplo uplo, size_t n, T alpha, CLBLAS_MATRIX(a), CLBLAS_VECTOR(x), T beta, CLBLAS_VECTOR(y), \
      CLBLAS_QUEUES
clblasStatus clblasSsymv(CLBLAS_SYMV(cl_float)), clblasDsymv(CLBLAS_SYMV(cl_double)),
    clblasChemv(CLBLAS_SYMV(FloatComplex)), clblasZhemv(CLBLAS_SYMV(DoubleComplex));

#define CLBLAS_SBMV(T)                                                                                         \
  clblasOrder order, clblasUplo uplo, size_t n, size_t k, T alpha, CLBLAS_MATRIX(a), CLBLAS_VECTOR(x), T beta, \
      CLBLAS_VECTOR(y), CLBLAS_QUEUES
clblasStatus clblasSsbmv(CLBLAS_SBMV(cl_float)), clblasDsbmv(CLBLAS_SBMV(cl_double)),
    clblasChbmv(CLBLAS_SBMV(FloatComplex)), clblasZhbmv(CLBLAS_SBMV(DoubleComplex));

#define CLBLAS_SPMV(T)                                                                                              \
  clblasOrder order, clblasUplo uplo, size_t n, T alpha, CLBLAS_AT(ap), CLBLAS_VECTOR(x), T beta, CLBLAS_VECTOR(y), \
      CLBLAS_QUEUES
clblasStatus clblasSspmv(CLBLAS_SPMV(cl_float)), clblasDspmv(CLBLAS_SPMV(cl_double)),
    clblasChpmv(CLBLAS_SPMV(FloatComplex)), clblasZhpmv(CLBLAS_SPMV(DoubleComplex));

#define CLBLAS_TRMV                                                                                       \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t n, CLBLAS_MATRIX(a), \
      CLBLAS_VECTOR(x), cl_mem scratch, CLBLAS_QUEUES
clblasStatus clblasStrmv(CLBLAS_TRMV), clblasDtrmv(CLBLAS_TRMV), clblasCtrmv(CLBLAS_TRMV), clblasZtrmv(CLBLAS_TRMV);

#define CLBLAS_TBMV                                                                                                 \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t n, size_t k, CLBLAS_MATRIX(a), \
      CLBLAS_VECTOR(x), cl_mem scratch, CLBLAS_QUEUES
clblasStatus clblasStbmv(CLBLAS_TBMV), clblasDtbmv(CLBLAS_TBMV), clblasCtbmv(CLBLAS_TBMV), clblasZtbmv(CLBLAS_TBMV);

#define CLBLAS_TPMV                                                                                    \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t n, CLBLAS_AT(ap), \
      CLBLAS_VECTOR(x), cl_mem scratch, CLBLAS_QUEUES
clblasStatus clblasStpmv(CLBLAS_TPMV), clblasDtpmv(CLBLAS_TPMV), clblasCtpmv(CLBLAS_TPMV), clblasZtpmv(CLBLAS_TPMV);

#define CLBLAS_TRSV                                                                                       \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t n, CLBLAS_MATRIX(a), \
      CLBLAS_VECTOR(x), CLBLAS_QUEUES
clblasStatus clblasStrsv(CLBLAS_TRSV), clblasDtrsv(CLBLAS_TRSV), clblasCtrsv(CLBLAS_TRSV), clblasZtrsv(CLBLAS_TRSV);

#define CLBLAS_TBSV                                                                                                 \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t n, size_t k, CLBLAS_MATRIX(a), \
      CLBLAS_VECTOR(x), CLBLAS_QUEUES
clblasStatus clblasStbsv(CLBLAS_TBSV), clblasDtbsv(CLBLAS_TBSV), clblasCtbsv(CLBLAS_TBSV), clblasZtbsv(CLBLAS_TBSV);

#define CLBLAS_TPSV                                                                                    \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t n, CLBLAS_AT(ap), \
      CLBLAS_VECTOR(x), CLBLAS_QUEUES
clblasStatus clblasStpsv(CLBLAS_TPSV), clblasDtpsv(CLBLAS_TPSV), clblasCtpsv(CLBLAS_TPSV), clblasZtpsv(CLBLAS_TPSV);

#define CLBLAS_GER(T) \
  clblasOrder order, size_t m, size_t n, T alpha, CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), CLBLAS_MATRIX(a), CLBLAS_QUEUES
clblasStatus clblasSger(CLBLAS_GER(cl_float)), clblasDger(CLBLAS_GER(cl_double)), clblasCgeru(CLBLAS_GER(FloatComplex)),
    clblasZgeru(CLBLAS_GER(DoubleComplex)), clblasCgerc(CLBLAS_GER(FloatComplex)),
    clblasZgerc(CLBLAS_GER(DoubleComplex));

#define CLBLAS_SYR(T) \
  clblasOrder order, clblasUplo uplo, size_t n, T alpha, CLBLAS_VECTOR(x), CLBLAS_MATRIX(a), CLBLAS_QUEUES
clblasStatus clblasSsyr(CLBLAS_SYR(cl_float)), clblasDsyr(CLBLAS_SYR(cl_double)), clblasCher(CLBLAS_SYR(cl_float)),
    clblasZher(CLBLAS_SYR(cl_double));

#define CLBLAS_SPR(T) \
  clblasOrder order, clblasUplo uplo, size_t n, T alpha, CLBLAS_VECTOR(x), CLBLAS_AT(ap), CLBLAS_QUEUES
clblasStatus clblasSspr(CLBLAS_SPR(cl_float)), clblasDspr(CLBLAS_SPR(cl_double)), clblasChpr(CLBLAS_SPR(cl_float)),
    clblasZhpr(CLBLAS_SPR(cl_double));

#define CLBLAS_SYR2(T)                                                                                         \
  clblasOrder order, clblasUplo uplo, size_t n, T alpha, CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), CLBLAS_MATRIX(a), \
      CLBLAS_QUEUES
clblasStatus clblasSsyr2(CLBLAS_SYR2(cl_float)), clblasDsyr2(CLBLAS_SYR2(cl_double)),
    clblasCher2(CLBLAS_SYR2(FloatComplex)), clblasZher2(CLBLAS_SYR2(DoubleComplex));

#define CLBLAS_SPR2(T)                                                                                      \
  clblasOrder order, clblasUplo uplo, size_t n, T alpha, CLBLAS_VECTOR(x), CLBLAS_VECTOR(y), CLBLAS_AT(ap), \
      CLBLAS_QUEUES
clblasStatus clblasSspr2(CLBLAS_SPR2(cl_float)), clblasDspr2(CLBLAS_SPR2(cl_double)),
    clblasChpr2(CLBLAS_SPR2(FloatComplex)), clblasZhpr2(CLBLAS_SPR2(DoubleComplex));

/* Level 3. */

#define CLBLAS_GEMM(T)                                                                                        \
  clblasOrder order, clblasTranspose trans_a, clblasTranspose trans_b, size_t m, size_t n, size_t k, T alpha, \
      CLBLAS_MATRIX(a), CLBLAS_MATRIX(b), T beta, CLBLAS_MATRIX(c), CLBLAS_QUEUES
clblasStatus clblasSgemm(CLBLAS_GEMM(cl_float)), clblasDgemm(CLBLAS_GEMM(cl_double)),
    clblasCgemm(CLBLAS_GEMM(FloatComplex)), clblasZgemm(CLBLAS_GEMM(DoubleComplex));

#define CLBLAS_SYMM(T)                                                                                \
  clblasOrder order, clblasSide side, clblasUplo uplo, size_t m, size_t n, T alpha, CLBLAS_MATRIX(a), \
      CLBLAS_MATRIX(b), T beta, CLBLAS_MATRIX(c), CLBLAS_QUEUES
clblasStatus clblasSsymm(CLBLAS_SYMM(cl_float)), clblasDsymm(CLBLAS_SYMM(cl_double)),
    clblasCsymm(CLBLAS_SYMM(FloatComplex)), clblasZsymm(CLBLAS_SYMM(DoubleComplex)),
    clblasChemm(CLBLAS_SYMM(FloatComplex)), clblasZhemm(CLBLAS_SYMM(DoubleComplex));

#define CLBLAS_SYRK(T)                                                                                              \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t n, size_t k, T alpha, CLBLAS_MATRIX(a), T beta, \
      CLBLAS_MATRIX(c), CLBLAS_QUEUES
clblasStatus clblasSsyrk(CLBLAS_SYRK(cl_float)), clblasDsyrk(CLBLAS_SYRK(cl_double)),
    clblasCsyrk(CLBLAS_SYRK(FloatComplex)), clblasZsyrk(CLBLAS_SYRK(DoubleComplex)), clblasCherk(CLBLAS_SYRK(cl_float)),
    clblasZherk(CLBLAS_SYRK(cl_double));

#define CLBLAS_SYR2K(T, Beta)                                                                               \
  clblasOrder order, clblasUplo uplo, clblasTranspose trans, size_t n, size_t k, T alpha, CLBLAS_MATRIX(a), \
      CLBLAS_MATRIX(b), Beta beta, CLBLAS_MATRIX(c), CLBLAS_QUEUES
clblasStatus clblasSsyr2k(CLBLAS_SYR2K(cl_float, cl_float)), clblasDsyr2k(CLBLAS_SYR2K(cl_double, cl_double)),
    clblasCsyr2k(CLBLAS_SYR2K(FloatComplex, FloatComplex)), clblasZsyr2k(CLBLAS_SYR2K(DoubleComplex, DoubleComplex)),
    clblasCher2k(CLBLAS_SYR2K(FloatComplex, cl_float)), clblasZher2k(CLBLAS_SYR2K(DoubleComplex, cl_double));

#define CLBLAS_TRMM(T)                                                                                             \
  clblasOrder order, clblasSide side, clblasUplo uplo, clblasTranspose trans, clblasDiag diag, size_t m, size_t n, \
      T alpha, CLBLAS_MATRIX(a), CLBLAS_MATRIX(b), CLBLAS_QUEUES
clblasStatus clblasStrmm(CLBLAS_TRMM(cl_float)), clblasDtrmm(CLBLAS_TRMM(cl_double)),
    clblasCtrmm(CLBLAS_TRMM(FloatComplex)), clblasZtrmm(CLBLAS_TRMM(DoubleComplex)), clblasStrsm(CLBLAS_TRMM(cl_float)),
    clblasDtrsm(CLBLAS_TRMM(cl_double)), clblasCtrsm(CLBLAS_TRMM(FloatComplex)),
    clblasZtrsm(CLBLAS_TRMM(DoubleComplex));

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
clblasStatus clblasWriteVector(CLBLAS_MOVE_VECTOR(const void*, cl_mem)),
    clblasWriteVectorAsync(CLBLAS_MOVE_VECTOR(const void*, cl_mem), cl_event* event),
    clblasReadVector(CLBLAS_MOVE_VECTOR(cl_mem, void*)),
    clblasReadVectorAsync(CLBLAS_MOVE_VECTOR(cl_mem, void*), cl_event* event),
    clblasCopyVector(CLBLAS_MOVE_VECTOR(cl_mem, cl_mem)),
    clblasCopyVectorAsync(CLBLAS_MOVE_VECTOR(cl_mem, cl_mem), cl_event* event);

#define CLBLAS_MOVE_MATRIX(From, To) \
  CLBLAS_SHAPE, From a, size_t a_offset, size_t lda, To b, size_t b_offset, size_t ldb, CLBLAS_QUEUE
clblasStatus clblasWriteMatrix(CLBLAS_MOVE_MATRIX(const void*, cl_mem)),
    clblasWriteMatrixAsync(CLBLAS_MOVE_MATRIX(const void*, cl_mem), cl_event* event),
    clblasReadMatrix(CLBLAS_MOVE_MATRIX(cl_mem, void*)),
    clblasReadMatrixAsync(CLBLAS_MOVE_MATRIX(cl_mem, void*), cl_event* event),
    clblasCopyMatrix(CLBLAS_MOVE_MATRIX(cl_mem, cl_mem)),
    clblasCopyMatrixAsync(CLBLAS_MOVE_MATRIX(cl_mem, cl_mem), cl_event* event);

/* A matrix, and the first row and column of a block that must lie inside it. */
#define CLBLAS_BLOCK(Memory, Position, name)                                                                       \
  Memory name, size_t name##_offset, size_t ld##name, size_t name##_rows, size_t name##_cols, Position name##_row, \
      Position name##_col
#define CLBLAS_MOVE_BLOCK(From, To)                                                                                \
  clblasOrder order, size_t element_size, CLBLAS_BLOCK(From, size_t, a), CLBLAS_BLOCK(To, size_t, b), size_t rows, \
      size_t cols, CLBLAS_QUEUE
clblasStatus clblasWriteSubMatrix(CLBLAS_MOVE_BLOCK(const void*, cl_mem)),
    clblasWriteSubMatrixAsync(CLBLAS_MOVE_BLOCK(const void*, cl_mem), cl_event* event),
    clblasReadSubMatrix(CLBLAS_MOVE_BLOCK(cl_mem, void*)),
    clblasReadSubMatrixAsync(CLBLAS_MOVE_BLOCK(cl_mem, void*), cl_event* event),
    clblasCopySubMatrix(CLBLAS_MOVE_BLOCK(cl_mem, cl_mem)),
    clblasCopySubMatrixAsync(CLBLAS_MOVE_BLOCK(cl_mem, cl_mem), cl_event* event);

/* Filling with one element, whose size is a power of two up to 128. */

#define CLBLAS_FILL_VECTOR size_t n, size_t element_size, CLBLAS_AT(a), const void *element, CLBLAS_QUEUE
clblasStatus clblasFillVector(CLBLAS_FILL_VECTOR), clblasFillVectorAsync(CLBLAS_FILL_VECTOR, cl_event* event);

#define CLBLAS_FILL(...) \
  clblasOrder order, size_t element_size, __VA_ARGS__, size_t rows, size_t cols, const void *element, CLBLAS_QUEUE
clblasStatus clblasFillMatrix(CLBLAS_FILL(CLBLAS_MATRIX(a))),
    clblasFillMatrixAsync(CLBLAS_FILL(CLBLAS_MATRIX(a)), cl_event* event),
    clblasFillSubMatrix(CLBLAS_FILL(CLBLAS_BLOCK(cl_mem, size_t, a))),
    clblasFillSubMatrixAsync(CLBLAS_FILL(CLBLAS_BLOCK(cl_mem, int, a)), cl_event* event);

#ifdef __cplusplus
}
#endif

#endif
