// Solves a lower triangle in one launch. A group takes a block of rows: it removes the unknowns of earlier blocks as
// they arrive, solves its own triangle, and posts its unknowns. Blocks go to groups in the order in which those start,
// so a group waits only for groups that are running or done.
#include "divide.h"
#include "substitution.h"
#include "view.h"

#define GROUP 256
#define ORDER (sizeof(Number) == 16 && KILN_LOCAL_MEMORY < 49152 ? 32 : 64)
#define SHARERS (GROUP / ORDER)
#define TERMS (ORDER / SHARERS)

// Unknowns that every row solves for itself between two barriers.
#define STEP (sizeof(Number) == 4 ? 8 : 4)

// The mailbox starts as zeros. Its first word counts the blocks that are taken. From word `mailbox_header` on, each
// holds 16 bits of an unknown and the bit POSTED, so that one atomic access brings both and no fence is needed.
#define POSTED 0x10000
#define WORDS ((int)sizeof(Element) / 2)

enum {
  kiln_groups_per_unit = sizeof(Number) == 16 ? 1 : 2,
  block_order = ORDER,
  mailbox_header = 32,
  mailbox_words = WORDS
};

// NVIDIA's volatile accesses are coherent, and cheaper than atomic ones.
#ifdef __NVPTX__
INLINE uint peek(volatile __global uint* word) { return *word; }
INLINE void post(volatile __global uint* word, uint value) { *word = value; }
#else
INLINE uint peek(volatile __global uint* word) { return atomic_or(word, 0); }
INLINE void post(volatile __global uint* word, uint value) { atomic_xchg(word, value); }
#endif

typedef union {
  Element at[ORDER];
  ushort words[ORDER * WORDS];
} __attribute__((aligned(16))) Unknowns;

// STEP numbers that load together.
typedef struct {
  Number at[STEP];
} __attribute__((aligned(16))) Several;

#define STEPS (ORDER / STEP)

typedef struct {
  Several triangle[ORDER * (STEPS + 1) / 2];  // for each step, its columns in each row from its first on
  Several reciprocals[STEPS], rests[STEPS];
  Number sums[SHARERS][ORDER];
  Unknowns arrived[2], solved;
  uint block;
} Shared;

INLINE __local Several* in_triangle(__local Shared* shared, int row, int step) {
  return shared->triangle + row + step * (2 * ORDER - STEP - step * STEP) / 2;
}

// A work-item's elements of a tile lie in one row, SHARERS apart, and neighbours read neighbouring addresses.
typedef struct {
  int row, sharer;
} Place;

typedef struct {
  Number at[TERMS];
  int first_stored;
} Terms;

// `tile` is the view from the tile's corner. Columns from `end` on are zero.
INLINE Terms load_terms(const __global Element* a, View tile, Place place, int end) {
  const View own = moved(tile, place.row, place.sharer);
  Terms terms;
  terms.first_stored = max(-own.highest, (Index)0);
  UNROLL
  for (int i = 0; i < TERMS; ++i) {
    const int col = i * SHARERS;
    const bool stored = terms.first_stored <= col && col < end - place.sharer;
    terms.at[i] =
        stored ? to_number(a[own.offset + col * own.col_stride + own.col_bend * (col * (col + 1) / 2)]) : from_real(0);
  }
  return terms;
}

// Rows past the matrix's end get a diagonal of ones.
INLINE void load_triangle(const __global Element* a, View tile, Place place, int rows, __local Shared* shared) {
  const bool unit = tile.flags & VIEW_UNIT, exists = place.row < rows;
  const Terms terms = load_terms(a, tile, place, exists ? place.row + !unit : 0);
  UNROLL
  for (int i = 0; i < TERMS; ++i) {
    const int col = place.sharer + i * SHARERS;
    const bool one = col == place.row && (unit || !exists);
    if (col / STEP <= place.row / STEP)
      in_triangle(shared, place.row, col / STEP)->at[col % STEP] = one ? from_real(1) : terms.at[i];
  }
}

INLINE void await(__global uint* words, __local Unknowns* unknowns) {
  for (int i = get_local_id(0); i < ORDER * WORDS; i += GROUP) {
    uint word;
    do word = peek(words + i);
    while (word == 0);
    unknowns->words[i] = word;
  }
}

// What one step needs of the triangle: its own corner, and the columns in the work-item's row.
typedef struct {
  Several corner[STEP], reciprocals, row;
} Step;

INLINE Step load_step(__local Shared* shared, int number, int row) {
  const __local Several* corner = in_triangle(shared, number * STEP, number);
  Step loaded;
  UNROLL
  for (int i = 0; i < STEP; ++i) loaded.corner[i] = corner[i];
  loaded.reciprocals = shared->reciprocals[number];
  loaded.row = corner[row - number * STEP];
  return loaded;
}

// Finds the step's unknowns, and returns what is left of the row's right-hand side. `band` counts the stored diagonals
// below the main one, and `depth` the row's distance from the step's first. A quick step multiplies zeros too.
INLINE Number substitute(const Step* part, Several rests, Number own, int depth, int band, bool unit, bool quick,
                         Several* x) {
  UNROLL
  for (int i = 0; i < STEP; ++i) {
    Number rest = rests.at[i];
    UNROLL
    for (int j = 0; j < i; ++j) {
      if (quick || i - j <= band) rest = times_plus(-part->corner[i].at[j], x->at[j], rest);
    }
    const Number d = part->corner[i].at[i];
    x->at[i] = as_stored(quick ? quick_quotient(rest, d, part->reciprocals.at[i]) : unit ? rest : quotient(rest, d));
    if (quick || depth - i <= band) own = times_plus(-part->row.at[i], x->at[i], own);
  }
  return own;
}

// The first ORDER work-items hold a row each. Whatever is not finite in a quick step reaches its last unknown, and the
// step is then done again with care.
INLINE void solve_triangle(Number rest, int band, bool unit, int rows, __local Shared* shared) {
  const int row = get_local_id(0);
  for (int number = 0; number * STEP < rows; ++number) {
    const int depth = row - number * STEP;
    const bool active = depth >= 0 && row < ORDER;
    if (0 <= depth && depth < STEP) shared->rests[number].at[depth] = rest;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!active) continue;
    const Several rests = shared->rests[number];
    const Step part = load_step(shared, number, row);
    Several x;
    const Number quick_rest = substitute(&part, rests, rest, depth, band, unit, true, &x);
    rest = is_finite(x.at[STEP - 1]) ? quick_rest : substitute(&part, rests, rest, depth, band, unit, false, &x);
    if (depth > 0) continue;
    UNROLL
    for (int i = 0; i < STEP; ++i) shared->solved.at[number * STEP + i] = to_element(x.at[i]);
  }
}

// With one block there is no mailbox. A conjugated system is solved as the plain one for the conjugate of x.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void solve(const __global Element* a, View view,
                                                                       Index order, __global Element* x, Run run,
                                                                       __global uint* workspace, Index mailbox_offset) {
  __local Shared shared;
  const int id = get_local_id(0);
  __global uint* mailbox = workspace + mailbox_offset;
  if (id == 0) shared.block = workspace ? atomic_inc(mailbox) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const Index first = (Index)shared.block * ORDER;
  const int rows = min(order - first, (Index)ORDER);
  const bool conjugated = view.flags & VIEW_CONJUGATE, by_col = abs(view.row_stride) == 1 && view.row_bend == 0;
  const Place place = by_col ? (Place){id % ORDER, id / ORDER} : (Place){id / SHARERS, id % SHARERS};
  __global Element* own = x + run.offset + (first + id) * run.stride;
  Number rest = id < rows ? conjugate_if(conjugated, to_number(*own)) : from_real(0);
  load_triangle(a, moved(view, first, first), place, rows, &shared);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < ORDER)
    shared.reciprocals[id / STEP].at[id % STEP] = safe_reciprocal(in_triangle(&shared, id, id / STEP)->at[id % STEP]);

  Number sum = from_real(0);
  for (Index col = max(first - view.highest, (Index)0) / ORDER * ORDER; col < first; col += ORDER) {
    const Terms terms = load_terms(a, moved(view, first, col), place, place.row < rows ? ORDER : 0);
    __local Unknowns* known = &shared.arrived[col / ORDER % 2];
    await(mailbox + mailbox_header + col * WORDS, known);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int i = 0; i < TERMS; ++i) {
      const Number unknown = to_number(known->at[place.sharer + i * SHARERS]);
      if (i * SHARERS >= terms.first_stored) sum = times_plus(terms.at[i], unknown, sum);
    }
  }
  shared.sums[place.sharer][place.row] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < rows) {
    UNROLL
    for (int i = 0; i < SHARERS; ++i) rest -= shared.sums[i][id];
  }

  solve_triangle(rest, min(view.highest, (Index)ORDER), view.flags & VIEW_UNIT, rows, &shared);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (first + ORDER < order) {
    for (int i = id; i < ORDER * WORDS; i += GROUP)
      post(mailbox + mailbox_header + first * WORDS + i, POSTED | shared.solved.words[i]);
  }
  if (id < rows) *own = to_element(conjugate_if(conjugated, to_number(shared.solved.at[id])));
}
