// to = alpha from. The columns of `to` are contiguous. Groups take a tile each, down the rows first, then across the
// columns, then along the batch.
#include "access.h"
#include "tile.h"

#define COPY_ARGUMENTS                                                                                      \
  const __global Element *from_data, View from, __global Element *to_data, View to, Index rows, Index cols, \
      Number alpha, int tile_rows, int tile_cols
#define COPY_CALL from_data, from, to_data, to, rows, cols, alpha, tile_rows, tile_cols

// A tile, with both views moved to its corner.
typedef struct {
  const __global Element* from_data;
  __global Element* to_data;
  View from, to;
  Extent size;
  Number alpha;
} Task;

INLINE Task group_task(COPY_ARGUMENTS) {
  const uint down = divide_up(rows, tile_rows), across = divide_up(cols, tile_cols), strip = get_group_id(0) / down;
  const Index row = (Index)(get_group_id(0) % down) * tile_rows, col = (Index)(strip % across) * tile_cols;
  const Index item = strip / across;
  return (Task){from_data + item * from.batch_stride,
                to_data + item * to.batch_stride,
                moved(from, row, col),
                moved(to, row, col),
                {min(rows - row, (Index)tile_rows), min(cols - col, (Index)tile_cols)},
                alpha};
}

typedef enum { ZEROS, PLAIN, MIXED } Content;

// Finds what the tile holds. If it is all mirror image, the source becomes the stored tile that it mirrors.
INLINE Content resolve(Task* task) {
  View from = task->from;
  if (is_zero(task->alpha)) return ZEROS;
  if (stores_nothing(task->size, from)) {
    if (!(from.flags & VIEW_MIRRORED)) return ZEROS;
    from = mirror_image(from);
  }
  if (touches_diagonal(task->size, from) || from.row_bend || from.col_bend) return MIXED;
  task->from = from;
  return PLAIN;
}

// Whether the elements of a plain tile keep their bits.
INLINE bool is_exact(Task task) {
  return real_part(task.alpha) == 1 && imaginary_part(task.alpha) == 0 && !(task.from.flags & VIEW_CONJUGATE);
}

INLINE Element plain_result(Task task, Element x) {
  if (is_exact(task)) return x;
  return to_element(scaled(task.alpha, conjugate_if(task.from.flags & VIEW_CONJUGATE, to_number(x))));
}

INLINE Element mixed_result(Task task, int row, int col) {
  if (is_structural_zero(task.from, row, col)) return 0;
  return to_element(scaled(task.alpha, element(task.from_data, task.from, row, col)));
}
