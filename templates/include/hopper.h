// Instructions of NVIDIA's sm_90a as OpenCL C functions. Local addresses are 32-bit offsets.
#ifndef KILN_HOPPER_H
#define KILN_HOPPER_H

#include "nvidia.h"

#define WARP_GROUP 128
#define RESERVED_LOCAL_MEMORY 1024  // bytes, for each work-group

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

// Four 8 x 8 matrices of 16-bit elements, as mma leaves them. Each lane names one line of them.
INLINE void store_matrices(__local uint4* line, uint4 pairs) {
  __asm__ volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(local_address(line)),
                   "r"(pairs.x), "r"(pairs.y), "r"(pairs.z), "r"(pairs.w)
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

// The text and the operands of a wgmma whose right operand has `width` rows, up to the end of its sums.
#define WGMMA_TEXT(width) "wgmma.mma_async.sync.aligned.m64n" QUOTED(width) "k16" MMA_TYPES "{" JOIN(NAMES_, width) "}"
#define WGMMA_SUMS(width, d) JOIN(SUMS_, width)(d)
#define QUOTED(token) #token

#define FOUR_SUMS(d, i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN_SUMS(d, i) FOUR_SUMS(d, i), FOUR_SUMS(d, i + 4), FOUR_SUMS(d, i + 8), FOUR_SUMS(d, i + 12)
#define SUMS_64(d) SIXTEEN_SUMS(d, 0), SIXTEEN_SUMS(d, 16)
#define SUMS_128(d) SUMS_64(d), SIXTEEN_SUMS(d, 32), SIXTEEN_SUMS(d, 48)
#define SUMS_192(d) SUMS_128(d), SIXTEEN_SUMS(d, 64), SIXTEEN_SUMS(d, 80)
#define SUMS_256(d) SUMS_192(d), SIXTEEN_SUMS(d, 96), SIXTEEN_SUMS(d, 112)

#define TEN_NAMES(t) "%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9,"
#define NAMES_64 TEN_NAMES() TEN_NAMES(1) TEN_NAMES(2) "%30,%31"
#define NAMES_128 NAMES_64 ",%32,%33,%34,%35,%36,%37,%38,%39," TEN_NAMES(4) TEN_NAMES(5) "%60,%61,%62,%63"
#define NAMES_192 NAMES_128 ",%64,%65,%66,%67,%68,%69," TEN_NAMES(7) TEN_NAMES(8) "%90,%91,%92,%93,%94,%95"
#define NAMES_256 NAMES_192 ",%96,%97,%98,%99," TEN_NAMES(10) TEN_NAMES(11) "%120,%121,%122,%123,%124,%125,%126,%127"

#endif
