// Runs one function of the tile library. All of local memory comes from `mirror` and goes back to it, so that the host
// can set and check its guards too.
#include "step.h"
#include "tile_image.h"
#include "tile_result.h"

INLINE void copy_tile(Step step, Extent tile, Extent rest, LocalTile near, __global Element* data,
                      __read_only image2d_t source, __write_only image2d_t destination) {
  const ImageTile place = {step.image_x, step.image_y, step.image_fold, step.image_transposed};
  switch (step.action) {
    case GLOBAL_TO_LOCAL: return load_tile(near, data, step.view, tile, rest);
    case LOCAL_TO_GLOBAL: return store_tile(data, step.view, near, tile, rest);
    case GLOBAL_TO_IMAGE: return global_to_image(destination, place, data, step.view, tile);
    case LOCAL_TO_IMAGE: return local_to_image(destination, place, near, tile);
    case IMAGE_TO_GLOBAL: return image_to_global(data, step.view, source, place, tile);
    case IMAGE_TO_LOCAL: return image_to_local(near, source, place, tile);
    case ZERO_LOCAL: return zero_tile(near, tile);
  }
}

INLINE void update(Step step, Extent rest, LocalTile near, __global Element* data) {
  const int top = get_local_id(0) * SUM_ROWS;
  Number sums[SUM_ROWS * SUM_COLS];
  for (int i = 0; i < SUM_ROWS * SUM_COLS; ++i) sums[i] = *local_element(near, top + i % SUM_ROWS, i / SUM_ROWS);
  const Result c = {data, step.view, rest, from_real(2), from_real(step.beta)};
  update_result(result_from(c, top, 0), sums, (Spread){SUM_ROWS, SUM_ROWS, SUM_ROWS}, (Spread){SUM_COLS, 1, 1});
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void take_step(Step step, __global Element* data,
                                                                           __global Number* mirror,
                                                                           __read_only image2d_t source,
                                                                           __write_only image2d_t destination) {
  __local Number memory[LOCAL_NUMBERS];
  for (int i = get_local_id(0); i < LOCAL_NUMBERS; i += GROUP) memory[i] = mirror[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  const Extent tile = {step.rows, step.cols}, rest = {step.rest_rows, step.rest_cols};
  const LocalTile straight = {memory + step.local_offset, 1, step.local_pitch};
  const LocalTile near = step.local_transposed ? transposed_local(straight) : straight;
  if (step.action == UPDATE_RESULT) {
    update(step, rest, near, data);
  } else if (step.action == CLASSIFY) {
    const bool answers[] = {touches_edge(tile, rest), touches_diagonal(tile, step.view),
                            stores_nothing(tile, step.view)};
    if (get_local_id(0) < 3) memory[get_local_id(0)] = from_real(answers[get_local_id(0)]);
  } else if (tile.rows == FIXED_ROWS && tile.cols == FIXED_COLS) {
    copy_tile(step, (Extent){FIXED_ROWS, FIXED_COLS}, rest, near, data, source, destination);
  } else {
    copy_tile(step, tile, rest, near, data, source, destination);
  }

  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id(0); i < LOCAL_NUMBERS; i += GROUP) mirror[i] = memory[i];
}
