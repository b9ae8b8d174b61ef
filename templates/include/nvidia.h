// Instructions of NVIDIA's sm_80 and later as OpenCL C functions. Local addresses are 32-bit offsets.
#ifndef KILN_NVIDIA_H
#define KILN_NVIDIA_H

#include "number.h"

#define WARP 32

INLINE uint local_address(const __local void* pointer) { return (uint)(size_t)pointer; }

INLINE void sync_warp(void) { __asm__ volatile("bar.warp.sync -1;" ::: "memory"); }

INLINE void prefetch_to_l2(const __global void* address) {
  __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// Two floats rounded to bf16, the first in the low half.
INLINE uint round_to_bf16_pair(float low, float high) {
  uint pair;
  __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

// The high halves of two words, the first in the low half.
INLINE uint high_halves(uint low, uint high) {
  uint pair;
  __asm__("prmt.b32 %0, %1, %2, 0x7632;" : "=r"(pair) : "r"(low), "r"(high));
  return pair;
}

#endif
