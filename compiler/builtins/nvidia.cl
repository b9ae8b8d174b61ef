// The work-item functions as NVIDIA's OpenCL driver launches kernels. libclc's ignore the global offset.
#include "math.h"

#define SPECIAL(name, dimension, otherwise)                   \
  (dimension == 0   ? (uint)__nvvm_read_ptx_sreg_##name##_x() \
   : dimension == 1 ? (uint)__nvvm_read_ptx_sreg_##name##_y() \
   : dimension == 2 ? (uint)__nvvm_read_ptx_sreg_##name##_z() \
                    : otherwise)

#define ENVREG(number)                                         \
  ({                                                           \
    uint value;                                                \
    __asm__("mov.b32 %0, %%envreg" #number ";" : "=r"(value)); \
    value;                                                     \
  })
#define ENVIRONMENT(x, y, z, dimension, otherwise) \
  (dimension == 0 ? ENVREG(x) : dimension == 1 ? ENVREG(y) : dimension == 2 ? ENVREG(z) : otherwise)

BUILTIN size_t get_local_id(uint dimension) { return SPECIAL(tid, dimension, 0); }
BUILTIN size_t get_local_size(uint dimension) { return SPECIAL(ntid, dimension, 1); }
BUILTIN size_t get_group_id(uint dimension) { return SPECIAL(ctaid, dimension, 0); }
BUILTIN size_t get_num_groups(uint dimension) { return SPECIAL(nctaid, dimension, 1); }
BUILTIN size_t get_global_size(uint dimension) { return get_num_groups(dimension) * get_local_size(dimension); }
BUILTIN size_t get_global_offset(uint dimension) { return ENVIRONMENT(3, 4, 5, dimension, 0); }
BUILTIN size_t get_global_id(uint dimension) {
  return get_global_offset(dimension) + get_group_id(dimension) * get_local_size(dimension) + get_local_id(dimension);
}
