// Half and bf16 GEMM on the tensor cores of sm_80 and later, and float GEMM on them as three bf16 pieces. Each warp
// multiplies 64 x 32 of the tile. To mma, B is the left operand and the sums are C's transpose.
#define GROUP (TILE_M * TILE_N / 64)
#include "bf16_split.h"
#include "packets.h"

#define PLANES (IS_NARROW ? 1 : PIECES)
#define PLANE_CHUNKS(rows) ((rows) * TILE_K / 8)
#define BLOCK_CHUNKS(rows, along_k) (PLANES * PLANE_CHUNKS(rows))
#define ROWS ((Spread){16, 4, 16})
#define COLS ((Spread){4, 1, 8})

#if !IS_NARROW
#define IN_DOUBT(sums) split_in_doubt(sums, SUMS, product.k)
#endif
#define ARRANGE(sums) trade_pairs(sums, SUMS)

_Static_assert(TILE_M % 64 == 0 && TILE_N % 32 == 0 && TILE_K % 16 == 0, "a warp's part must divide the tile");
_Static_assert(TILE_M* TILE_K % (8 * GROUP) == 0 && TILE_N * TILE_K % (8 * GROUP) == 0, "packets must come in pairs");

// A plane is lines that run as the operand's memory does, in chunks of eight elements. Chunks are swizzled so that
// those of eight neighbouring lines lie in different banks.
INLINE uint chunk_index(uint2 at, uint rows, bool along_k) {
  const uint line = along_k ? at.x : at.y, chunk = (along_k ? at.y : at.x) / 8;
  const uint chunks = (along_k ? TILE_K : rows) / 8, period = min(chunks, 8u);
  return line * chunks + (chunk ^ line * period / 8 % period);
}

INLINE void put(__local uint4* block, const Packet* packets, Panel panel, int rows, bool along_k) {
  UNROLL
  for (int i = 0; i < PACKETS(rows); i += 2) {
#if IS_NARROW
    const Split split = {{(uint4)(packets[i].bits, packets[i + 1].bits)}};
#else
    uint residue = 0;
    Split split = split_floats((const float*)(packets + i), &residue);
    split = marked(split, residue);
#endif
    UNROLL
    for (int j = 0; j < 2 * PLANES; ++j) {
      const uint2 at = as_uint2(packet_place(get_local_id(0), i + j % 2, rows, along_k));
      __local uint2* chunk = (__local uint2*)(block + j / 2 * PLANE_CHUNKS(rows) + chunk_index(at, rows, along_k));
      chunk[(along_k ? at.y : at.x) / 4 % 2] = j % 2 ? split.piece[j / 2].hi : split.piece[j / 2].lo;
    }
  }
}

// The four 8 x 8 quarters of a square of 16, down and then across.
INLINE Split read_square(const __local uint4* block, uint rows, uint row, uint k, bool along_k) {
  const uint lane = get_local_id(0) % WARP;
  const uint2 at =
      (uint2)(row + lane / 8 % 2 * 8, k + lane / 16 * 8) + (along_k ? (uint2)(lane % 8, 0) : (uint2)(0, lane % 8));
  Split square;
  UNROLL
  for (int plane = 0; plane < PLANES; ++plane)
    square.piece[plane] = load_matrices(block + plane * PLANE_CHUNKS(rows) + chunk_index(at, rows, along_k), !along_k);
  return square;
}

INLINE float4 mma(uint4 left, uint2 right, float4 sums) {
  float d[4] = {sums.x, sums.y, sums.z, sums.w};
  __asm__("mma.sync.aligned.m16n8k16.row.col" MMA_TYPES
          ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
          : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
  return (float4)(d[0], d[1], d[2], d[3]);
}

// For the upper or lower eight rows of A's square. Split terms are summed apart, so that truncation stays small.
INLINE float4 add_product(float4 sums, Split a, bool lower, Split b) {
  if (IS_NARROW) return mma(b.piece[0], lower ? a.piece[0].odd : a.piece[0].even, sums);
  float4 terms = 0;
  UNROLL
  for (int term = 0; term < TERMS; ++term) {
    const int2 pieces = term_pieces(term);
    terms = mma(b.piece[pieces.y], lower ? a.piece[pieces.x].odd : a.piece[pieces.x].even, terms);
  }
  return sums + terms;
}

INLINE int2 warp_corner(uint id) { return (int2)(id / WARP % (TILE_M / 64) * 64, id / WARP / (TILE_M / 64) * 32); }
INLINE int2 first_sum(uint id) { return warp_corner(id) + (int2)(first_of_four(id), id % WARP / 4); }

INLINE void multiply_blocks(float* sums, const __local uint4* a, const __local uint4* b) {
  const int2 corner = warp_corner(get_local_id(0));
  UNROLL
  for (int k = 0; k < TILE_K; k += 16) {
    const Split y[2] = {read_square(b, TILE_N, corner.y, k, B_ALONG_K),
                        read_square(b, TILE_N, corner.y + 16, k, B_ALONG_K)};
    UNROLL
    for (int i = 0; i < 4; ++i) {
      const Split x = read_square(a, TILE_M, corner.x + 16 * i, k, A_ALONG_K);
      UNROLL
      for (int j = 0; j < 4; ++j) {
        float* s = sums + j / 2 * 32 + 4 * i + j % 2 * 2;
        const float4 next = add_product((float4)(s[0], s[1], s[16], s[17]), x, j % 2, y[j / 2]);
        s[0] = next.x, s[1] = next.y, s[16] = next.z, s[17] = next.w;
      }
    }
  }
}

#include "pipeline.h"
