/* The native BLAS interface. Types and structure are data in the operands' descriptors, so one function serves
 * what BLAS spells as many: kiln_gemv is also gbmv, symv, hpmv and the rest, in every dtype.
 *
 * A routine checks its operands, enqueues its kernels and returns; it never waits. If it refuses its operands,
 * nothing is enqueued. Any thread may call any routine on a shared handle. Offsets, strides and leading dimensions
 * count elements. All operands of a call have one dtype, except where a comment says otherwise. */
#ifndef KILN_BLAS_H
#define KILN_BLAS_H

#include <kiln/kiln.h>

/* KILN_U32 and KILN_U64 hold indices only. */
typedef enum kiln_dtype { KILN_F32, KILN_F64, KILN_C32, KILN_C64, KILN_F16, KILN_BF16, KILN_U32, KILN_U64 } kiln_dtype;

/* Rounded to the type that the routine computes in. Real routines ignore `im`. */
typedef struct kiln_scalar {
  double re;
  double im;
} kiln_scalar;

/* Flags that combine with |. They describe the matrix as it is stored; transposition and conjugation come last. */
enum {
  KILN_ROW_MAJOR = 1 << 0,
  KILN_TRANSPOSE = 1 << 1,
  KILN_CONJUGATE = 1 << 2,
  KILN_LOWER = 1 << 3, /* only this triangle is stored; the other is zero unless one of the next two is set */
  KILN_UPPER = 1 << 4,
  KILN_SYMMETRIC = 1 << 5,
  KILN_HERMITIAN = 1 << 6, /* the diagonal's imaginary parts are not read, and are written as zero */
  KILN_UNIT_DIAGONAL = 1 << 7,
  KILN_BANDED = 1 << 8, /* BLAS band storage */
  KILN_PACKED = 1 << 9  /* BLAS packed storage of the triangle; ld is ignored */
};

typedef struct kiln_matrix {
  cl_mem buffer;
  kiln_dtype dtype;
  int64_t rows, cols; /* as stored, before KILN_TRANSPOSE */
  int64_t ld;
  int64_t offset;
  unsigned flags;
  int64_t below, above; /* with KILN_BANDED, the diagonals each side of the main one; a triangle uses its own side */
  int64_t batch_stride; /* from one matrix of a strided batch to the next */
} kiln_matrix;

/* As in BLAS, `offset` is the lowest position used, so with a negative stride the first element lies last. */
typedef struct kiln_vector {
  cl_mem buffer;
  kiln_dtype dtype;
  int64_t size;
  int64_t stride;
  int64_t offset;
  unsigned flags; /* KILN_CONJUGATE, on the inputs of kiln_dot and kiln_ger */
} kiln_vector;

/* Numbers side by side on the device: a result, or a rotation's parameters. */
typedef struct kiln_slot {
  cl_mem buffer;
  kiln_dtype dtype;
  int64_t offset;
} kiln_slot;

/* Kernels and a pool of workspace for one device in one context. */
typedef struct kiln_blas kiln_blas;

/* Opens the packs at `path`, or those that kiln_open finds when it is null. */
KILN_API kiln_status kiln_blas_open(cl_context context, cl_device_id device, const char* path, kiln_blas** blas);
/* Takes over an open library, also on failure, and closes it with the handle. */
KILN_API kiln_status kiln_blas_adopt(kiln_library* library, cl_context context, cl_device_id device, kiln_blas** blas);
/* Accepts null. Work that is already enqueued completes. */
KILN_API void kiln_blas_close(kiln_blas* blas);
KILN_API kiln_library* kiln_blas_library(kiln_blas* blas);
/* Bounds the workspace of each call; the default is 512 MiB. Every routine works with a bound of zero. */
KILN_API void kiln_blas_limit_workspace(kiln_blas* blas, size_t bytes);

/* How one call runs. Only `blas` and `order.queue` are needed. */
typedef struct kiln_call {
  kiln_blas* blas;
  kiln_order order;
  cl_mem workspace;       /* used instead of the pool; its size is then the bound */
  size_t* workspace_size; /* if set, the call only reports the bytes that it wants, and its buffers may be null */
} kiln_call;

/* Level 1. kiln_error names operands 'x', 'y', 'z' and, for a slot, 'r'. */

KILN_API kiln_status kiln_swap(const kiln_call* call, const kiln_vector* x, const kiln_vector* y);
/* y = x */
KILN_API kiln_status kiln_copy(const kiln_call* call, const kiln_vector* x, const kiln_vector* y);
/* x = alpha x. It multiplies even when alpha is zero. */
KILN_API kiln_status kiln_scal(const kiln_call* call, kiln_scalar alpha, const kiln_vector* x);
/* Scales the real and imaginary parts apart, as csscal does. */
KILN_API kiln_status kiln_scal_real(const kiln_call* call, double alpha, const kiln_vector* x);
/* y += alpha x */
KILN_API kiln_status kiln_axpy(const kiln_call* call, kiln_scalar alpha, const kiln_vector* x, const kiln_vector* y);
/* Item i adds x_offsets[i] and y_offsets[i] to the offsets. The arrays are on the host, and are copied. */
KILN_API kiln_status kiln_axpy_batched(const kiln_call* call, int64_t count, const kiln_scalar* alphas,
                                       const kiln_vector* x, const int64_t* x_offsets, const kiln_vector* y,
                                       const int64_t* y_offsets);
/* z = alpha x y + beta z, element by element */
KILN_API kiln_status kiln_had(const kiln_call* call, kiln_scalar alpha, const kiln_vector* x, const kiln_vector* y,
                              kiln_scalar beta, const kiln_vector* z);
KILN_API kiln_status kiln_rot(const kiln_call* call, const kiln_vector* x, const kiln_vector* y, double c, double s);
/* `parameters` holds five numbers. Real dtypes only. */
KILN_API kiln_status kiln_rotm(const kiln_call* call, const kiln_vector* x, const kiln_vector* y,
                               const kiln_slot* parameters);
/* `c` is real. */
KILN_API kiln_status kiln_rotg(const kiln_call* call, const kiln_slot* a, const kiln_slot* b, const kiln_slot* c,
                               const kiln_slot* s);
KILN_API kiln_status kiln_rotmg(const kiln_call* call, const kiln_slot* d1, const kiln_slot* d2, const kiln_slot* x1,
                                const kiln_slot* y1, const kiln_slot* parameters);
/* dotc is KILN_CONJUGATE on x. */
KILN_API kiln_status kiln_dot(const kiln_call* call, const kiln_vector* x, const kiln_vector* y,
                              const kiln_slot* result);
/* result = start + x'y for f32 vectors, summed in double. An f32 result gives sdsdot, an f64 result dsdot. */
KILN_API kiln_status kiln_dot_wide(const kiln_call* call, double start, const kiln_vector* x, const kiln_vector* y,
                                   const kiln_slot* result);
/* The results of nrm2 and asum are real; that of sum has x's dtype. A negative stride gives what its absolute value
 * gives. */
KILN_API kiln_status kiln_nrm2(const kiln_call* call, const kiln_vector* x, const kiln_slot* result);
KILN_API kiln_status kiln_asum(const kiln_call* call, const kiln_vector* x, const kiln_slot* result);
KILN_API kiln_status kiln_sum(const kiln_call* call, const kiln_vector* x, const kiln_slot* result);

/* A complex number's size is |re| + |im|, and its value re + im. */
typedef enum kiln_extreme { KILN_AMAX, KILN_AMIN, KILN_MAX, KILN_MIN } kiln_extreme;

/* Writes the index of the first extreme element, counting from `base`, as KILN_U32 or KILN_U64; 0 if x is empty. */
KILN_API kiln_status kiln_find(const kiln_call* call, kiln_extreme extreme, const kiln_vector* x, int base,
                               const kiln_slot* result);

/* Level 2. kiln_error names operands 'a', 'x' and 'y'. */

/* y = alpha A x + beta y, for a general, symmetric or Hermitian A in any storage. */
KILN_API kiln_status kiln_gemv(const kiln_call* call, kiln_scalar alpha, const kiln_matrix* a, const kiln_vector* x,
                               kiln_scalar beta, const kiln_vector* y);
/* x = A x, for a triangular A in any storage. */
KILN_API kiln_status kiln_trmv(const kiln_call* call, const kiln_matrix* a, const kiln_vector* x);
/* Replaces x by the solution of A y = x, for a triangular A in any storage. */
KILN_API kiln_status kiln_trsv(const kiln_call* call, const kiln_matrix* a, const kiln_vector* x);
/* A += alpha x y', in the stored part of A. gerc conjugates y; syr, spr, her and hpr also pass x as y. */
KILN_API kiln_status kiln_ger(const kiln_call* call, kiln_scalar alpha, const kiln_vector* x, const kiln_vector* y,
                              const kiln_matrix* a);
/* A += alpha x y' + (alpha x y')', where ' also conjugates if A is Hermitian: syr2, spr2, her2 and hpr2. */
KILN_API kiln_status kiln_syr2(const kiln_call* call, kiln_scalar alpha, const kiln_vector* x, const kiln_vector* y,
                               const kiln_matrix* a);

/* Level 3. kiln_error names operands 'a', 'b' and 'c'. Banded and packed storage are refused. */

/* C = alpha A B + beta C, in the stored part of C. A symmetric or Hermitian A or B gives symm and hemm; such a C, with
 * A's transpose as B, gives syrk and herk. C may be f32 when A and B are f16 or bf16. */
KILN_API kiln_status kiln_gemm(const kiln_call* call, kiln_scalar alpha, const kiln_matrix* a, const kiln_matrix* b,
                               kiln_scalar beta, const kiln_matrix* c);
KILN_API kiln_status kiln_gemm_strided(const kiln_call* call, int64_t count, kiln_scalar alpha, const kiln_matrix* a,
                                       const kiln_matrix* b, kiln_scalar beta, const kiln_matrix* c);
/* Item i adds its offsets to those of the matrices. The arrays are on the host, and are copied. */
KILN_API kiln_status kiln_gemm_batched(const kiln_call* call, int64_t count, const kiln_scalar* alphas,
                                       const kiln_matrix* a, const int64_t* a_offsets, const kiln_matrix* b,
                                       const int64_t* b_offsets, const kiln_scalar* betas, const kiln_matrix* c,
                                       const int64_t* c_offsets);
/* C = alpha A B' + (alpha A B')' + beta C for n x k operands, where ' also conjugates if C is Hermitian (her2k). */
KILN_API kiln_status kiln_syr2k(const kiln_call* call, kiln_scalar alpha, const kiln_matrix* a, const kiln_matrix* b,
                                kiln_scalar beta, const kiln_matrix* c);

typedef enum kiln_side { KILN_LEFT, KILN_RIGHT } kiln_side;

/* B = alpha A B, or alpha B A, for a triangular A. */
KILN_API kiln_status kiln_trmm(const kiln_call* call, kiln_side side, kiln_scalar alpha, const kiln_matrix* a,
                               const kiln_matrix* b);
/* Replaces B by the solution of A X = alpha B, or X A = alpha B, for a triangular A. */
KILN_API kiln_status kiln_trsm(const kiln_call* call, kiln_side side, kiln_scalar alpha, const kiln_matrix* a,
                               const kiln_matrix* b);
KILN_API kiln_status kiln_trsm_strided(const kiln_call* call, int64_t count, kiln_side side, kiln_scalar alpha,
                                       const kiln_matrix* a, const kiln_matrix* b);

/* Beyond BLAS. */

/* B = alpha A */
KILN_API kiln_status kiln_omatcopy(const kiln_call* call, kiln_scalar alpha, const kiln_matrix* a,
                                   const kiln_matrix* b);

/* A window sliding over an image stored as [channel][row][column]. Pairs are {vertical, horizontal}. */
typedef struct kiln_window {
  int64_t channels;
  int64_t image[2];
  int64_t kernel[2];
  int64_t padding[2];
  int64_t stride[2];
  int64_t dilation[2];
  int flip; /* 0 for cross-correlation, 1 for convolution */
} kiln_window;

/* Writes `columns` ('b') as [channel][kernel row][kernel column][output row][output column] from `image` ('a'). */
KILN_API kiln_status kiln_im2col(const kiln_call* call, const kiln_window* window, const kiln_slot* image,
                                 const kiln_slot* columns);
/* Adds each element of `columns` ('a') to the pixel of `image` ('b') that kiln_im2col takes it from. */
KILN_API kiln_status kiln_col2im(const kiln_call* call, const kiln_window* window, const kiln_slot* columns,
                                 const kiln_slot* image);
/* Applies `kernels` ('b'), stored as [kernel][channel][row][column], to each of `images` ('a'), and writes `results`
 * ('c') as [image][kernel][output row][output column]. */
KILN_API kiln_status kiln_convgemm(const kiln_call* call, const kiln_window* window, int64_t kernel_count,
                                   int64_t image_count, const kiln_slot* images, const kiln_slot* kernels,
                                   const kiln_slot* results);

#endif
