// Solves a lower triangle in one launch. A group takes a block of rows: it removes the unknowns of earlier blocks as
// they arrive, solves its own triangle, and posts its unknowns. Blocks go to groups in the order in which those start,
// so a group waits only for groups that are running or done.
#include "divide.h"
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
  group_items = GROUP,
  block_order = ORDER,
  block_elements = ORDER * ORDER,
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
} Unknowns;

typedef struct {
  Number triangle[ORDER * (ORDER + 1) / 2];  // by columns
  Number reciprocals[ORDER];
  Number sums[SHARERS][ORDER];
  Number rests[ORDER];
  Unknowns arrived[2], solved;
  uint block;
} Shared;

INLINE int in_triangle(int row, int col) { return row + col * (2 * ORDER - 1 - col) / 2; }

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
    if (col <= place.row) shared->triangle[in_triangle(place.row, col)] = one ? from_real(1) : terms.at[i];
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
  Number corner[STEP][STEP], reciprocals[STEP], row[STEP];
} Step;

INLINE Step load_step(const __local Shared* shared, int first, int row) {
  Step step;
  UNROLL
  for (int j = 0; j < STEP; ++j) {
    const __local Number* column = shared->triangle + in_triangle(0, first + j);
    UNROLL
    for (int i = j; i < STEP; ++i) step.corner[i][j] = column[first + i];
    step.reciprocals[j] = shared->reciprocals[first + j];
    step.row[j] = column[max(row, first + j)];
  }
  return step;
}

// `band` counts the stored diagonals below the main one.
INLINE void substitute(const Step* step, const __local Number* rests, int band, bool unit, bool quick, Number* x) {
  UNROLL
  for (int i = 0; i < STEP; ++i) {
    Number rest = rests[i];
    UNROLL
    for (int j = 0; j < i; ++j) {
      if (quick || i - j <= band) rest = times_plus(-step->corner[i][j], x[j], rest);
    }
    const Number d = step->corner[i][i];
    x[i] = as_stored(quick ? quick_quotient(rest, d, step->reciprocals[i]) : unit ? rest : quotient(rest, d));
  }
}

// The first ORDER work-items hold a row each. A quick step multiplies zeros too, but then anything that is not finite
// reaches its last unknown, and the step is done again with care.
INLINE void solve_triangle(Number rest, int band, bool unit, int rows, __local Shared* shared) {
  const int row = get_local_id(0);
  for (int first = 0; first < rows; first += STEP) {
    const bool active = first <= row && row < ORDER;
    if (active && row < first + STEP) shared->rests[row] = rest;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!active) continue;
    const Step step = load_step(shared, first, row);
    Number x[STEP];
    substitute(&step, shared->rests + first, band, unit, true, x);
    if (!is_finite(x[STEP - 1])) substitute(&step, shared->rests + first, band, unit, false, x);
    UNROLL
    for (int j = 0; j < STEP; ++j) {
      if (row - first - j <= band) rest = times_plus(-step.row[j], x[j], rest);
      if (row == first + j) shared->solved.at[row] = to_element(x[j]);
    }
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
  if (id < ORDER) shared.reciprocals[id] = safe_reciprocal(shared.triangle[in_triangle(id, id)]);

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
