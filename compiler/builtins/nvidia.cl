// The work-item functions as NVIDIA's OpenCL driver compiles them. It cuts a large grid into several launches, and
// passes their places and the global offset in environment registers, all of which libclc ignores.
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
#define FIRST_GROUP(dimension) ENVIRONMENT(0, 1, 2, dimension, 0)
#define FIRST_ITEM(dimension) ENVIRONMENT(3, 4, 5, dimension, 0)

BUILTIN uint get_work_dim(void) { return ENVREG(9); }
BUILTIN size_t get_local_id(uint dimension) { return SPECIAL(tid, dimension, 0); }
BUILTIN size_t get_local_size(uint dimension) { return SPECIAL(ntid, dimension, 1); }
BUILTIN size_t get_group_id(uint dimension) { return FIRST_GROUP(dimension) + SPECIAL(ctaid, dimension, 0); }
BUILTIN size_t get_num_groups(uint dimension) { return ENVIRONMENT(6, 7, 8, dimension, 1); }
BUILTIN size_t get_global_size(uint dimension) { return get_num_groups(dimension) * get_local_size(dimension); }
BUILTIN size_t get_global_offset(uint dimension) {
  return FIRST_ITEM(dimension) - FIRST_GROUP(dimension) * SPECIAL(ntid, dimension, 1);
}
BUILTIN size_t get_global_id(uint dimension) {
  return FIRST_ITEM(dimension) + SPECIAL(ctaid, dimension, 0) * get_local_size(dimension) + get_local_id(dimension);
}

// libclc leaves these to LLVM, which has no instructions for them.
BUILTIN float native_exp2(float x) { return __nvvm_ex2_approx_f(x); }
BUILTIN float native_exp(float x) { return native_exp2(x * M_LOG2E_F); }
BUILTIN float native_exp10(float x) { return native_exp2(x * (float)(M_LN10 / M_LN2)); }
BUILTIN float native_log2(float x) { return __nvvm_lg2_approx_f(x); }
BUILTIN float native_log(float x) { return native_log2(x) * M_LN2_F; }
BUILTIN float native_log10(float x) { return native_log2(x) * (float)(M_LN2 / M_LN10); }
BUILTIN float native_powr(float x, float y) { return native_exp2(native_log2(x) * y); }
BUILTIN float native_sin(float x) { return __nvvm_sin_approx_f(x); }
BUILTIN float native_cos(float x) { return __nvvm_cos_approx_f(x); }
BUILTIN float native_tan(float x) { return native_sin(x) / native_cos(x); }
EACH_WIDTH(UNARY, float, native_exp2)
EACH_WIDTH(UNARY, float, native_exp)
EACH_WIDTH(UNARY, float, native_exp10)
EACH_WIDTH(UNARY, float, native_log2)
EACH_WIDTH(UNARY, float, native_log)
EACH_WIDTH(UNARY, float, native_log10)
EACH_WIDTH(UNARY, float, native_sin)
EACH_WIDTH(UNARY, float, native_cos)
EACH_WIDTH(UNARY, float, native_tan)
EACH_WIDTH(BINARY, float, float, native_powr)

// libclc has no 64-bit atomics for these chips.
#define ATOMIC(pointer, type, name) \
  BUILTIN type atom_##name(pointer p, type value) { return __atomic_fetch_##name(p, value, __ATOMIC_RELAXED); }
#define ATOMICS(pointer, type)                                                                              \
  ATOMIC(pointer, type, add);                                                                               \
  ATOMIC(pointer, type, sub);                                                                               \
  ATOMIC(pointer, type, min);                                                                               \
  ATOMIC(pointer, type, max);                                                                               \
  ATOMIC(pointer, type, and);                                                                               \
  ATOMIC(pointer, type, or);                                                                                \
  ATOMIC(pointer, type, xor);                                                                               \
  BUILTIN type atom_inc(pointer p) { return atom_add(p, (type)1); }                                         \
  BUILTIN type atom_dec(pointer p) { return atom_sub(p, (type)1); }                                         \
  BUILTIN type atom_xchg(pointer p, type value) { return __atomic_exchange_n(p, value, __ATOMIC_RELAXED); } \
  BUILTIN type atom_cmpxchg(pointer p, type expected, type value) {                                         \
    return __sync_val_compare_and_swap(p, expected, value);                                                 \
  }
ATOMICS(volatile __global long*, long)
ATOMICS(volatile __global ulong*, ulong)
ATOMICS(volatile __local long*, long)
ATOMICS(volatile __local ulong*, ulong)
