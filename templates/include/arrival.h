// Lets the last of several work-groups finish what they share, which saves a launch. OpenCL 1.2 gives one work-group no
// way to see another's writes, so only NVIDIA devices do this.
#ifndef KILN_ARRIVAL_H
#define KILN_ARRIVAL_H

#ifdef __NVPTX__
#include "nvidia.h"

#define COUNTS_ARRIVALS 1

// True in the work-item that `leads`, if it is the last of `parties`. The counter starts at zero, and ends there. It
// has no branch, after which ptxas would no longer take the warp to be in step.
INLINE bool arrive(__global uint* counter, uint parties, bool leads) {
  uint earlier = parties;
  __asm__ volatile("{ .reg .pred p; setp.ne.b32 p, %3, 0; @p atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2; }"
                   : "+r"(earlier)
                   : "l"(counter), "r"(parties - 1), "r"((uint)leads)
                   : "memory");
  return earlier == parties - 1;
}

// The whole work-group calls this. In the last of `groups` to do so it returns true, and all that the others wrote
// before is then visible.
INLINE bool arrives_last(__global uint* counter, uint groups, __local uint* verdict) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) *verdict = arrive(counter, groups, true);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return *verdict;
}

// The same for a warp.
INLINE bool warp_arrives_last(__global uint* counter, uint warps) {
  sync_warp();
  const bool is_last = warp_any(arrive(counter, warps, get_local_id(0) % WARP == 0));
  sync_warp();
  return is_last;
}
#else
#define COUNTS_ARRIVALS 0
#endif

enum { counts_arrivals = COUNTS_ARRIVALS };

#endif
