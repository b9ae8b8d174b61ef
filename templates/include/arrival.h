// Lets the last of several work-groups finish what they share, which saves a launch. OpenCL 1.2 gives one work-group no
// way to see another's writes, so only NVIDIA devices do this.
#ifndef KILN_ARRIVAL_H
#define KILN_ARRIVAL_H

#ifdef __NVPTX__
#include "nvidia.h"

#define COUNTS_ARRIVALS 1

// The count of earlier arrivals. The counter starts at zero, and the last of `parties` leaves it there.
INLINE uint arrive(__global uint* counter, uint parties) {
  uint earlier;
  __asm__ volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                   : "=r"(earlier)
                   : "l"(counter), "r"(parties - 1)
                   : "memory");
  return earlier;
}

// The whole work-group calls this. In the last of `groups` to do so it returns true, and all that the others wrote
// before is then visible.
INLINE bool arrives_last(__global uint* counter, uint groups, __local uint* earlier) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) *earlier = arrive(counter, groups);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return *earlier == groups - 1;
}

// The same for a warp.
INLINE bool warp_arrives_last(__global uint* counter, uint warps) {
  sync_warp();
  const uint earlier = get_local_id(0) % WARP == 0 ? arrive(counter, warps) : 0;
  sync_warp();
  return warp_uniform(earlier) == warps - 1;
}
#else
#define COUNTS_ARRIVALS 0
#endif

enum { counts_arrivals = COUNTS_ARRIVALS };

#endif
