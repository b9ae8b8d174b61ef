// A work-item multiplies a patch at a time, with all of the patch's loads in flight together.
#define PANEL (sizeof(Number) == 16 ? 4 : IS_NARROW && SCALES_COLUMNS ? 16 : 8)
#define SCALES_COLUMNS (FORM_COL || FORM_MIRRORED)
#define ADDS_STRIPS 0
#include "arrival.h"
#include "finish.h"

// Groups that meet at a barrier after every patch keep memory busier when they are small.
#define GROUP (FORM_ONCE ? ITEMS / 2 : ITEMS)

enum {
  kiln_groups_per_unit = RESIDENT_ITEMS / GROUP,
  group_items = GROUP,
  lanes = LANES,
  panel_cols = PANEL,
  items_per_unit = UNIT_ITEMS,
  in_place_order = 128,
  once_row_items = 16,
  one_launch_bytes = ONE_LAUNCH_MIB << 20,
  fill_percent = FILL
};

#define ITEM_OUTPUTS (SCALES_COLUMNS ? LANES : PANEL)
#define GROUP_SUMS (GROUP * ITEM_OUTPUTS)

_Static_assert(PANEL >= 2 * LANES, "two steps of row sums must fit where the column sums end up");

// Skews local memory so that strides of a power of two meet different banks.
INLINE int skewed(int i) { return i + i / 32; }

// Where a work-item's lanes lie among the rows that it and its neighbours take together.
typedef struct {
  int first, gap, step;
  bool adjacent;
} Rows;

INLINE int row_items(Task task) { return FORM_ONCE ? once_row_items : 1 << task.division.row_shift; }

INLINE Rows item_rows(Task task, View view) {
  const int items = row_items(task), item = get_local_id(0) & (items - 1);
  const bool adjacent = columns_move_whole(task.a, view);
  return (Rows){adjacent ? item * LANES : item, adjacent ? 1 : items, items * LANES, adjacent};
}

typedef struct {
  Number factors[PANEL];  // x at the panel's columns
  Simd x;                 // x at the patch's rows
  Simd row_sums;
  Number col_sums[PANEL];
} Product;

typedef enum { ALIGNED, UNALIGNED, EDGE } Patch;

INLINE Simd load_x(Task task, Panel panel, Index row, int gap, Patch kind) {
  if (kind == EDGE) return input_lanes(task.x, row, gap, panel.rows);
  const __global Element* first = task.x.first + row * task.x.stride;
  const bool whole = kind == ALIGNED && task.x.stride == 1 && moves_whole(task.x.first);
  return to_simd(whole ? load_whole(first) : load_every_lane(first, gap * task.x.stride));
}

// With `masked`, both factors of a missing element are zero.
INLINE void add_products(const Stored* patch, Panel panel, Index row, int gap, bool masked, Product* product) {
  UNROLL
  for (int col = 0; col < PANEL; ++col) {
    const Span span = column_span(panel, col, row);
    const Lanes a = {to_simd(patch[col])};
    if (!FORM_ROW) {
      const Simd factor = broadcast(product->factors[col]);
      product->row_sums = times_plus_simd(a.simd, masked ? within(span, gap, factor, 0) : factor, product->row_sums);
    }
    if (!SCALES_COLUMNS) {
      const Lanes x = {masked ? within(span, gap, product->x, 0) : product->x};
      UNROLL
      for (int i = 0; i < LANES; ++i) product->col_sums[col] = times_plus(a.at[i], x.at[i], product->col_sums[col]);
    }
  }
}

INLINE bool has_finite_factors(const Product* product) {
  Number sum = SCALES_COLUMNS ? from_real(0) : sum_of_lanes(product->x);
  UNROLL
  for (int col = 0; col < (FORM_ROW ? 0 : PANEL); ++col) sum += product->factors[col];
  return is_finite(sum);
}

// A missing element is loaded as zero, which does no harm unless it meets Inf or NaN.
INLINE void multiply_patch(Task task, Panel panel, Rows rows, Index row, Patch kind, Product* product) {
  const int gap = kind == ALIGNED ? 1 : kind == UNALIGNED && FORM_ONCE ? once_row_items : forgotten(rows.gap);
  if (kind == EDGE) panel.cols = forgotten(panel.cols);
  const __global Element* first = task.a + panel.start + row;
  Index stride = forgotten_index(panel.stride);
  Stored patch[PANEL];
  UNROLL
  for (int col = 0; col < PANEL; ++col) {
    if (kind == ALIGNED) patch[col] = load_whole(first);
    if (kind == UNALIGNED) patch[col] = load_every_lane(first, gap);
    if (kind == EDGE) patch[col] = load_spread(first, 1, gap, column_span(panel, col, row));
    if (kind != ALIGNED) stride += panel.bend;
    first += stride;
  }
  if (!SCALES_COLUMNS)
    product->x = conjugate_simd_if(conjugates_across(task.view), load_x(task, panel, row, gap, kind));
  if (kind != EDGE || has_finite_factors(product))
    add_products(patch, panel, row, gap, false, product);
  else
    add_products(patch, panel, forgotten_index(row), forgotten(gap), true, product);
}

// Whether this work-item, or one that runs in step with it, is at an edge. A whole patch gives the same bits on the
// edge's path, and a warp that takes both paths waits for memory twice.
INLINE bool any_at_edge(bool at_edge) {
#ifdef __NVPTX__
  uint any;
  __asm__ volatile(
      "{ .reg .pred p; .reg .b32 warp; activemask.b32 warp; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, warp; }"
      : "=r"(any)
      : "r"((uint)at_edge));
  return any != 0;
#else
  return at_edge;
#endif
}

INLINE void multiply_any_patch(Task task, Panel panel, Rows rows, Index row, Product* product) {
  if (any_at_edge(!is_whole(panel, row, rows.gap)))
    multiply_patch(task, panel, rows, row, EDGE, product);
  else if (rows.adjacent)
    multiply_patch(task, panel, rows, row, ALIGNED, product);
  else
    multiply_patch(task, panel, rows, row, UNALIGNED, product);
}

INLINE void load_factors(Task task, Panel panel, Index first_col, Product* product) {
  const Input x = {task.x.first + first_col * task.x.stride, forgotten_index(task.x.stride)};
  UNROLL
  for (int col = 0; col < PANEL; ++col)
    product->factors[col] =
        col < panel.cols ? conjugate_if(conjugates_down(task.view), input_at(x, col)) : from_real(0);
}

#if SCALES_COLUMNS
// What the mirror image adds to a work-item's outputs: the products of their stored columns with x.
INLINE Simd mirror_sums(Task task, View view, Rows rows, Index first, int sharer, int sharers) {
  const __global Element* columns[LANES];
  Range stored[LANES];
  int longest = 0;
  UNROLL
  for (int i = 0; i < LANES; ++i) {
    const Index col = first + i * rows.gap;
    const Range band = overlap(touched_rows(view, (Range){col, col + 1}), all_terms(task));
    stored[i] = (Range){band.begin, col < task.division.outputs ? band.end : band.begin};
    columns[i] = task.a + panel_at(view, band, col, col + 1).start + band.begin;
    longest = max(longest, (int)(stored[i].end - stored[i].begin));
  }
  Lanes sums = {(Simd)0};
  _Pragma("unroll 2") for (int term = sharer; term < longest; term += sharers) {
    Number a[LANES], x[LANES];
    UNROLL
    for (int i = 0; i < LANES; ++i) {
      const bool exists = term < (int)(stored[i].end - stored[i].begin);
      a[i] = exists ? to_number(columns[i][term]) : from_real(0);
      x[i] = exists ? input_at(task.x, stored[i].begin + term) : from_real(0);
    }
    UNROLL
    for (int i = 0; i < LANES; ++i)
      sums.at[i] = times_plus(conjugate_if(conjugates_across(view), a[i]), x[i], sums.at[i]);
  }
  return sums.simd;
}

// The group's rows form strips. The sharers of a strip take its panels in turn.
INLINE void multiply_block(Task task, Index first_output, __local Number* sums) {
  const View view = swept(task.view);
  const Rows rows = item_rows(task, view);
  const int team = get_local_id(0) >> task.division.row_shift, sharers = 1 << task.division.sharer_shift;
  const int sharer = team & (sharers - 1), strip = (team >> task.division.sharer_shift) * rows.step;
  const Range used = overlap((Range){first_output + strip, first_output + strip + rows.step}, all_outputs(task));
  const Range cols = piece_of(overlap(touched_cols(view, used), all_terms(task)), get_group_id(1), task.division.span);
  const Index row = used.begin + rows.first;

  Product product = {.row_sums = 0};
  for (Index col = cols.begin + sharer * PANEL; col < cols.end && row < used.end; col += sharers * PANEL) {
    const Panel panel = panel_at(view, used, col, cols.end);
    load_factors(task, panel, col, &product);
    multiply_any_patch(task, panel, rows, row, &product);
  }
  Lanes own = {conjugate_simd_if(conjugates_down(view), product.row_sums)};
  if (FORM_MIRRORED) own.simd += mirror_sums(task, view, rows, row, sharer, sharers);
  UNROLL
  for (int i = 0; i < LANES; ++i)
    sums[skewed(sharer * (int)task.division.block + strip + rows.first + i * rows.gap)] = own.at[i];
}
#else
// Adds up the teams' sums for one step's rows. Steps use the halves of `exchange` in turn, so one barrier is enough.
INLINE void leave_row_sums(Task task, Rows rows, Range step, int parity, Simd own, __local Number* exchange) {
  const int id = get_local_id(0), team = id / once_row_items;
  const Lanes lanes = {own};
  exchange += parity * GROUP * LANES;
  UNROLL
  for (int i = 0; i < LANES; ++i) exchange[i * GROUP + id] = lanes.at[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  // The first LANES teams take a lane each.
  const Index row = step.begin + rows.first + team * rows.gap;
  if (team < LANES && row < step.end) {
    Number sum = from_real(0);
    UNROLL
    for (int i = 0; i < GROUP; i += once_row_items) sum += exchange[team * GROUP + i + id % once_row_items];
    *strip_sum(task, get_group_id(0), row) = conjugate_if(conjugates_down(task.view), sum);
  }
}

// A team of work-items takes one panel, and goes down its rows.
INLINE void multiply_block(Task task, Index first_output, __local Number* sums) {
  const View view = swept(FORM_ROW ? transposed(task.view) : task.view);
  const Rows rows = item_rows(task, view);
  const int team = get_local_id(0) >> task.division.row_shift,
            sharer = get_local_id(0) - (team << task.division.row_shift);
  const Index col = first_output + team * PANEL;
  const Range touched = col < task.division.outputs ? touched_rows(view, (Range){col, col + PANEL}) : (Range){0, 0};
  const Range used = chunk_of(task, get_group_id(1), FORM_ONCE ? strip_rows(task, get_group_id(0)) : touched);
  const Panel panel = panel_at(view, used, col, task.division.outputs);

  Product product = {.col_sums = {0}};
  if (FORM_ONCE) load_factors(task, panel, col, &product);
  int parity = 0;
  for (Index first = used.begin; first < used.end; first += rows.step, parity ^= 1) {
    product.row_sums = 0;

    if (FORM_ROW || (touched.begin < first + rows.step && first < touched.end))
      multiply_any_patch(task, panel, rows, first + rows.first, &product);
#if FORM_ONCE
    leave_row_sums(task, rows, (Range){first, used.end}, parity, product.row_sums, sums);
#endif
  }
#if FORM_ONCE
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  UNROLL
  for (int i = 0; i < PANEL; ++i)
    sums[skewed(sharer * (int)task.division.block + team * PANEL + i)] =
        conjugate_if(conjugates_across(view), product.col_sums[i]);
}
#endif

// `sums` holds the block's outputs for one sharer after another. A single group reads all of x before it writes y.
// With a counter for each block, the last of its chunks finishes it.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void multiply(GEMV_ARGUMENTS, __global uint* counters) {
  __local Number sums[GROUP_SUMS + GROUP_SUMS / 32] __attribute__((aligned(sizeof(Simd))));
  const Task task = task_of(problem, a, x, y, workspace);
  const Range outputs = piece_of(all_outputs(task), get_group_id(0), task.division.block);
#if FORM_ONCE && defined(__NVPTX__)
  // Half of a triangle's chunks are empty. This shortcut is not for PoCL, which miscompiles a return before a barrier.
  const Range rows = chunk_of(task, get_group_id(1), strip_rows(task, get_group_id(0)));
  if (rows.begin >= rows.end) {
    const Index output = outputs.begin + get_local_id(0);
    if (output < outputs.end) *chunk_sum(task, get_group_id(1), output) = from_real(0);
    return;
  }
#endif
  multiply_block(task, outputs.begin, sums);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  for (int rest = GROUP_SUMS / 2; rest >= task.division.block; rest /= 2) {
    _Pragma("nounroll") for (int i = get_local_id(0); i < rest; i += GROUP) sums[skewed(i)] += sums[skewed(i + rest)];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = get_local_id(0); i < outputs.end - outputs.begin; i += GROUP) {
    if (workspace)
      *chunk_sum(task, get_group_id(1), outputs.begin + i) = sums[skewed(i)];
    else
      write_output(task, outputs.begin + i, sums[skewed(i)]);
  }
#if COUNTS_ARRIVALS && !FORM_ONCE && !FORM_MIRRORED
  __local uint verdict;
  if (counters && arrives_last(counters + get_group_id(0), get_num_groups(1), &verdict))
    finish_together(task, outputs, task.division.block / LANES, GROUP, (__local Simd*)sums);
#endif
}
