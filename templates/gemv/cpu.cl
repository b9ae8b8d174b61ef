// A core sweeps panels, with the vectors that run along their rows in its first-level cache.
#include "panel_sweep.h"
#include "task.h"

enum { group_items = 1, lanes = LANES, panel_cols = PANEL, longest_block = STRETCH, in_place_order = 384 };

INLINE void load_factors(Task task, Index col, Index end_col, Number* factors) {
  if (task.x.stride == 1 && col + PANEL <= end_col) {
    UNROLL
    for (int i = 0; i < PANEL; ++i) factors[i] = to_number(task.x.first[col + i]);
  } else {
    UNROLL
    for (int i = 0; i < PANEL; ++i) factors[i] = input_at(task.x, min(col + i, end_col - 1));
  }
  UNROLL
  for (int i = 0; i < PANEL; ++i) factors[i] = conjugate_if(conjugates_down(task.view), factors[i]);
}

// sums = A[outputs, cols] x[cols]
INLINE void scale_columns(Task task, Source a, Range outputs, Range cols, Lanes* sums) {
  for (Index col = cols.begin; col < cols.end; col += PANEL) {
    Number factors[PANEL];
    load_factors(task, col, cols.end, factors);
    sweep_panel(a, outputs, col, cols.end, (Sweep){outputs.begin, factors, sums, 0, 0});
  }
  if (!conjugates_down(task.view)) return;
  for (Index i = 0; i < divide_up(outputs.end - outputs.begin, LANES); ++i) sums[i].simd = conjugate_simd(sums[i].simd);
}

// sums += transposed A[rows, outputs] x[rows], for one stretch of rows. A mirrored A also adds to those rows.
INLINE void multiply_columns(Task task, Source a, Index block, Range outputs, Range rows, Lanes* sums) {
  Lanes x[STRETCH / LANES], row_sums[FORM_ROW ? 1 : STRETCH / LANES];
  stage(x, task.x, rows, conjugates_across(task.view));
  if (!FORM_ROW) clear(row_sums, rows);
  const Range cols = overlap(outputs, touched_cols(a.view, rows));
  for (Index col = cols.begin; col < cols.end; col += PANEL) {
    Number factors[PANEL], col_sums[PANEL];
    if (!FORM_ROW) load_factors(task, col, cols.end, factors);
    sweep_panel(a, rows, col, cols.end, (Sweep){rows.begin, factors, FORM_ROW ? 0 : row_sums, x, col_sums});
    Number* own = (Number*)sums + col - outputs.begin;
    UNROLL
    for (int i = 0; i < PANEL; ++i) own[i] += conjugate_if(conjugates_across(task.view), col_sums[i]);
  }
  if (FORM_ROW) return;
  const Range kept = FORM_ONCE ? rows : overlap(rows, outputs);
  for (Index row = kept.begin; row < kept.end; row += LANES) {
    const Simd row_sum = conjugate_simd_if(conjugates_down(task.view), row_sums[(row - rows.begin) / LANES].simd);
    if (FORM_ONCE)
      store_numbers(strip_sum(task, block, row), row_sum);
    else
      sums[(row - outputs.begin) / LANES].simd += row_sum;
  }
}

APART void multiply_block(Task task, Index block, Index chunk) {
  const Range outputs = piece_of(all_outputs(task), block, task.division.block);
  const Source matrix = {task.a, swept(FORM_ROW ? transposed(task.view) : task.view), 1};
  // The last panel may reach past the outputs.
  Lanes sums[(STRETCH + PANEL) / LANES + 1];
  clear(sums, (Range){outputs.begin, outputs.end + PANEL});

  if (FORM_COL || FORM_MIRRORED) {
    Range cols = overlap(touched_cols(matrix.view, outputs), all_terms(task));
    if (FORM_MIRRORED)
      cols = overlap(cols, task.view.lowest == 0 ? (Range){0, outputs.begin} : (Range){outputs.end, cols.end});
    // Each block cuts its own columns, so that the chunks of a triangle are alike.
    const Index span = round_up(divide_up(cols.end - cols.begin, task.division.chunks), PANEL);
    scale_columns(task, matrix, outputs, piece_of(cols, chunk, max(span, (Index)0)), sums);
  }
  if (!FORM_COL) {
    const Range rows = chunk_of(task, chunk, FORM_ONCE ? strip_rows(task, block) : touched_rows(matrix.view, outputs));
    for (Index first = rows.begin; first < rows.end; first += STRETCH)
      multiply_columns(task, matrix, block, outputs, (Range){first, min(first + STRETCH, rows.end)}, sums);
  }

  if (task.workspace) {
    for (Index first = outputs.begin; first < outputs.end; first += LANES)
      store_numbers(chunk_sum(task, chunk, first), sums[(ulong)(first - outputs.begin) / LANES].simd);
  } else {
    for (Index first = outputs.begin; first < outputs.end; first += LANES)
      write_outputs(task, first, sums[(ulong)(first - outputs.begin) / LANES].simd);
  }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void multiply(GEMV_ARGUMENTS, __global uint* no_counters) {
  multiply_block(task_of(problem, a, x, y, workspace), folded_group(), get_group_id(1));
}
