// How a CPU moves some lanes of a Simd, touching no memory of the others. A mask is a comparison of Integers.
#ifndef KILN_MASKED_H
#define KILN_MASKED_H

#include "access.h"

INLINE Integers first_lanes(int count) { return lane_distances(1) < count; }

// x86 has instructions for it.
#if KILN_VECTOR_BYTES == 64 && defined(__AVX512VL__) && IS_NARROW
#define MASKED_LOAD(at, mask) \
  as_ushort16(__builtin_ia32_loaddquhi256_mask((short16*)(at), (short16)0, __builtin_ia32_cvtd2mask512(mask)))
#define MASKED_STORE(at, mask, x) \
  __builtin_ia32_storedquhi256_mask((short16*)(at), as_short16(x), __builtin_ia32_cvtd2mask512(mask))
#elif KILN_VECTOR_BYTES == 64 && defined(__AVX512VL__) && REAL_BYTES == 4
#define MASKED_LOAD(at, mask) __builtin_ia32_loadups512_mask((Real*)(at), (Simd)0, __builtin_ia32_cvtd2mask512(mask))
#define MASKED_STORE(at, mask, x) __builtin_ia32_storeups512_mask((Real*)(at), x, __builtin_ia32_cvtd2mask512(mask))
#elif KILN_VECTOR_BYTES == 64 && defined(__AVX512VL__)
#define MASKED_LOAD(at, mask) __builtin_ia32_loadupd512_mask((Real*)(at), (Simd)0, __builtin_ia32_cvtq2mask512(mask))
#define MASKED_STORE(at, mask, x) __builtin_ia32_storeupd512_mask((Real*)(at), x, __builtin_ia32_cvtq2mask512(mask))
#elif KILN_VECTOR_BYTES == 32 && defined(__AVX__) && !IS_NARROW && REAL_BYTES == 4
#define MASKED_LOAD(at, mask) __builtin_ia32_maskloadps256((Simd*)(at), mask)
#define MASKED_STORE(at, mask, x) __builtin_ia32_maskstoreps256((Simd*)(at), mask, x)
#elif KILN_VECTOR_BYTES == 32 && defined(__AVX__) && !IS_NARROW
#define MASKED_LOAD(at, mask) __builtin_ia32_maskloadpd256((Simd*)(at), mask)
#define MASKED_STORE(at, mask, x) __builtin_ia32_maskstorepd256((Simd*)(at), mask, x)
#endif

#ifdef MASKED_LOAD
// The other lanes are zero.
INLINE Stored load_masked(const __global Element* first, Integers mask) { return MASKED_LOAD((size_t)first, mask); }
INLINE void store_masked(__global Element* first, Integers mask, Stored x) { MASKED_STORE((size_t)first, mask, x); }
#else
INLINE Stored load_masked(const __global Element* first, Integers mask) {
  if (all(mask)) return load_whole(first);
  StoredLanes x = {(Stored)0};
  UNROLL
  for (int i = 0; i < LANES; ++i)
    if (((INTEGER*)&mask)[i << IS_COMPLEX]) x.at[i] = first[i];
  return x.stored;
}

INLINE void store_masked(__global Element* first, Integers mask, Stored x) {
  if (all(mask)) return store_whole(first, x);
  UNROLL
  for (int i = 0; i < LANES; ++i)
    if (((INTEGER*)&mask)[i << IS_COMPLEX]) first[i] = ((StoredLanes){x}).at[i];
}
#endif

// How far ahead to prefetch along a vector. A processor's own prefetcher may not follow masked loads.
#define PREFETCH_DISTANCE (8192 / ELEMENT_BYTES)

// The elements of a strided vector that lie in one Simd. There are none where it is faster to move them one by one.
typedef struct {
  int count;
  Integers mask;
} Comb;

INLINE Comb comb_for(Index stride) {
  if (!KILN_CPU || KILN_VECTOR_BYTES < 64 || stride < 2 || stride > LANES / 2) return (Comb){0};
  return (Comb){divide_up(LANES, stride), lane_distances(1) % (INTEGER)stride == 0};
}

#endif
