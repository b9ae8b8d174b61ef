// Instructions of NVIDIA's sm_90a as OpenCL C functions. Local addresses are 32-bit offsets.
#ifndef KILN_HOPPER_H
#define KILN_HOPPER_H

#include "nvidia.h"

#define WARP_GROUP 128

// A warp group hands registers back, or waits to be handed them. Roles must be the branches of one if.
#define KEEP_REGISTERS(count) __asm__ volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(count))
#define CLAIM_REGISTERS(count) __asm__ volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(count))

INLINE void mbarrier_init(uint barrier, uint arrivals) {
  __asm__ volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

INLINE void mbarrier_arrive(uint barrier) {
  __asm__ volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

// Arrives, and keeps the barrier's phase open until the copy engine has delivered so many bytes.
INLINE void mbarrier_expect(uint barrier, uint bytes) {
  __asm__ volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

// Counts as an arrival. Both addresses are multiples of 16.
INLINE void copy_bulk(uint to, const __global void* from, uint bytes, uint barrier) {
  mbarrier_expect(barrier, bytes);
  __asm__ volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(to),
                   "l"(from), "r"(bytes), "r"(barrier)
                   : "memory");
}

// Keeps the barrier's phase open until this work-item's asynchronous copies have arrived.
INLINE void mbarrier_await_copies(uint barrier) {
  __asm__ volatile("cp.async.mbarrier.arrive.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

INLINE void mbarrier_wait(uint barrier, uint parity) {
  __asm__ volatile(
      "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra again; }" ::"r"(
          barrier),
      "r"(parity)
      : "memory");
}

// Makes the writes to local memory that this work-item has made or seen visible to the tensor cores.
INLINE void publish_to_tensor_cores(void) { __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// Warp groups 0 and 1 take turns: each waits until the other has passed the turn.
INLINE void wait_for_turn(uint group) { __asm__ volatile("bar.sync %0, 256;" ::"r"(1 + group) : "memory"); }
INLINE void pass_turn(uint group) { __asm__ volatile("bar.arrive %0, 256;" ::"r"(2 - group) : "memory"); }

// A ring of stages in local memory, which some warps fill and others drain. Each warp has a Ring of its own.
typedef struct {
  uint barriers;  // for each stage, one that says it is full and one that says it is empty
  uint stages, stage, lap;
} Ring;

// The whole work-group calls this. `barriers` holds two for each stage.
INLINE Ring make_ring(__local ulong* barriers, uint stages, uint filling_arrivals, uint draining_arrivals) {
  if (get_local_id(0) == 0) {
    UNROLL
    for (uint i = 0; i < 2 * stages; ++i)
      mbarrier_init(local_address(barriers + i), i % 2 ? draining_arrivals : filling_arrivals);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return (Ring){local_address(barriers), stages, 0, 0};
}

INLINE uint full_barrier(Ring ring) { return ring.barriers + 16 * ring.stage; }
INLINE uint empty_barrier(Ring ring) { return full_barrier(ring) + 8; }
INLINE void wait_until_full(Ring ring) { mbarrier_wait(full_barrier(ring), ring.lap); }
INLINE void wait_until_empty(Ring ring) { mbarrier_wait(empty_barrier(ring), ring.lap ^ 1); }

INLINE Ring next_stage(Ring ring) {
  const bool last = ring.stage == ring.stages - 1;
  return (Ring){ring.barriers, ring.stages, last ? 0 : ring.stage + 1, ring.lap ^ last};
}

// One arrival for the whole warp, once all of it has come here.
INLINE void warp_arrive(uint barrier) {
  sync_warp();
  if (get_local_id(0) % WARP == 0) mbarrier_arrive(barrier);
}

// Describes an operand in local memory to wgmma. The address counts 16 bytes and the strides count bytes; the PTX
// manual gives their meaning.
INLINE ulong wgmma_descriptor(uint address, uint leading_stride, uint stride, bool swizzled_128) {
  ulong descriptor;
  __asm__("mov.b64 %0, {%1, %2};"
          : "=l"(descriptor)
          : "r"(address + (leading_stride / 16 << 16)), "r"(stride / 16 | (uint)swizzled_128 << 30));
  return descriptor;
}

INLINE void wgmma_begin(void) { __asm__ volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
INLINE void wgmma_commit(void) { __asm__ volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
#define WGMMA_WAIT(pending) __asm__ volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(pending) : "memory")

// Keeps the compiler from reading sums before the WGMMA_WAIT that precedes this.
INLINE void wgmma_settle(float* sums, int count) {
  UNROLL
  for (int i = 0; i < count; ++i) __asm__ volatile("" : "+f"(sums[i])::"memory");
}

// The operand lists of an instruction with 64 or 128 sums.
#define SUMS_4(d, i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SUMS_16(d, i) SUMS_4(d, i), SUMS_4(d, i + 4), SUMS_4(d, i + 8), SUMS_4(d, i + 12)
#define SUMS_64(d, i) SUMS_16(d, i), SUMS_16(d, i + 16), SUMS_16(d, i + 32), SUMS_16(d, i + 48)
#define NAMES_10(tens)                                                                                      \
  "%" #tens "0,%" #tens "1,%" #tens "2,%" #tens "3,%" #tens "4,%" #tens "5,%" #tens "6,%" #tens "7,%" #tens \
  "8,%" #tens "9,"
#define NAMES_60 NAMES_10() NAMES_10(1) NAMES_10(2) NAMES_10(3) NAMES_10(4) NAMES_10(5)
#define NAMES_64 "{" NAMES_60 "%60,%61,%62,%63}"
#define NAMES_128                                                           \
  "{" NAMES_60 NAMES_10(6) NAMES_10(7) NAMES_10(8) NAMES_10(9) NAMES_10(10) \
      NAMES_10(11) "%120,%121,%122,%123,%124,%125,%126,%127}"

#endif
