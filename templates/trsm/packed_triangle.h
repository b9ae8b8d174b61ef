// What triangular solves and products share on a CPU. A work-group is one work-item, which packs the triangle once and
// then takes its share of B a few vectors of columns at a time. A lane is a column of B, so nearly all the work is
// GEMM's register loop, with the roles of A and B swapped.
#ifndef KILN_PACKED_TRIANGLE_H
#define KILN_PACKED_TRIANGLE_H

#define B_SPACE __local
#define REGISTER_ROWS 3
#define REGISTER_COLS (WIDTH < 4 ? WIDTH : KILN_VECTOR_BYTES >= 64 ? 8 : 4)
#include "../gemm/register_tile.h"
#include "triangle.h"

// A register tile of B.
#define VECTORS REGISTER_ROWS
#define TILE_ROWS COLUMNS
#define TRIANGLE_VECTORS(size) ((size) * ((size) / LANES + 1) / 2)
#define FITS(size) ((TRIANGLE_VECTORS(size) + VECTORS * ((size) + 1)) * (int)sizeof(Simd) <= KILN_LOCAL_MEMORY / 4 * 3)

// Any count of work-groups will do: they share out the columns.
enum {
  order = FITTING(LARGEST_ORDER, 384) && !FITTING(LARGEST_ORDER, 512) ? 384 : FITTING_ORDER(LARGEST_ORDER),
  columns = LANES,
  shares_columns = 1
};

#define PITCH (order + 1)

_Static_assert(LANES % TILE_ROWS == 0 && order % LANES == 0, "register tiles must divide strips, and strips the order");

// Strips of A, each only as long as the triangle is there. The order is padded with rows of the identity.
typedef struct {
  __local Simd* strips;
  int m, count;
  bool lower, unit;
} Triangle;

// The strip that holds `row`, as if it began at column 0.
INLINE __local Simd* strip_of(Triangle t, uint row) {
  const int strip = row / LANES, shorter = t.lower ? strip : t.count - 1 - strip;
  return t.strips + (shorter * (shorter + 1) / 2 - (t.lower ? 0 : strip)) * LANES;
}

INLINE void pack_triangle(Triangle t, const __global Element* data, View a) {
  for (int top = 0; top < t.m; top += LANES) {
    const int rows = min(LANES, t.m - top), begin = t.lower ? 0 : top, end = t.lower ? top + rows : t.m;
    const View strip = moved(a, top, begin);
    pack_strips(strip_of(t, top) + begin, 0, data, &strip, rows, end - begin);
  }
  NO_UNROLL
  for (int row = t.m; row < t.count * LANES; ++row)
    ((__local Number*)(strip_of(t, row) + row))[row % LANES] = from_real(1);
}

// The inverse of pack_strips, for a general view.
APART void unpack_strips(__global Element* data, View view, __local Simd* from, int rows, int depth) {
  const bool down = view.row_stride == 1;
  const Index stride = down ? view.col_stride : view.row_stride;
  for (int row = 0; row < rows; row += LANES) {
    for (int k = 0; k < depth; k += LANES) {
      __local Simd* square = from + (uint)row / LANES * PITCH + k;
      __global Element* first = data + strided_position(view, row, k);
      const int2 size = min((int2)(rows - row, depth - k), LANES), lines = down ? size.yx : size;
      Simd x[LANES];
      UNROLL
      for (int i = 0; i < LANES; ++i) x[i] = square[i];
      if (!down) transpose_simd(x);
      UNROLL
      for (int i = 0; i < LANES; ++i)
        if (i < lines.x) store_masked(first + i * stride, first_lanes(lines.y), to_stored(x[i]));
    }
  }
}

// The products of a tile's rows of A with the rows of `x` outside the tile.
INLINE Sums multiply_beside(const __local Simd* x, Triangle t, int top, int vectors) {
  Columns a = {(const __local Number*)strip_of(t, top) + (uint)top % LANES, {0}, LANES, false};
  UNROLL
  for (int j = 0; j < TILE_ROWS; ++j) a.offsets[j] = j;
  return multiply_strips(x, PITCH, a, t.lower ? (int2)(0, top) : (int2)(top + TILE_ROWS, t.m),
                         (Extent){vectors, TILE_ROWS});
}

INLINE Simd add_multiple(Simd sum, Number factor, Simd x) {
  sum = fma((Simd)real_part(factor), x, sum);
  return IS_COMPLEX ? fma((Simd)imaginary_part(factor), times_i(x), sum) : sum;
}

INLINE void subtract_sums(__local Simd* x, Number alpha, const __global Number* data, View sums, int m, int cols) {
  for (int v = 0; v * LANES < cols; ++v) {
    for (int row = 0; row < m; ++row)
      x[v * PITCH + row] =
          scaled_simd(alpha, x[v * PITCH + row]) - load_numbers(data + strided_position(sums, row, v * LANES));
  }
}

// The pattern defines this. It works in place on `vectors` packed strips of B, which lie PITCH apart.
INLINE void apply_triangle(__local Simd* x, Triangle t, Number alpha, int vectors);

APART void apply_to_strips(__local Simd* x, Triangle t, Number alpha, int count) {
  if (count > 2 * LANES) return apply_triangle(x, t, alpha, VECTORS);
  if (count > LANES) return apply_triangle(x, t, alpha, 2);
  apply_triangle(x, t, alpha, 1);
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void apply(TRIANGLE_ARGUMENTS) {
  __local Simd strips[TRIANGLE_VECTORS(order)], x[VECTORS * PITCH];
  const Triangle t = {strips, m, divide_up(m, LANES), is_lower(a), a.flags & VIEW_UNIT};
  pack_triangle(t, a_data, own_item(a));
  const Index share = round_up(divide_up(n, get_num_groups(0)), LANES),
              end = min(n, (Index)(get_group_id(0) + 1) * share);
  for (Index col = get_group_id(0) * share; col < end; col += VECTORS * LANES) {
    const View sides = transposed(moved(own_item(b), 0, col));
    const int count = min(end - col, (Index)VECTORS * LANES);
    pack_strips(x, PITCH, b_data, &sides, count, m);
#if TAKES_SUMS
    if (sums_data) subtract_sums(x, alpha, sums_data, moved(own_item(sums), 0, col), m, count);
    const Number factor = sums_data ? 1 : alpha;
#else
    const Number factor = alpha;
#endif
    apply_to_strips(x, t, factor, count);
    unpack_strips(b_data, sides, x, count, m);
  }
}

#endif
