// Float and complex-float GEMM on Hopper's bf16 tensor cores, in one launch with no copy of the operands: the staging
// warp group splits each block of A as it is needed.
#define BLOCK_SPACE __local
#define BLOCKS 1
#define STAGING_REGISTERS (REAL_ROWS == 128 ? 104 : 72)
#define STAGING_ARRIVALS (WARP_GROUP / WARP)
#include "split_multiply.h"

INLINE void stage_task(Call call, uint index, __local Stage* stages, Ring* ring) {
  const SourceOfA a = source_of_a(a_panel(call, task_at(call, index, tile_k)));
  ShareOfA share = fetch_a(a, 0);
  _Pragma("unroll 1") for (int k = 0; k < a.panel.depth; k += tile_k) {
    ShareOfA next;
    if (k + tile_k < a.panel.depth) next = fetch_a(a, k + tile_k);
    wait_until_empty(*ring);
    put_a(stages[ring->stage].blocks, a, share);
    publish_to_tensor_cores();
    warp_arrive(full_barrier(*ring));
    *ring = next_stage(*ring);
    share = next;
  }
}

#include "roles.h"
