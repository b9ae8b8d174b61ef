// Instructions of NVIDIA's GPUs as OpenCL C functions; those for copies and tensors need sm_80. Local addresses are
// 32-bit offsets.
#ifndef KILN_NVIDIA_H
#define KILN_NVIDIA_H

#include "number.h"

#define WARP 32

INLINE uint local_address(const __local void* pointer) { return (uint)(size_t)pointer; }

INLINE void sync_warp(void) { __asm__ volatile("bar.warp.sync -1;" ::: "memory"); }

// Two or four aligned floats that no one writes, in one access. LLVM would split a load whose parts are used apart.
INLINE float4 load_floats(const __global void* from, int count) {
  float x, y, z = 0, w = 0;
  if (count == 2)
    __asm__ volatile("ld.global.nc.v2.f32 {%0, %1}, [%2];" : "=f"(x), "=f"(y) : "l"(from));
  else
    __asm__ volatile("ld.global.nc.v4.f32 {%0, %1, %2, %3}, [%4];" : "=f"(x), "=f"(y), "=f"(z), "=f"(w) : "l"(from));
  return (float4)(x, y, z, w);
}

// A value that all lanes share, in a way that lets the compiler keep it in a uniform register.
INLINE uint warp_uniform(uint x) {
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(x));
  return x;
}

INLINE bool warp_any(bool condition) {
  uint any = condition;
  __asm__ volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; vote.sync.any.pred p, p, -1; selp.b32 %0, 1, 0, p; }"
                   : "+r"(any));
  return any;
}

// Tensor instructions leave a lane two of every eight rows. Neighbouring lanes trade pairs, so that each holds four of
// every sixteen, from first_of_four() on, and four lanes write a whole sector even of 16-bit elements.
INLINE void trade_pairs(float* sums, int count) {
  const bool odd = get_local_id(0) % 2;
  UNROLL
  for (int i = 0; i < count / 2; ++i) {
    float *upper = sums + i / 2 * 4 + i % 2, *lower = upper + 2, traded = odd ? *upper : *lower;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+f"(traded));
    *upper = odd ? traded : *upper;
    *lower = odd ? *lower : traded;
  }
}

INLINE int first_of_four(uint id) { return id % 2 * 8 + id / 2 % 2 * 4; }

// Starts to copy 16 aligned bytes to local memory, of which the first `read` come from memory and the rest are zero.
INLINE void copy_async_part(uint to, const __global void* from, uint read) {
  __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(read) : "memory");
}

// Starts to copy 16 or 8 aligned bytes to local memory, or zeros if they are not `present`.
INLINE void copy_async(uint to, const __global void* from, int bytes, bool present) {
#define COPY_ASYNC(form, size)                                                                               \
  __asm__ volatile("{ .reg .pred p; setp.eq.b32 p, %2, 0; cp.async." form ".shared.global [%0], [%1], " size \
                   ", p; }" ::"r"(to),                                                                       \
                   "l"(from), "r"((uint)present)                                                             \
                   : "memory")
  if (bytes == 16)
    COPY_ASYNC("cg", "16");
  else
    COPY_ASYNC("ca", "8");
}

// Four 8 x 8 matrices of 16-bit elements, as mma takes them. Each lane names one line of them.
INLINE uint4 load_matrices(const __local uint4* line, bool transpose) {
  uint x, y, z, w;
#define LOAD_MATRICES(form)                                                                   \
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                   : "=r"(x), "=r"(y), "=r"(z), "=r"(w)                                       \
                   : "r"(local_address(line))                                                 \
                   : "memory")
  if (transpose)
    LOAD_MATRICES(".trans");
  else
    LOAD_MATRICES("");
  return (uint4)(x, y, z, w);
}

// Of the inputs of a 16-bit tensor instruction.
#if DTYPE_F16
#define NARROW_TYPE ".f16"
#else
#define NARROW_TYPE ".bf16"
#endif
#define MMA_TYPES ".f32" NARROW_TYPE NARROW_TYPE

// Two floats rounded to that type, the first in the low half.
INLINE uint round_to_pair(float low, float high) {
  uint pair;
  __asm__("cvt.rn" NARROW_TYPE "x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

// The high halves of two words, the first in the low half.
INLINE uint high_halves(uint low, uint high) {
  uint pair;
  __asm__("prmt.b32 %0, %1, %2, 0x7632;" : "=r"(pair) : "r"(low), "r"(high));
  return pair;
}

#endif
