// GEMM for CPUs. A work-group is one work-item. For each block of k it packs its rows of A to stay in the second-level
// cache, then packs B a few strips at a time and multiplies in registers.
#define B_SPACE __local
#include "register_tile.h"

// Where B has contiguous rows, this much of each is packed at a time.
#define B_STRIPS (256 / (int)sizeof(Simd))
#define DEPTH (LESSER(BLOCK_DEPTH, KILN_LOCAL_MEMORY / (int)sizeof(Simd) / 16) / LANES * LANES)
// One more vector keeps the strips out of each other's cache sets.
#define PITCH (DEPTH + 1)
#define A_BYTES LESSER(BLOCK_KIB * 1024, KILN_LOCAL_MEMORY / 8 * (IS_NARROW ? 3 : 5))
#define A_STRIPS (A_BYTES / (DEPTH * (int)sizeof(Simd)) / REGISTER_ROWS * REGISTER_ROWS)

// 16-bit results are rounded once, so their sums wait in local memory between blocks of k. That bounds the columns.
#define WAITING_COLUMNS (KILN_LOCAL_MEMORY / 4 / (A_STRIPS * (int)sizeof(Simd)) / COLUMNS * COLUMNS)

// The planner chooses any tile up to this size, in multiples of the grain.
enum {
  tile_m = A_STRIPS * LANES,
  tile_n = IS_NARROW ? WAITING_COLUMNS : LARGEST_SIDE,
  tile_k = DEPTH,
  grain_m = LANES,
  grain_n = COLUMNS,
  slice_cost = 512,
  reads_mirrored = 1,
};

_Static_assert(A_STRIPS > 0 && tile_n > 0, "the block of A must hold a register tile");
_Static_assert(WIDTH % REGISTER_COLS == 0 || REGISTER_COLS % WIDTH == 0, "register tiles must not straddle strips");
_Static_assert(B_STRIPS* WIDTH % REGISTER_COLS == 0, "the strips of B must hold whole register tiles");

// For sums on a diagonal of C, or for a wide C. Packed zeros stand in for a triangle's other half, and zero times Inf
// is NaN, so with `doubt` a sum that is not finite is computed again.
INLINE void update_with_care(Call call, Task task, int row, int col, Extent size, const Sums* sums, int2 range,
                             bool doubt) {
  const Result c = task.c;
  NO_UNROLL
  for (int j = col; j < col + size.cols; ++j) {
    const int2 written = written_rows(c, j);
    NO_UNROLL
    for (int top = row; top < row + size.rows; top += LANES) {
      const Simd* sum = &sums->at[j - col][(uint)(top - row) / LANES];
      const int begin = max(top, written.x), end = min(top + LANES, written.y);
      const Index at = c.view.offset + j * c.view.col_stride + top;
      if (!doubt && !is_wide(c)) {
        const Integers mask = ~first_lanes(begin - top) & first_lanes(end - top);
        Simd x = scaled_simd(c.alpha, *sum);
        if (!is_zero(c.beta)) x += scaled_simd(c.beta, to_simd(load_masked(c.data + at, mask)));
        if (IS_COMPLEX && (c.view.flags & VIEW_HERMITIAN))
          x.odd = (lane_distances(1) == (INTEGER)(j + c.view.diagonal - top) ? (Simd)0 : x).odd;
        store_masked(c.data + at, mask, to_stored(x));
      } else if (!doubt && end - begin == LANES) {
        __global Number* wide = (__global Number*)c.data + at;
        const Simd x = scaled_simd(c.alpha, *sum);
        store_numbers(wide, is_zero(c.beta) ? x : x + scaled_simd(c.beta, load_numbers(wide)));
      } else {
        NO_UNROLL
        for (int r = begin; r < end; ++r) {
          const Number x = ((const Number*)sum)[r - top];
          update_element(c, r, j, doubt && !is_finite(x) ? careful_sum(call, task, r, j, range) : x);
        }
      }
    }
  }
}

INLINE bool sums_are_finite(const Sums* sums) {
  Simd poison[REGISTER_ROWS] = {0};
  UNROLL
  for (int j = 0; j < COLUMNS; ++j) {
    UNROLL
    for (int i = 0; i < REGISTER_ROWS; ++i) poison[i] = fma(sums->at[j][i], 0, poison[i]);
  }
  UNROLL
  for (int i = 1; i < REGISTER_ROWS; ++i) poison[0] += poison[i];
  return !any(poison[0] != poison[0]);
}

// One block of k, and where its operands are packed.
typedef struct {
  int2 range;
  const __local Simd* a;
  const __local Simd* b;  // the strips from column `b_col` on
  int b_col;
  __local Simd* waiting;
} Block;

// Returns false if the sums must wait for a later block.
INLINE bool join_waiting(Sums* sums, Task task, Block block, int row, int col, int vectors) {
  const bool first = block.range.x == 0, last = block.range.y == task.depth;
  __local Simd* waiting = block.waiting + col * A_STRIPS + (uint)row / LANES * COLUMNS;
  UNROLL
  for (int i = 0; i < vectors * COLUMNS; ++i) {
    Simd* sum = &sums->at[i % COLUMNS][i / COLUMNS];
    if (!first) *sum += waiting[i];
    if (!last) waiting[i] = *sum;
  }
  return last;
}

INLINE void multiply_tile(Call call, Task task, Block block, int row, int col, Extent size, int vectors) {
  const Result c = task.c;
  const Tile tile = {c.data + c.view.offset + col * c.view.col_stride + row, c.view.col_stride, size, c.alpha, c.beta};
  const bool triangular = has_structural_zeros(task.a) || has_structural_zeros(task.b);
  int2 range = block.range;
  if (triangular) {
    const int2 in_a = nonzero_columns(moved(task.a, row, 0), size.rows, range.y);
    const int2 in_b = nonzero_columns(moved(task.b, col, 0), size.cols, range.y);
    range = (int2)(max(range.x, max(in_a.x, in_b.x)), min(in_a.y, in_b.y));
  }
  UNROLL
  for (int j = 0; j < COLUMNS; ++j) {
    UNROLL
    for (int i = 0; i <= vectors * LANES; i += 64 / ELEMENT_BYTES) prefetch_line(tile.first + j * tile.stride + i);
  }

  const uint b_col = col - block.b_col;
  Columns b = {(const __local Number*)(block.b + b_col / LANES * PITCH) + b_col % LANES, {0}, LANES, false};
  UNROLL
  for (int j = 0; j < COLUMNS; ++j) b.offsets[j] = j / LANES * PITCH * LANES + j % LANES;
  const Extent shape = {vectors, COLUMNS};
  Sums sums = multiply_strips(block.a + (uint)row / LANES * PITCH, PITCH, b, range - block.range.x, shape);
  if (IS_NARROW && !join_waiting(&sums, task, block, row, col, vectors)) return;

  const bool doubt = triangular && !sums_are_finite(&sums);
  if (!doubt && !is_wide(c) && !touches_diagonal(size, moved(c.view, row, col))) return update_tile(tile, sums, shape);
  const Sums copy = sums;  // indexed at run time, which would keep `sums` itself out of registers
  update_with_care(call, task, row, col, size, &copy, IS_NARROW ? (int2)(0, task.depth) : range, doubt);
}

// The tiles of COLUMNS columns, as far up and down as C stores any.
INLINE void multiply_columns(Call call, Task task, Block block, int col, Prefetch* ahead) {
  const int cols = min(task.c.rest.cols - col, COLUMNS), end = written_rows(task.c, col + cols - 1).y;
  for (int row = written_rows(task.c, col).x & -LANES, rows; row < end; row += rows) {
    prefetch_some(ahead);
    rows = tile_rows(end - row);
    if (rows > 2 * LANES)
      multiply_tile(call, task, block, row, col, (Extent){rows, cols}, REGISTER_ROWS);
    else if (rows > LANES)
      multiply_tile(call, task, block, row, col, (Extent){rows, cols}, 2);
    else
      multiply_tile(call, task, block, row, col, (Extent){rows, cols}, 1);
  }
}

APART void multiply_task(Call call, uint index, __local Simd* a_strips, __local Simd* b_strips, __local Simd* waiting) {
  Task task = task_at(call, index, LANES);
  // A slice's sums go to a general tile, but only those that C stores are used.
  const View stored = moved(call.p.c, task.corner.row, task.corner.col);
  task.c.view.lowest = stored.lowest, task.c.view.highest = stored.highest;
  const Extent size = task.c.rest;
  const int step = round_up(divide_up(task.depth, max(divide_up(task.depth, DEPTH), 1L)), LANES);
  Block block = {(int2)0, a_strips, b_strips, 0, waiting};
  do {
    block.range = (int2)(block.range.y, min(block.range.y + step, task.depth));
    const int depth = block.range.y - block.range.x;
    const View a = moved(task.a, 0, block.range.x);
    pack_strips(a_strips, PITCH, call.a, &a, size.rows, depth);
    for (block.b_col = 0; block.b_col < size.cols; block.b_col += B_STRIPS * LANES) {
      const int end = min(block.b_col + B_STRIPS * LANES, size.cols);
      const View b = moved(task.b, block.b_col, block.range.x);
      pack_strips(b_strips, PITCH, call.b, &b, end - block.b_col, depth);
      const Extent next = {min(B_STRIPS * LANES, size.cols - end), depth};
      const int tiles = divide_up(end - block.b_col, COLUMNS) * divide_up(size.rows, ROWS);
      Prefetch ahead = plan_prefetch(call.b, moved(b, B_STRIPS * LANES, 0), next, tiles);
      for (int col = block.b_col; col < end; col += COLUMNS) multiply_columns(call, task, block, col, &ahead);
    }
    if (!IS_NARROW) task.c.beta = from_real(1);
  } while (block.range.y < task.depth);
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void multiply(GEMM_ARGUMENTS) {
  __local Simd a_strips[A_STRIPS * PITCH], b_strips[B_STRIPS * PITCH];
  __local Simd waiting[IS_NARROW ? A_STRIPS * WAITING_COLUMNS : 1];
  multiply_task(GEMM_CALL, get_group_id(0), a_strips, b_strips, waiting);
}
