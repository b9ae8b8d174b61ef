// Lets the last of several work-groups finish what they share, which saves a launch. OpenCL 1.2 gives one work-group no
// way to see another's writes, so only NVIDIA devices do this.
#ifndef KILN_ARRIVAL_H
#define KILN_ARRIVAL_H

#include "layout.h"

#ifdef __NVPTX__
#define COUNTS_ARRIVALS 1

// The whole work-group calls this. In the last of `groups` to do so it returns true, and all that the others wrote
// before is then visible. The counter starts at zero, and ends there.
INLINE bool arrives_last(__global uint* counter, uint groups, __local uint* earlier) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    uint count;
    __asm__ volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(count)
                     : "l"(counter), "r"(groups - 1)
                     : "memory");
    *earlier = count;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return *earlier == groups - 1;
}
#else
#define COUNTS_ARRIVALS 0
#endif

enum { counts_arrivals = COUNTS_ARRIVALS };

#endif
