// The work-item functions and fences for version 5 of AMD's code objects. libclc's are for earlier versions and chips.
#include "math.h"

// The start of the hidden arguments, which the runtime puts after the kernel's own.
typedef struct {
  uint block_count[3];
  ushort group_size[3];
  ushort remainder[3];
  uchar reserved[16];
  ulong global_offset[3];
  ushort grid_dims;
} Hidden;

#define HIDDEN ((__constant Hidden*)__builtin_amdgcn_implicitarg_ptr())
#define SPECIAL(name, dimension, otherwise)         \
  (dimension == 0   ? __builtin_amdgcn_##name##_x() \
   : dimension == 1 ? __builtin_amdgcn_##name##_y() \
   : dimension == 2 ? __builtin_amdgcn_##name##_z() \
                    : otherwise)

BUILTIN uint get_work_dim(void) { return HIDDEN->grid_dims; }
BUILTIN size_t get_local_id(uint dimension) { return SPECIAL(workitem_id, dimension, 0); }
BUILTIN size_t get_group_id(uint dimension) { return SPECIAL(workgroup_id, dimension, 0); }
BUILTIN size_t get_local_size(uint dimension) { return dimension < 3 ? HIDDEN->group_size[dimension] : 1; }
BUILTIN size_t get_num_groups(uint dimension) { return dimension < 3 ? HIDDEN->block_count[dimension] : 1; }
BUILTIN size_t get_global_offset(uint dimension) { return dimension < 3 ? HIDDEN->global_offset[dimension] : 0; }
BUILTIN size_t get_global_size(uint dimension) { return get_num_groups(dimension) * get_local_size(dimension); }
BUILTIN size_t get_global_id(uint dimension) {
  return get_global_offset(dimension) + get_group_id(dimension) * get_local_size(dimension) + get_local_id(dimension);
}

// libclc's is in software, for chips older than any that Kiln serves.
BUILTIN float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
#define FMA(width, type) \
  BUILTIN type##width fma(type##width a, type##width b, type##width c) { return __builtin_elementwise_fma(a, b, c); }
EACH_WIDTH(FMA, float)

BUILTIN void mem_fence(cl_mem_fence_flags flags) { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup"); }
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
BUILTIN void barrier(cl_mem_fence_flags flags) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Clang declares this with a generic pointer, which OpenCL C 1.2 cannot spell. libclc's copies end before they return.
void wait_for_copies(int count,
                     __attribute__((address_space(0))) void* events) __asm__("_Z17wait_group_eventsiPU3AS09ocl_event");
void wait_for_copies(int count, __attribute__((address_space(0))) void* events) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
