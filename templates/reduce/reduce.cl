// Sums, norms and searches of vectors. A work-item reduces a block of steps in registers and merges that into its
// Partial, which bounds the growth of rounding errors.
#include "masked.h"
#include "operation.h"

// Simds of each operand that a work-item has in flight, when they move whole and when they do not.
#define VECTORS (IS_NARROW && !KILN_CPU ? 2 * DEPTH : DEPTH)
#define SPREAD_VECTORS (KILN_CPU ? 1 : DEPTH)
#define CHAINS (KILN_CPU ? VECTORS : 1)

enum {
  kiln_groups_per_unit = 768 / GROUP,
  step_size = GROUP * LANES * VECTORS,
  block = step_size * (KILN_CPU ? 4 * KILN_VECTOR_BYTES : 8),  // fewer lanes have larger shares of the error
  least_span = KILN_CPU ? 131072 / sizeof(Element) : step_size,
  one_launch_size = KILN_CPU ? 8 * least_span : 4 * step_size,
  unit_groups = WAVES
};

// A block's sum of squares between these bounds has lost nothing to underflow, and many can be added. Any other block
// is summed again, from the cache, with its elements multiplied or divided by NORM_SCALE.
#if REAL_BYTES == 8
#define LEAST_SQUARES 0x1p-800
#define MOST_SQUARES 0x1p800
#define NORM_SCALE 0x1p600
#else
#define LEAST_SQUARES 0x1p-80f
#define MOST_SQUARES 0x1p80f
#define NORM_SCALE 0x1p86f
#endif

typedef struct {
  Number value;     // a sum, or the best key of a search
  Real tiny, huge;  // the sums of squares that were scaled up, and down
  Index index;
} Partial;

typedef struct {
  Reduction what;
  Input x, y;
  bool from_memory;  // the vectors are too long for a cache
  Comb comb;
} Task;

INLINE bool is_search(Task task) { return task.what.operation == REDUCE_FIND; }

// If no key is above minus infinity, the first element is as good as any.
INLINE Partial nothing(Task task) { return (Partial){from_real(is_search(task) ? -INFINITY : 0), 0, 0, 0}; }

INLINE Partial merge(Task task, Partial a, Partial b) {
  if (!is_search(task)) return (Partial){a.value + b.value, a.tiny + b.tiny, a.huge + b.huge, 0};
  const Real a_key = real_part(a.value), b_key = real_part(b.value);
  const bool better = b_key > a_key || (b_key == a_key && b.index < a.index);
  return (Partial){better ? b.value : a.value, 0, 0, better ? b.index : a.index};
}

#include "stages.h"

// Both parts of a complex lane get its key.
INLINE Simd search_keys(Reduction what, Simd x) {
  if (what.by_size) x = fabs(x);
  return (Real)what.sign * (IS_COMPLEX ? x + swap_parts(x) : x);
}

typedef struct {
  Simd values[CHAINS];
  Integers places[CHAINS];  // of the best keys, from the start of the block
} Chains;

// How the Simds of a step move: whole, lane by lane, or on a CPU whole but for the gaps of a short stride.
typedef enum { WHOLE, SPREAD, MASKED } Access;

// The elements from one Simd of a work-item to its next.
INLINE int pitch(Task task, Access access) { return access == MASKED ? task.comb.count : GROUP * LANES; }

INLINE Stored load(Task task, Input x, Index i, Span span, Access access) {
  if (KILN_CPU && (access == MASKED || (access == WHOLE && task.from_memory)))
    prefetch_line(x.first + i * x.stride + PREFETCH_DISTANCE);
  if (access == WHOLE) return load_whole(x.first + i);
  if (access == MASKED) return load_masked(x.first + i * x.stride, task.comb.mask);
  const Index stride = forgotten_index(x.stride);
  return load_spread(x.first + i * stride, stride, GROUP, span);
}

INLINE void reduce_step(Task task, Range range, int done, Access access, Real scale, Chains* chains) {
  const bool whole = access != SPREAD;
  const int first = done + (KILN_CPU ? 0 : get_local_id(0)) * (whole ? LANES : 1), gap = whole ? 1 : GROUP;
  const int length = range.end - range.begin;
  const int vectors = whole ? VECTORS : SPREAD_VECTORS;
  Stored x[VECTORS], y[VECTORS];
  UNROLL
  for (int v = 0; v < vectors; ++v) {
    const int place = first + v * pitch(task, access);
    x[v] = load(task, task.x, range.begin + place, (Span){0, length - place}, access);
  }
  if (task.what.operation == REDUCE_DOT) {
    UNROLL
    for (int v = 0; v < vectors; ++v) {
      const int place = first + v * pitch(task, access);
      y[v] = load(task, task.y, range.begin + place, (Span){0, length - place}, access);
    }
    UNROLL
    for (int v = 0; v < vectors; ++v) {
      const Simd left = conjugate_simd_if(task.what.conjugate_x != task.what.conjugate_y, to_simd(x[v]));
      chains->values[v % CHAINS] = times_plus_simd(left, to_simd(y[v]), chains->values[v % CHAINS]);
    }
  } else if (task.what.operation == REDUCE_NRM2) {
    UNROLL
    for (int v = 0; v < vectors; ++v) {
      const Simd scaled_x = to_simd(x[v]) * scale;
      chains->values[v % CHAINS] = fma(scaled_x, scaled_x, chains->values[v % CHAINS]);
    }
  } else if (is_search(task)) {
    UNROLL
    for (int v = 0; v < vectors; ++v) {
      const int place = first + v * pitch(task, access), c = v % CHAINS;
      Simd keys = search_keys(task.what, to_simd(x[v]));
      if (!whole) keys = within((Span){0, length - place}, gap, keys, -INFINITY);
      const Integers better = keys > chains->values[c];
      chains->values[c] = better ? keys : chains->values[c];
      chains->places[c] = better ? lane_distances(gap) + place : chains->places[c];
    }
  } else {
    UNROLL
    for (int v = 0; v < vectors; ++v)
      chains->values[v % CHAINS] += task.what.operation == REDUCE_ASUM ? fabs(to_simd(x[v])) : to_simd(x[v]);
  }
}

INLINE Partial best_of(Task task, Index begin, Simd keys, Integers places) {
  const Lanes lanes = {keys};
  const union {
    Integers all;
    INTEGER at[WIDTH];
  } place = {places};
  Partial best = nothing(task);
  UNROLL
  for (int i = 0; i < LANES; ++i)
    best = merge(task, best, (Partial){lanes.at[i], 0, 0, begin + place.at[i << IS_COMPLEX]});
  return best;
}

INLINE Partial reduce_block(Task task, Range range, Real scale) {
  Chains chains;
  UNROLL
  for (int c = 0; c < CHAINS; ++c) {
    chains.values[c] = real_part(nothing(task).value);
    chains.places[c] = 0;
  }
  const int length = range.end - range.begin;
  int done = 0;
  if (task.x.stride == 1 && task.y.stride == 1 && moves_whole(task.x.first) && moves_whole(task.y.first)) {
    for (; done + step_size <= length; done += step_size) reduce_step(task, range, done, WHOLE, scale, &chains);
  } else if (KILN_CPU && task.comb.count > 0) {
    for (const int step = VECTORS * pitch(task, MASKED); done + step <= length; done += step)
      reduce_step(task, range, done, MASKED, scale, &chains);
  }
  for (; done < length; done += GROUP * LANES * SPREAD_VECTORS) reduce_step(task, range, done, SPREAD, scale, &chains);

  Simd values = chains.values[0];
  Integers places = chains.places[0];
  UNROLL
  for (int c = 1; c < CHAINS; ++c) {
    const Integers better = (chains.values[c] > values) | ((chains.values[c] == values) & (chains.places[c] < places));
    places = better ? chains.places[c] : places;
    values = is_search(task) ? (better ? chains.values[c] : values) : values + chains.values[c];
  }
  return is_search(task) ? best_of(task, range.begin, values, places) : (Partial){sum_of_lanes(values), 0, 0, 0};
}

INLINE Real both_parts(Number x) { return real_part(x) + imaginary_part(x); }

APART Partial reduce_range(Task task, Range rest) {
  Partial total = nothing(task);
  Real scale = 1;
  while (rest.begin < rest.end) {
    Partial part = reduce_block(task, piece_of(rest, 0, block), scale);
    const Real squares = both_parts(part.value);
    if (scale != 1) {
      part = (Partial){from_real(0), scale > 1 ? squares : 0, scale < 1 ? squares : 0, 0};
      scale = 1;
    } else if (task.what.operation == REDUCE_NRM2 && (squares < LEAST_SQUARES || squares > MOST_SQUARES)) {
      scale = squares < LEAST_SQUARES ? NORM_SCALE : 1 / NORM_SCALE;
      continue;
    }
    total = merge(task, total, part);
    rest.begin += block;
  }
  return total;
}

INLINE Real norm(Partial total) {
  const Real squares = both_parts(total.value);
  if (total.huge > 0) return sqrt(total.huge + squares / NORM_SCALE / NORM_SCALE) * NORM_SCALE;
  if (squares == 0) return sqrt(total.tiny) / NORM_SCALE;
  return sqrt(squares + total.tiny / NORM_SCALE / NORM_SCALE);
}

INLINE void write_result(Reduction what, Partial total, __global uchar* result) {
  if (what.operation == REDUCE_FIND) {
    if (what.index_bytes == 4) *(__global uint*)result = total.index + what.base;
    if (what.index_bytes == 8) *(__global ulong*)result = total.index + what.base;
  } else if (what.operation == REDUCE_DOT || what.operation == REDUCE_SUM) {
    *(__global Element*)result = to_element(conjugate_if(what.conjugate_y, total.value));
  } else {
    store_real(result, 0, what.operation == REDUCE_NRM2 ? norm(total) : both_parts(total.value));
  }
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void reduce(
    ReduceProblem problem, const __global Element* x, const __global Element* y, __global uchar* result,
    __global uchar* workspace, __global uint* counter) {
  const Stage stage = problem.stage;
  const Reduction what = problem.what;
  __local Partial shared[GROUP];
  const bool combed = what.operation == REDUCE_DOT ? stage.x.stride == stage.y.stride : what.operation != REDUCE_FIND;
  const Task task = {what, input(x, stage.x), input(y, stage.y), stage.size * sizeof(Element) > 16 << 20,
                     comb_for(combed ? stage.x.stride : 0)};
  Partial total = reduce_range(task, piece_of((Range){0, stage.size}, get_group_id(0), stage.span));
  if (is_search(task) && stage.size > 0 && get_group_id(0) == 0 && get_local_id(0) == 0) {
    const Lanes first = {search_keys(what, broadcast(input_at(task.x, 0)))};
    if (isnan(real_part(first.at[0]))) total = (Partial){from_real(INFINITY), 0, 0, 0};
  }
  if (finish_stage(task, &total, shared, stage, workspace, counter))
    write_result(what, total, result + stage.result_offset);
}
