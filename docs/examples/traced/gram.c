/* Computes G = A'A with the kernels of one pack, and checks it:  gram PACK */
#include <kiln/blas.h>
#include <stdio.h>

enum { rows = 300, cols = 200 };
static float a[cols][rows], g[cols][cols];

static int is_right(void) {
  for (int i = 0; i < cols; ++i) {
    for (int j = 0; j < cols; ++j) {
      float sum = 0;
      for (int k = 0; k < rows; ++k) sum += a[i][k] * a[j][k];
      if (g[j][i] != sum) return 0;
    }
  }
  return 1;
}

static int fail(const char* reason) {
  fprintf(stderr, "gram: %s\n", reason);
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 2) return fail("usage: gram PACK");
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
    return fail("there is no OpenCL device");
  }
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);

  /* Small whole numbers, so that every sum is exact. */
  for (int i = 0; i < rows * cols; ++i) a[i / rows][i % rows] = (float)(i % 7 - 3);
  cl_mem a_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof a, a, NULL);
  cl_mem g_buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof g, NULL, NULL);
  const kiln_matrix transposed = {a_buffer, KILN_F32, rows, cols, .ld = rows, .flags = KILN_TRANSPOSE};
  const kiln_matrix plain = {a_buffer, KILN_F32, rows, cols, .ld = rows};
  const kiln_matrix gram = {g_buffer, KILN_F32, cols, cols, .ld = cols};

  kiln_call call = {.order = {queue}};
  if (kiln_blas_open(context, device, argv[1], &call.blas) ||
      kiln_gemm(&call, (kiln_scalar){1}, &transposed, &plain, (kiln_scalar){0}, &gram)) {
    return fail(kiln_last_error()->message);
  }
  clEnqueueReadBuffer(queue, g_buffer, CL_TRUE, 0, sizeof g, g, 0, NULL, NULL);
  kiln_blas_close(call.blas);
  if (!is_right()) return fail("the result is wrong");
  puts("the result is right");
  return 0;
}
