// Reads a tile in the source's order and writes it in the destination's, through local memory.
#include "task.h"

#if IS_NARROW
#define SHARE (2 * ITEM_ELEMENTS)
#elif DTYPE_C64
#define SHARE (ITEM_ELEMENTS / 4)
#else
#define SHARE (DTYPE_F32 || KILN_LOCAL_MEMORY >= 49152 ? ITEM_ELEMENTS : ITEM_ELEMENTS / 2)
#endif

// A tile's sides are powers of two between these, with `tile_elements` as their product.
enum { tile_elements = GROUP * SHARE, shortest_side = SHARE, longest_side = GROUP };

// The elements of a work-item: they lie in one line of the tile, `step` apart from `first` on.
typedef struct {
  int line, first, step, count;
} Share;

INLINE Share item_share(int tile_lines, int lines, int length) {
  const int shift = 31 - clz(tile_lines), line = get_local_id(0) & (tile_lines - 1), first = get_local_id(0) >> shift;
  const int step = GROUP >> shift;
  return (Share){line, first, step, line < lines ? (length - first + step - 1) >> (31 - clz(step)) : 0};
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void copy(COPY_ARGUMENTS) {
  __local Element tile[tile_elements + longest_side];
  Task task = group_task(COPY_CALL);
  const Content content = resolve(&task);
  const int pitch = tile_rows + 1;
  const Share out = item_share(tile_rows, task.size.rows, task.size.cols);

  if (content == PLAIN) {
    const bool by_row = task.from.row_stride == 1;
    const Share in = by_row ? out : item_share(tile_cols, task.size.cols, task.size.rows);
    const View source = by_row ? task.from : transposed(task.from);
    const __global Element* first = task.from_data + strided_position(source, in.line, in.first);
    Element held[SHARE];
    UNROLL
    for (int i = 0; i < SHARE; ++i) held[i] = i < in.count ? first[i * (in.step * source.col_stride)] : (Element)0;
    const int line_step = by_row ? 1 : pitch, step = by_row ? pitch : 1;
    UNROLL
    for (int i = 0; i < SHARE; ++i)
      tile[in.line * line_step + (in.first + i * in.step) * step] = plain_result(task, held[i]);
  } else {
    _Pragma("unroll 4") for (int i = 0; i < out.count; ++i) {
      const int col = out.first + i * out.step;
      tile[out.line + col * pitch] = content == ZEROS ? (Element)0 : mixed_result(task, out.line, col);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  __global Element* first = task.to_data + strided_position(task.to, out.line, out.first);
  UNROLL
  for (int i = 0; i < SHARE; ++i) {
    if (i < out.count) first[i * (out.step * task.to.col_stride)] = tile[out.line + (out.first + i * out.step) * pitch];
  }
}
