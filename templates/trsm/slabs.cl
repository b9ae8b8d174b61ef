// A triangular solve for any GPU. A work-group keeps a strip of B's columns in local memory and walks down it a slab of
// rows at a time. Substitution is a chain of divisions, so a few work-items, the solvers, do little else: each has one
// column. Meanwhile the others, the updaters, remove the slab before from the rows further down, and fetch A.
#define SOLVES
#include "tile_result.h"
#include "triangle.h"

// One packet of padding spreads rows over the banks.
#define STRIP_PITCH (STRIP + PACKET)
#define PANEL_PITCH (SLAB + PACKET)
#define FITS(size) (((size) * (STRIP_PITCH + 2 * PANEL_PITCH) + 2 * SLAB * SLAB) * NUMBER_BYTES <= KILN_LOCAL_MEMORY)

enum { order = FITTING_ORDER(LARGEST_ORDER), columns = STRIP };

#define SOLVERS 32
#define SHARE(rows, cols) (((rows) * (cols) + UPDATERS - 1) / UPDATERS)
// Rows of B that are fetched together, with 128 bytes for each updater.
#define BATCH_ROWS (128 / NUMBER_BYTES * UPDATERS / STRIP)

_Static_assert(STRIP <= SOLVERS && STRIP % PACKET == 0 && SLAB % PACKET == 0, "packets must divide strips and slabs");
_Static_assert(UPDATERS % (2 * STRIP) == 0 && BATCH_ROWS % SLAB == 0, "updaters must cover whole rows and slabs");
_Static_assert(order % SLAB == 0, "slabs must divide the order");

// A block as a lower triangle sees it: for an upper one, rows and columns count from the far end.
typedef struct {
  __global Element* first;
  Index row_stride, col_stride;
  int rows, cols;
} Block;

INLINE __global Element* block_at(Block block, int2 at) {
  return block.first + at.x * block.row_stride + at.y * block.col_stride;
}

// Where an updater's first element of a block lies; the next are UPDATERS / width rows further down each. Neighbours
// read whole sectors of global memory and write different banks of local memory.
INLINE int2 first_place(Block block, uint id, uint width) {
  const uint run = min(8u, UPDATERS / width);
  if (abs(block.col_stride) == 1) return (int2)(id / width, id % width);
  return (int2)(id % run + id / (run * width) * run, id / run % width);
}

// Reads an updater's share of `count` rows from `corner` on. Ones stand outside the block: nothing inside depends on
// them, and unlike zeros they divide at full speed.
INLINE void fetch(Element* share, Block block, int2 corner, int count, int width) {
  const int2 at = corner + first_place(block, get_local_id(0), width);
  const int step = UPDATERS / width, rows_left = at.y < block.cols ? block.rows - at.x : 0;
  const __global Element* next = block_at(block, at);
  UNROLL
  for (int i = 0; i < SHARE(count, width); ++i) {
    share[i] = ELEMENT_ONE;
    if (i * step < rows_left) share[i] = *next;
    next += step * block.row_stride;
  }
}

INLINE void load_strip(__local Number* strip, Block b, Number alpha) {
  const int2 at = first_place(b, get_local_id(0), STRIP);
  for (int top = 0; top < b.rows; top += BATCH_ROWS) {
    Element share[SHARE(BATCH_ROWS, STRIP)];
    fetch(share, b, (int2)(top, 0), BATCH_ROWS, STRIP);
    UNROLL
    for (int i = 0; i < SHARE(BATCH_ROWS, STRIP); ++i) {
      const int row = top + at.x + i * (UPDATERS / STRIP);
      if (row < order) strip[row * STRIP_PITCH + at.y] = scaled(alpha, to_number(share[i]));
    }
  }
}

// Each updater takes the elements that it has loaded. `first` is the row of the sums that goes with the strip's first.
INLINE void subtract_sums(__local Number* strip, Block b, const __global Number* first, Index row_stride) {
  const int2 at = first_place(b, get_local_id(0), STRIP);
  if (at.y >= b.cols) return;
  _Pragma("unroll 8") for (int row = at.x; row < b.rows; row += UPDATERS / STRIP) {
    strip[row * STRIP_PITCH + at.y] -= first[row * row_stride + at.y];
  }
}

INLINE void store_strip(Block b, const __local Number* strip) {
  const int2 at = first_place(b, get_local_id(0), STRIP);
  if (at.y >= b.cols) return;
  _Pragma("unroll 4") for (int row = at.x; row < b.rows; row += UPDATERS / STRIP) * block_at(b, (int2)(row, at.y)) =
      to_element(strip[row * STRIP_PITCH + at.y]);
}

// What the step at row `top` needs of A: the rows from `top` on of the slab before, and the triangle of its own slab.
typedef struct {
  Number panel[order * PANEL_PITCH];
  Number triangle[SLAB * SLAB];  // a column after another
} Stage;

typedef struct {
  Element panel[SHARE(order - SLAB, SLAB) + 1], triangle[SHARE(SLAB, SLAB)];
} StageShare;

INLINE void fetch_stage(StageShare* share, Block a, bool unit, int top) {
  UNROLL
  for (int i = 0; i < SHARE(SLAB, SLAB); ++i) {
    const uint index = get_local_id(0) + i * UPDATERS;
    const int2 at = top + (int2)(index % SLAB, index / SLAB);
    share->triangle[i] = ELEMENT_ONE;
    if (at.y + unit <= at.x && at.x < a.rows) share->triangle[i] = *block_at(a, at);
  }
  if (top > 0) fetch(share->panel, a, (int2)(top, top - SLAB), order - SLAB, SLAB);
}

INLINE void put_stage(__local Stage* stage, const StageShare* share, Block a, bool conjugate, int top) {
  UNROLL
  for (int i = 0; i < SHARE(SLAB, SLAB); ++i) {
    const uint index = get_local_id(0) + i * UPDATERS;
    if (index < SLAB * SLAB) stage->triangle[index] = conjugate_if(conjugate, to_number(share->triangle[i]));
  }
  if (top == 0) return;
  const int2 at = first_place(a, get_local_id(0), SLAB);
  UNROLL
  for (int i = 0; i < SHARE(order - SLAB, SLAB); ++i) {
    const int row = at.x + i * (UPDATERS / SLAB);
    if (row < order - top) stage->panel[row * PANEL_PITCH + at.y] = conjugate_if(conjugate, to_number(share->panel[i]));
  }
}

INLINE void read_slab_line(Number* line, const __local Number* first) {
  UNROLL
  for (int k = 0; k < SLAB; k += PACKET) {
    const NumberPacket packet = {*(const __local uint4*)(first + k)};
    UNROLL
    for (int e = 0; e < PACKET; ++e) line[k + e] = packet.at[e];
  }
}

// Removes the slab before `slab` from the `rows` rows that start at `slab`, but for the first SLAB of them.
INLINE void update_rows(__local Number* slab, const __local Stage* stage, int rows) {
  const uint id = get_local_id(0), across = STRIP / PACKET;
  __local Number* own = slab + id % across * PACKET;
  if (SLAB + id / across >= rows) return;
  NumberPacket solved[SLAB];
  UNROLL
  for (int k = 0; k < SLAB; ++k) solved[k].bits = *(const __local uint4*)(own + (k - SLAB) * STRIP_PITCH);
  _Pragma("unroll 1") for (int row = SLAB + id / across; row < rows; row += UPDATERS / across) {
    __local uint4* place = (__local uint4*)(own + row * STRIP_PITCH);
    NumberPacket x = {*place};
    Number factors[SLAB];
    read_slab_line(factors, stage->panel + row * PANEL_PITCH);
    UNROLL
    for (int k = 0; k < SLAB; ++k) {
      UNROLL
      for (int e = 0; e < PACKET; ++e) x.at[e] = times_plus(-factors[k], solved[k].at[e], x.at[e]);
    }
    *place = x.bits;
  }
}

// Finishes one column of a slab, from which all but the slab before has been removed.
INLINE void solve_column(__local Number* column, const __local Stage* stage, bool first, bool unit) {
  Number x[SLAB], factors[SLAB];
  UNROLL
  for (int i = 0; i < SLAB; ++i) x[i] = column[i * STRIP_PITCH];
  if (!first) {
    Number solved[SLAB];
    UNROLL
    for (int k = 0; k < SLAB; ++k) solved[k] = column[(k - SLAB) * STRIP_PITCH];
    UNROLL
    for (int i = 0; i < SLAB; ++i) {
      read_slab_line(factors, stage->panel + i * PANEL_PITCH);
      UNROLL
      for (int k = 0; k < SLAB; ++k) x[i] = times_plus(-factors[k], solved[k], x[i]);
    }
  }
  // Each divisor is read a row early, to keep the wait for it out of the chain.
  Number next_divisor = stage->triangle[0];
  UNROLL
  for (int k = 0; k < SLAB; ++k) {
    const Number divisor = next_divisor;
    if (k + 1 < SLAB) next_divisor = stage->triangle[(k + 1) * (SLAB + 1)];
    read_slab_line(factors, stage->triangle + k * SLAB);
    if (!unit) x[k] = quotient(x[k], divisor);
    UNROLL
    for (int i = k + 1; i < SLAB; ++i) x[i] = times_plus(-factors[i], x[k], x[i]);
    column[k * STRIP_PITCH] = x[k];
  }
}

INLINE Block lower_block(__global Element* data, View view, bool flip_rows, bool flip_cols, int rows, int cols) {
  return (Block){data + strided_position(view, flip_rows ? rows - 1 : 0, flip_cols ? cols - 1 : 0),
                 flip_rows ? -view.row_stride : view.row_stride, flip_cols ? -view.col_stride : view.col_stride, rows,
                 cols};
}

__kernel __attribute__((reqd_work_group_size(UPDATERS + SOLVERS, 1, 1))) void apply(TRIANGLE_ARGUMENTS) {
  __local Number strip[order * STRIP_PITCH] __attribute__((aligned(16)));
  __local Stage stages[2] __attribute__((aligned(16)));
  const Index col = get_group_id(0) * STRIP;
  const bool upper = !is_lower(a), unit = a.flags & VIEW_UNIT, conjugate = IS_COMPLEX && (a.flags & VIEW_CONJUGATE);
  const Block triangle = lower_block((__global Element*)a_data, own_item(a), upper, upper, m, m);
  const Block sides = lower_block(b_data, moved(own_item(b), 0, col), upper, false, m, min(n - col, (Index)STRIP));
  const bool updater = get_local_id(0) < UPDATERS;
  const int solver = get_local_id(0) - UPDATERS;

  StageShare share;
  if (updater) {
    fetch_stage(&share, triangle, unit, 0);
    load_strip(strip, sides, alpha);
#if TAKES_SUMS
    const Index first = strided_position(own_item(sums), upper ? m - 1 : 0, col);
    if (sums_data) subtract_sums(strip, sides, sums_data + first, upper ? -sums.row_stride : sums.row_stride);
#endif
  }
  for (int top = 0; top < m; top += SLAB) {
    __local Stage* stage = stages + top / SLAB % 2;
    if (updater) {
      put_stage(stage, &share, triangle, conjugate, top);
      fetch_stage(&share, triangle, unit, top + SLAB);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (updater && top > 0) update_rows(strip + top * STRIP_PITCH, stage, m - top);
    if (!updater && solver < sides.cols) solve_column(strip + top * STRIP_PITCH + solver, stage, top == 0, unit);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (updater) store_strip(sides, strip);
}
