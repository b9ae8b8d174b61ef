/* The Kiln loader: opens packs, selects a variant for a problem, loads it and launches its kernels.
 *
 * Any thread may call any function at any time, except kiln_close, which must be the last use of its library.
 * Variants, kernels and strings that a library hands out belong to it and live until it is closed. */
#ifndef KILN_KILN_H
#define KILN_KILN_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define KILN_API extern "C" __attribute__((visibility("default")))
#else
#define KILN_API __attribute__((visibility("default")))
#endif

typedef enum kiln_status {
  KILN_OK = 0,
  KILN_INVALID_ARGUMENT = 1,
  KILN_INVALID_SIZE = 2,   /* negative, or operands whose sizes disagree */
  KILN_INVALID_STRIDE = 3, /* a leading dimension or stride that makes elements overlap */
  KILN_INVALID_BUFFER = 4, /* null, or not a buffer of this context */
  KILN_BUFFER_TOO_SMALL = 5,
  KILN_NO_PACK = 6,    /* no pack fits the device */
  KILN_BAD_PACK = 7,   /* damaged, or of a newer format or another calling contract */
  KILN_NO_VARIANT = 8, /* the packs hold nothing for this problem */
  KILN_OUT_OF_MEMORY = 9,
  KILN_OPENCL_ERROR = 10
} kiln_status;

typedef struct kiln_error {
  kiln_status status;
  cl_int opencl_error; /* the driver's code, or CL_SUCCESS when the driver is not the cause */
  char operand;        /* the operand at fault, as the routine's comment names it, or 0 */
  const char* message; /* what happened and what to do about it */
} kiln_error;

/* The last failure on this thread. It stays valid until the thread's next failure. */
KILN_API const kiln_error* kiln_last_error(void);
/* Copies `error` into this thread's last failure and returns its status. For libraries built on the loader. */
KILN_API kiln_status kiln_set_error(const kiln_error* error);

/* The variants that a set of packs holds for one device in one context. */
typedef struct kiln_library kiln_library;
typedef struct kiln_variant kiln_variant;
typedef struct kiln_kernel kiln_kernel;

/* Opens a pack file or a folder of them. With a null path it searches KILN_PACK_PATH, the user's data folder, then
 * share/kiln/packs beside this library. Only indexes are read. The library retains the context. */
KILN_API kiln_status kiln_open(cl_context context, cl_device_id device, const char* path, kiln_library** library);
/* Opens a pack in memory, which must outlive the library. */
KILN_API kiln_status kiln_open_memory(cl_context context, cl_device_id device, const void* pack, size_t size,
                                      kiln_library** library);
/* Opens a pack's target by name (null: its first) with no device. Such a library selects, and cannot load. */
KILN_API kiln_status kiln_open_target(const char* path, const char* target, kiln_library** library);
/* Accepts null. Work that is already enqueued completes. */
KILN_API void kiln_close(kiln_library* library);

/* One thing known about a problem: an axis when `text` is set (dtype = "f32"), else a size (m = 4096). */
typedef struct kiln_fact {
  const char* name;
  const char* text;
  int64_t number;
} kiln_fact;

typedef struct kiln_problem {
  const char* family;
  uint32_t contract; /* the family's calling contract that the caller was written for */
  const kiln_fact* facts;
  size_t fact_count;
} kiln_problem;

/* Gives the variant of the first rule that fits, after passing over `skip` rules that fit. Variants that have
 * failed to load are left out. */
KILN_API kiln_status kiln_select(kiln_library* library, const kiln_problem* problem, size_t skip,
                                 const kiln_variant** variant);
/* Makes kiln_select offer `variant` first whenever its axes fit, whatever the sizes. Null ends the preference. */
KILN_API void kiln_prefer(kiln_library* library, const kiln_variant* variant);

/* The library's variants in order; null past the last. */
KILN_API const kiln_variant* kiln_variant_at(const kiln_library* library, size_t index);
KILN_API const char* kiln_variant_name(const kiln_variant* variant);
/* The value of an enumerator at file scope of the template, or `absent` when there is none by that name. */
KILN_API int64_t kiln_variant_constant(const kiln_variant* variant, const char* name, int64_t absent);
/* Null when the variant has no such kernel. Loads nothing. */
KILN_API const kiln_kernel* kiln_variant_kernel(const kiln_variant* variant, const char* name);
/* Writes the kernel's required work-group size, or zeros when the launch chooses it. */
KILN_API void kiln_kernel_work_group(const kiln_kernel* kernel, size_t size[3]);

/* Checks the variant's binary and hands it to the driver, unless that has been done. */
KILN_API kiln_status kiln_load(const kiln_variant* variant);
KILN_API int kiln_is_loaded(const kiln_variant* variant);
/* Makes a cl_kernel that the caller owns and releases, for host code that sets arguments and enqueues by itself. */
KILN_API kiln_status kiln_create_kernel(const kiln_kernel* kernel, cl_kernel* created);

/* As for clSetKernelArg: a __local argument has a null value. */
typedef struct kiln_argument {
  size_t size;
  const void* value;
} kiln_argument;

/* Sizes count work-items. A zero local size means the kernel's required one, or else the driver's choice. */
typedef struct kiln_range {
  cl_uint dimensions;
  size_t global[3];
  size_t local[3];
  size_t offset[3];
} kiln_range;

/* Where work goes and how it is ordered. Only the queue is needed. */
typedef struct kiln_order {
  cl_command_queue queue;
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* event; /* receives an event that the caller releases */
} kiln_order;

/* Loads the kernel if need be, checks the arguments against its signature and enqueues it. */
KILN_API kiln_status kiln_launch(const kiln_kernel* kernel, const kiln_order* order, const kiln_range* range,
                                 const kiln_argument* arguments, size_t argument_count);

#endif
