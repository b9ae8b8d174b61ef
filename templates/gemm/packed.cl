// GEMM for CPUs. A work-group is one work-item. For each block of k it packs its rows of A to stay in the second-level
// cache, then packs B a few strips at a time and multiplies in registers.
#define B_SPACE __local
#include "register_tile.h"

#define B_STRIPS 4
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

// For sums at an edge or a diagonal of C. Packed zeros stand in for a triangle's other half, and zero times Inf is NaN,
// so with `doubt` a sum that is not finite is computed again.
INLINE void update_with_care(Call call, Task task, int row, int col, const Sums* sums, int2 range, bool doubt) {
  const Result c = task.c;
  _Pragma("unroll 1") for (int j = col; j < min(col + COLUMNS, c.rest.cols); ++j) {
    const int2 written = written_rows(c, j);
    _Pragma("unroll 1") for (int i = 0; i < REGISTER_ROWS; ++i) {
      const int top = row + i * LANES, begin = max(top, written.x), end = min(top + LANES, written.y);
      const bool real_diagonal = (c.view.flags & VIEW_HERMITIAN) && (ulong)(j + c.view.diagonal - top) < LANES;
      if (begin == top && end - top >= (is_wide(c) ? LANES : 1) && !real_diagonal && !doubt) {
        update_lanes(c, top, j, sums->at[j - col][i], end - top);
        continue;
      }
      _Pragma("unroll 1") for (int r = begin; r < end; ++r) {
        const Number sum = ((const Number*)sums->at[j - col])[r - row];
        update_element(c, r, j, doubt && !is_finite(sum) ? careful_sum(call, task, r, j, range) : sum);
      }
    }
  }
}

INLINE bool sums_are_finite(const Sums* sums, int cols) {
  Simd poison = 0;
  UNROLL
  for (int i = 0; i < COLUMNS * REGISTER_ROWS; ++i)
    if (i / REGISTER_ROWS < cols) poison += sums->at[i / REGISTER_ROWS][i % REGISTER_ROWS] * 0;
  return !any(poison != poison);
}

// One block of k, and where its operands are packed.
typedef struct {
  int2 range;
  const __local Simd* a;
  const __local Simd* b;  // the strips from column `b_col` on
  int b_col;
  __local Simd* waiting;
} Block;

INLINE void multiply_register_tile(Call call, Task task, Block block, int row, int col) {
  const Result c = result_from(task.c, row, col);
  const Extent size = {min(c.rest.rows, ROWS), min(c.rest.cols, COLUMNS)};
  if (stores_nothing(size, c.view)) return;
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
    for (int i = 0; i <= ROWS; i += 64 / ELEMENT_BYTES)
      prefetch_line(c.data + c.view.offset + j * c.view.col_stride + i);
  }

  const uint b_col = col - block.b_col;
  const __local Simd* a = block.a + (uint)row / LANES * PITCH;
  Columns b = {(const __local Number*)(block.b + b_col / LANES * PITCH) + b_col % LANES, {0}, LANES, false};
  UNROLL
  for (int j = 0; j < COLUMNS; ++j) b.offsets[j] = j / LANES * PITCH * LANES + j % LANES;
  const int2 packed = range - block.range.x;
  Sums sums;
  if (size.rows > 2 * LANES)
    sums = multiply_strips(a, PITCH, b, packed, REGISTER_ROWS);
  else if (size.rows > LANES)
    sums = multiply_strips(a, PITCH, b, packed, LESSER(2, REGISTER_ROWS));
  else
    sums = multiply_strips(a, PITCH, b, packed, 1);

  if (IS_NARROW) {
    const bool first = block.range.x == 0, last = block.range.y == task.depth;
    UNROLL
    for (int i = 0; i < COLUMNS * REGISTER_ROWS; ++i) {
      Simd* sum = &sums.at[i / REGISTER_ROWS][i % REGISTER_ROWS];
      __local Simd* waiting = block.waiting + col * A_STRIPS + (uint)row / LANES * COLUMNS + i;
      if (!first) *sum += *waiting;
      if (!last) *waiting = *sum;
    }
    if (!last) return;
    range = (int2)(0, task.depth);
  }

  const bool doubt = triangular && !sums_are_finite(&sums, size.cols);
  const Extent whole = {ROWS, COLUMNS};
  if (doubt || touches_edge(whole, c.rest) || touches_diagonal(whole, c.view)) {
    const Sums copy = sums;  // indexed at run time, which would keep `sums` itself out of registers
    return update_with_care(call, task, row, col, &copy, range, doubt);
  }
  UNROLL
  for (int j = 0; j < COLUMNS; ++j) {
    UNROLL
    for (int i = 0; i < REGISTER_ROWS; ++i) update_lanes(c, i * LANES, j, sums.at[j][i], LANES);
  }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void multiply(GEMM_ARGUMENTS) {
  __local Simd a_strips[A_STRIPS * PITCH], b_strips[B_STRIPS * PITCH];
  __local Simd waiting[IS_NARROW ? A_STRIPS * WAITING_COLUMNS : 1];
  Task task = task_at(GEMM_CALL, get_group_id(0), LANES);
  const Extent size = task.c.rest;
  const int step = round_up(divide_up(task.depth, max(divide_up(task.depth, DEPTH), 1L)), LANES);
  Block block = {(int2)0, a_strips, b_strips, 0, waiting};
  do {
    block.range = (int2)(block.range.y, min(block.range.y + step, task.depth));
    const int depth = block.range.y - block.range.x;
    const View a = moved(task.a, 0, block.range.x);
    pack_strips(a_strips, PITCH, a_data, &a, size.rows, depth);
    for (block.b_col = 0; block.b_col < size.cols; block.b_col += B_STRIPS * LANES) {
      const int end = min(block.b_col + B_STRIPS * LANES, size.cols);
      const View b = moved(task.b, block.b_col, block.range.x);
      pack_strips(b_strips, PITCH, b_data, &b, end - block.b_col, depth);
      const Extent next = {min(B_STRIPS * LANES, size.cols - end), depth};
      const int tiles = divide_up(end - block.b_col, COLUMNS) * divide_up(size.rows, ROWS);
      Prefetch ahead = plan_prefetch(b_data, moved(b, B_STRIPS * LANES, 0), next, tiles);
      for (int col = block.b_col; col < end; col += COLUMNS) {
        for (int row = 0; row < size.rows; row += ROWS) {
          prefetch_some(&ahead);
          multiply_register_tile(GEMM_CALL, task, block, row, col);
        }
      }
    }
    if (!IS_NARROW) task.c.beta = from_real(1);
  } while (block.range.y < task.depth);
}
