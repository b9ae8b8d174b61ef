// How a work-item moves a Simd: whole, or lane by lane. Lanes that move one by one hold elements `gap` apart, and the
// work-items between take the others, so that a GPU's accesses coalesce at any alignment.
#ifndef KILN_ACCESS_H
#define KILN_ACCESS_H

#include "simd.h"

// An integer for each Real of a Simd.
#if REAL_BYTES == 8
#define INTEGER long
#else
#define INTEGER int
#endif
typedef JOIN(INTEGER, WIDTH) Integers;

// The work-items of a group, for a kernel that has no reason to choose.
#define USUAL_GROUP (KILN_CPU ? 1 : 256)

typedef struct {
  Index begin, end;
} Range;

// The distances from lane 0 at which elements exist.
typedef struct {
  int begin, end;
} Span;

INLINE Range overlap(Range a, Range b) { return (Range){max(a.begin, b.begin), min(a.end, b.end)}; }

// The `index`-th piece of `length`, which is empty past the range's end.
INLINE Range piece_of(Range range, Index index, Index length) {
  const Index begin = range.begin + index * length;
  return (Range){begin, min(begin + length, range.end)};
}

// The group's number, counted from both ends in turn. A CPU's driver hands each core a run of groups, and this gives
// the runs equal parts of a triangle.
INLINE Index folded_group(void) {
  const Index id = get_group_id(0);
  return id % 2 ? get_num_groups(0) - 1 - id / 2 : id / 2;
}

// A distance that is further than any lane may as well be a small one.
INLINE int nearby(Index distance) { return clamp(distance, (Index)-0x1000000, (Index)0x1000000); }

INLINE Span span_from(Index first, Range range) {
  return (Span){nearby(range.begin - first), nearby(range.end - first)};
}

INLINE bool moves_whole(const __global Element* first) { return KILN_CPU || (size_t)first % sizeof(Stored) == 0; }

#if KILN_CPU
typedef UnalignedStored WholeStored;
#define FOR_LANES_IN(lane, gap, span) \
  _Pragma("nounroll") for (int lane = max(span.begin, 0); lane < min(span.end, LANES); ++lane)
#else
typedef Stored WholeStored;
#define FOR_LANES_IN(lane, gap, span)      \
  UNROLL                                   \
  for (int lane = 0; lane < LANES; ++lane) \
    if (span.begin <= lane * gap && lane * gap < span.end)
#endif

INLINE Stored load_whole(const __global Element* first) { return *(const __global WholeStored*)first; }
INLINE void store_whole(__global Element* first, Stored x) { *(__global WholeStored*)first = x; }

// Volatile loads are not merged into a CPU's gather instruction, which is slower.
#if KILN_CPU
typedef volatile Element LaneElement;
#else
typedef Element LaneElement;
#endif

INLINE Stored load_every_lane(const __global LaneElement* first, Index distance) {
  StoredLanes x;
  UNROLL
  for (int lane = 0; lane < LANES; ++lane) x.at[lane] = first[lane * distance];
  return x.stored;
}

// Lanes outside the span are zero.
INLINE Stored load_spread(const __global Element* first, Index stride, int gap, Span span) {
  if (KILN_CPU && span.begin <= 0 && span.end >= LANES) return load_every_lane(first, stride);
  StoredLanes x = {(Stored)0};
  FOR_LANES_IN(lane, gap, span) x.at[lane] = first[lane * gap * stride];
  return x.stored;
}

INLINE void store_spread(__global Element* first, Index stride, int gap, Span span, Stored x) {
  const StoredLanes lanes = {x};

  FOR_LANES_IN(lane, gap, span) first[lane * gap * stride] = lanes.at[lane];
}

INLINE Integers lane_distances(int gap) {
  union {
    Integers all;
    INTEGER at[WIDTH];
  } distances;
  UNROLL
  for (int i = 0; i < WIDTH; ++i) distances.at[i] = (i >> IS_COMPLEX) * gap;
  return distances.all;
}

// The lanes of x that lie in the span, and `otherwise` in the rest.
INLINE Simd within(Span span, int gap, Simd x, Real otherwise) {
  const Integers distances = lane_distances(gap);
  return (distances >= span.begin) & (distances < span.end) ? x : (Simd)otherwise;
}

// Writes element i of a buffer whose dtype is that of one part.
INLINE void store_real(__global void* data, Index i, Real x) {
#if IS_COMPLEX
  ((__global Real*)data)[i] = x;
#else
  ((__global Element*)data)[i] = to_element(x);
#endif
}

// A vector that is read.
typedef struct {
  const __global Element* first;
  Index stride;
} Input;

INLINE Input input(const __global Element* data, Run run) { return (Input){data + run.offset, run.stride}; }

INLINE Number input_at(Input x, Index i) { return to_number(x.first[i * x.stride]); }

// Lanes from element i on; those outside the range are zero.
INLINE Simd input_lanes(Input x, Index i, int gap, Range range) {
  const __global Element* first = x.first + i * x.stride;
  const bool whole = gap == 1 && x.stride == 1 && range.begin <= i && i + LANES <= range.end && moves_whole(first);
  return to_simd(whole ? load_whole(first) : load_spread(first, x.stride, gap, span_from(i, range)));
}

// Copies a range of a vector to private memory, and fills the last Simd with zeros.
INLINE void stage(Lanes* to, Input x, Range range, bool conjugated) {
  Index i = range.begin;
  if (x.stride == 1) {
    for (; i + LANES <= range.end; i += LANES) to++->simd = conjugate_simd_if(conjugated, load_simd(x.first + i));
  }
  for (; i < range.end; i += LANES) to++->simd = conjugate_simd_if(conjugated, input_lanes(x, i, 1, range));
}

#endif
