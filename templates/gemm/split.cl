// Float and complex-float GEMM on Hopper's bf16 tensor cores, in one launch with no copy of the operands.
//
// One warp group loads blocks of A, splits them and stages the pieces in local memory. Two more each load and split
// 64 columns of B into registers and multiply. To wgmma, B is therefore the left operand and the sums are C's
// transpose. Sums leave the tensor cores after every block and are added up in float, which keeps truncation small.
//
// A complex block is a real one of twice the size: (re, im) of B times the rows (re, -im) and (im, re) of A.
#define PACKET 2
#include "bf16_split.h"
#include "hopper.h"
#include "panel.h"

#define ROWS 128  // of a real block
#define DEPTH 32

enum {
  tile_m = ROWS / (1 + IS_COMPLEX),
  tile_n = 128,
  tile_k = DEPTH / (1 + IS_COMPLEX),
  slice_cost = 5 * tile_k,
};

#define A_SHARE (tile_m * tile_k / WARP_GROUP)
#define SUMS 64
#define STAGING_REGISTERS 104

// A piece of a block is 8 x 8 cores of 128 bytes, as [k / 8][row / 8]. A core holds eight runs of eight, along k if A's
// memory runs along its rows and the other way round, because a work-item gathers each run across A's stride.
typedef struct {
  uint4 runs[PIECES][DEPTH / 8][ROWS];
} Stage;

// wgmma gives a work-item the k's 2t, 2t + 1, 2t + 8 and 2t + 9 of sixteen. Both operands renumber them 4t to 4t + 3,
// so that they are one load.
INLINE int memory_k(int k) { return (k & 17) | (k & 6) << 1 | (k & 8) >> 2; }

// The row and k, as wgmma counts them, of a staging work-item's first element.
INLINE int2 staging_origin(uint id) {
  return A_ALONG_K ? (int2)(id / tile_k * A_SHARE, id % tile_k) : (int2)(id % tile_m, id / tile_m * A_SHARE);
}

// A share of eight k's, as wgmma counts them, is four pairs in memory. Longer shares are whole sixteens.
#define A_SPREAD (!A_ALONG_K && A_SHARE == 8 ? (Spread){8, 2, 4} : (Spread){A_SHARE, 1, 1})

INLINE void fetch_a(Number* share, Panel a, int2 origin, int k) {
  const Line line = panel_line(a, origin.x, k + memory_k(origin.y), !A_ALONG_K);
  if (is_whole_block(a, tile_m, tile_k, k))
    read_line(share, line, A_SPREAD, true);
  else
    read_line(share, line, A_SPREAD, false);
}

INLINE void put_run(__local Stage* stage, int2 at, Split split) {
  const uint row = at.x, k = at.y;
  UNROLL
  for (int piece = 0; piece < PIECES; ++piece)
    stage->runs[piece][k / 8][A_ALONG_K ? row + k % 8 : row] = split.piece[piece];
}

// Splits the real or the imaginary parts of eight numbers.
INLINE Split split_parts(const Number* x, bool imaginary, bool conjugate) {
  float parts[8];
  UNROLL
  for (int i = 0; i < 8; ++i) parts[i] = imaginary ? imaginary_part(conjugate_if(conjugate, x[i])) : real_part(x[i]);
  return split_floats(parts);
}

INLINE void put_a(__local Stage* stage, const Number* share, int2 origin, bool conjugate) {
  UNROLL
  for (int i = 0; i < A_SHARE; i += 8) {
    const int2 at = origin + (A_ALONG_K ? (int2)(i, 0) : (int2)(0, i));
    const Split re = split_parts(share + i, false, false);
    put_run(stage, at, re);
    if (!IS_COMPLEX) continue;
    const Split im = split_parts(share + i, true, conjugate);
    put_run(stage, at + (int2)(tile_m, 0), im);
    put_run(stage, at + (int2)(0, tile_k), negated(im));
    put_run(stage, at + (int2)(tile_m, tile_k), re);
  }
}

INLINE void stage_task(Call call, uint index, __local Stage* stages, Ring* ring) {
  const Task task = task_at(call, index, tile_k);
  const Panel a = a_panel(call, task);
  const int2 origin = staging_origin(get_local_id(0) % WARP_GROUP);
  Number share[A_SHARE], next[A_SHARE];
  fetch_a(next, a, origin, 0);
  _Pragma("unroll 1") for (int k = 0; k < a.depth; k += tile_k) {
    UNROLL
    for (int i = 0; i < A_SHARE; ++i) share[i] = next[A_ALONG_K || A_SHARE == 8 ? i : memory_k(i)];
    if (k + tile_k < a.depth) fetch_a(next, a, origin, k + tile_k);
    wait_until_empty(*ring);
    put_a(stages + ring->stage, share, origin, a.conjugate);
    publish_to_tensor_cores();
    warp_arrive(full_barrier(*ring));
    *ring = next_stage(*ring);
  }
}

// A multiplying work-item holds two neighbouring columns of B, and four of each sixteen k's.
#define B_DEPTH (tile_k / 4)
#define B_SPREAD ((Spread){B_DEPTH, 4, 16})

typedef struct {
  Number at[2][B_DEPTH];
} ShareOfB;

INLINE void fetch_b(ShareOfB* share, Panel b, int2 origin, int k) {
  const bool whole = is_whole_block(b, tile_n, tile_k, k);
  if (whole && B_ALONG_K && is_aligned(b.first, b.row_stride, 16)) {
    UNROLL
    for (int col = 0; col < 2; ++col) {
      UNROLL
      for (int i = 0; i < B_DEPTH; i += 16 / NUMBER_BYTES) {
        const float4 x = *(const __global float4*)(panel_at(b, origin.x + col, k + origin.y) + spread_at(B_SPREAD, i));
        UNROLL
        for (int e = 0; e < 4; e += 1 + IS_COMPLEX) share->at[col][i + (e >> IS_COMPLEX)] = from_parts(x[e], x[e | 1]);
      }
    }
  } else if (whole && !B_ALONG_K && is_aligned(b.first, b.k_stride, sizeof(Packet))) {
    UNROLL
    for (int i = 0; i < B_DEPTH; ++i) {
      const Packet x = read_packet(panel_at(b, origin.x, k + origin.y) + (ulong)spread_at(B_SPREAD, i) * b.k_stride);
      UNROLL
      for (int col = 0; col < 2; ++col) share->at[col][i] = x.at[col];
    }
  } else if (whole) {
    UNROLL
    for (int col = 0; col < 2; ++col)
      read_line(share->at[col], panel_line(b, origin.x + col, k + origin.y, true), B_SPREAD, true);
  } else {
    UNROLL
    for (int col = 0; col < 2; ++col)
      read_line(share->at[col], panel_line(b, origin.x + col, k + origin.y, true), B_SPREAD, false);
  }
}

// wgmma's registers for the first or second sixteen k's of a real block.
INLINE Split split_b(const ShareOfB* share, int second, bool conjugate) {
  Number x[8];
  UNROLL
  for (int i = 0; i < 8; ++i) x[i] = share->at[i / 2 % 2][(second && !IS_COMPLEX) * 4 + i / 4 * 2 + i % 2];
  return split_parts(x, second && IS_COMPLEX, conjugate);
}

INLINE void wgmma(float* sums, uint4 left, ulong right, bool accumulate) {
  __asm__ volatile(
      "{ .reg .pred p; setp.ne.b32 p, %69, 0; wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 " NAMES_64
      ", {%64, %65, %66, %67}, %68, p, 1, 1, %70; }"
      : SUMS_64(sums, 0)
      : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "l"(right), "r"((int)accumulate), "n"(A_ALONG_K));
}

INLINE void multiply_block(float* sums, const Split* b, const __local Stage* a) {
  const ulong first = wgmma_descriptor(local_address(a), sizeof(a->runs[0][0]), 128, false);
  wgmma_begin();
  UNROLL
  for (int i = 0; i < 2 * TERMS; ++i) {
    const int2 pieces = term_pieces(i / 2);
    wgmma(sums, b[i % 2].piece[pieces.y], first + (pieces.x * DEPTH / 8 + i % 2 * 2) * ROWS, i > 0);
  }
  wgmma_commit();
  WGMMA_WAIT(0);
  wgmma_settle(sums, SUMS);
}

// While one warp group adds and splits, the other has the tensor cores.
INLINE void multiply_task(Call call, uint index, const __local Stage* stages, Ring* ring) {
  const uint id = get_local_id(0);
  const int2 origin = (int2)(id / 4 * 2, id % 4 * 4);
  const Panel b = b_panel(call, task_at(call, index, tile_k));
  float totals[SUMS] = {0}, block_sums[SUMS];
  ShareOfB share;
  fetch_b(&share, b, origin, 0);
  _Pragma("unroll 1") for (int k = 0; k < b.depth; k += tile_k) {
    const Split halves[2] = {split_b(&share, 0, b.conjugate), split_b(&share, 1, b.conjugate)};
    if (k + tile_k < b.depth) fetch_b(&share, b, origin, k + tile_k);
    wait_until_full(*ring);
    multiply_block(block_sums, halves, stages + ring->stage);
    if (id % WARP == 0) mbarrier_arrive(empty_barrier(*ring));
    *ring = next_stage(*ring);
    UNROLL
    for (int i = 0; i < SUMS; ++i) totals[i] += block_sums[i];
  }

  const Spread rows = {tile_m / 4, 2, 8}, cols = {2, 2, 2};
  Number sums[tile_m / 2];
  UNROLL
  for (int i = 0; i < tile_m / 2; ++i) {
    const int row = i % rows.count, at = row / 2 * 4 + i / rows.count * 2 + row % 2;
    sums[i] = from_parts(totals[at], totals[at + IS_COMPLEX * SUMS / 2]);
  }
  const Task task = task_at(call, forgotten(index), tile_k);
  finish_task(call, task, split_in_doubt(totals, SUMS, task.depth), sums, id % 4 * 2, origin.x, rows, cols);
}

#include "roles.h"
