/* Multiplies two matrices with Kiln's BLAS, checks the product and prints how long it took.
 *
 *   cc gemm.c $(pkg-config --cflags --libs kiln-blas) -lm
 */
#define _POSIX_C_SOURCE 200809L
#include <kiln/blas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { most_devices = 32 };

typedef struct Session {
  cl_device_id device;
  cl_context context;
  kiln_blas* blas;
  double opening_seconds;
} Session;

static void require(int holds, const char* failure) {
  if (holds) return;
  fprintf(stderr, "kiln: %s\n", failure);
  exit(1);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Opens the default packs on the first device of this type that one of them fits. */
static int open_first(cl_device_type type, Session* session) {
  cl_platform_id platforms[most_devices];
  cl_uint platform_count = 0;
  clGetPlatformIDs(most_devices, platforms, &platform_count);
  for (cl_uint p = 0; p < platform_count && p < most_devices; ++p) {
    cl_device_id devices[most_devices];
    cl_uint device_count = 0;
    clGetDeviceIDs(platforms[p], type, most_devices, devices, &device_count);
    for (cl_uint d = 0; d < device_count && d < most_devices; ++d) {
      session->device = devices[d];
      session->context = clCreateContext(NULL, 1, &devices[d], NULL, NULL, NULL);
      if (!session->context) continue;
      const double start = now();
      const kiln_status status = kiln_blas_open(session->context, devices[d], NULL, &session->blas);
      session->opening_seconds = now() - start;
      if (status == KILN_OK) return 1;
      fprintf(stderr, "kiln: %s\n", kiln_last_error()->message);
      clReleaseContext(session->context);
    }
  }
  return 0;
}

/* Fills `values` with random numbers, and copies them to the device as a column-major n x n matrix. */
static kiln_matrix random_matrix(const Session* session, cl_command_queue queue, size_t n, float* values) {
  for (size_t i = 0; i < n * n; ++i) values[i] = (float)(2.0 * rand() / RAND_MAX - 1);
  const size_t size = n * n * sizeof(float);
  cl_mem buffer = clCreateBuffer(session->context, CL_MEM_READ_WRITE, size, NULL, NULL);
  require(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, values, 0, NULL, NULL) == CL_SUCCESS,
          "cannot copy a matrix to the device");
  return (kiln_matrix){.buffer = buffer, .dtype = KILN_F32, .rows = (int64_t)n, .cols = (int64_t)n, .ld = (int64_t)n};
}

/* Computes C = A B `count` times, and gives the seconds for each. */
static double multiply(const kiln_call* call, const kiln_matrix* a, const kiln_matrix* b, const kiln_matrix* c,
                       int count) {
  const kiln_scalar one = {1, 0}, zero = {0, 0};
  const double start = now();
  for (int i = 0; i < count; ++i) {
    if (kiln_gemm(call, one, a, b, zero, c) != KILN_OK) require(0, kiln_last_error()->message);
  }
  require(clFinish(call->order.queue) == CL_SUCCESS, "the device failed");
  return (now() - start) / count;
}

/* Compares one element of each row and column with a sum in double. */
static void check_product(size_t n, const float* a, const float* b, const float* c) {
  for (size_t col = 0; col < n; ++col) {
    const size_t row = col * 37 % n;
    double sum = 0, size = 0;
    for (size_t k = 0; k < n; ++k) {
      const double term = (double)a[row + k * n] * b[k + col * n];
      sum += term;
      size += fabs(term);
    }
    require(fabs(c[row + col * n] - sum) <= 1e-6 * size, "the product is wrong");
  }
}

int main(void) {
  setenv("POCL_AFFINITY", "1", 0); /* PoCL is faster when its threads stay on their cores. */
  Session session;
  const int on_gpu = open_first(CL_DEVICE_TYPE_GPU, &session);
  require(on_gpu || open_first(CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR, &session),
          "found no OpenCL device that a pack fits; `kiln devices` lists the devices");
  cl_command_queue queue = clCreateCommandQueue(session.context, session.device, 0, NULL);
  require(queue != NULL, "cannot make a queue");

  const size_t n = on_gpu ? 4096 : 1024;
  float* host = malloc(3 * n * n * sizeof(float));
  require(host != NULL, "out of memory");
  float *host_a = host, *host_b = host + n * n, *host_c = host + 2 * n * n;
  const kiln_matrix a = random_matrix(&session, queue, n, host_a);
  const kiln_matrix b = random_matrix(&session, queue, n, host_b);
  const kiln_matrix c = random_matrix(&session, queue, n, host_c);

  const kiln_call call = {.blas = session.blas, .order = {.queue = queue}};
  const double first = session.opening_seconds + multiply(&call, &a, &b, &c, 1);
  const double later = multiply(&call, &a, &b, &c, 20);
  require(clEnqueueReadBuffer(queue, c.buffer, CL_TRUE, 0, n * n * sizeof(float), host_c, 0, NULL, NULL) == CL_SUCCESS,
          "cannot copy the product from the device");
  check_product(n, host_a, host_b, host_c);

  char name[256] = "";
  clGetDeviceInfo(session.device, CL_DEVICE_NAME, sizeof name, name, NULL);
  printf("sgemm %zu x %zu x %zu on %s: the product is right\n", n, n, n, name);
  printf("  first call  %7.1f ms, with opening the pack and loading the kernels\n", first * 1e3);
  printf("  later calls %7.1f ms, %.0f GFLOP/s\n", later * 1e3, 2e-9 * (double)(n * n * n) / later);

  free(host);
  clReleaseMemObject(a.buffer);
  clReleaseMemObject(b.buffer);
  clReleaseMemObject(c.buffer);
  kiln_blas_close(session.blas);
  clReleaseCommandQueue(queue);
  clReleaseContext(session.context);
  return 0;
}
