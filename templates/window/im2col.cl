// Writes what each tap of the window sees, for `lines` lines of outputs from `first_line` on. A plane is a channel.
#include "share.h"

// `from` is null where the line lies in the padding.
INLINE void copy_line(const __global Element* from, Slide slide, Index tap, Range outputs, __global Element* to) {
#if KILN_CPU
  const Range inside = from ? outputs_in_image(slide, tap) : (Range){0, 0};
  from += pixel_of(slide, 0, tap);
  for (Index i = 0; i < inside.begin; ++i) to[i] = 0;
  if (slide.stride == 1 && inside.end - inside.begin >= LANES) {
    for (Index i = inside.begin; i < inside.end; i += LANES) {
      const Index first = min(i, inside.end - LANES);
      store_whole(to + first, load_whole(from + first));
    }
  } else {
    for (Index i = inside.begin; i < inside.end; ++i) to[i] = from[i * slide.stride];
  }
  for (Index i = inside.end; i < outputs.end; ++i) to[i] = 0;
#else
  const Index pixel = pixel_of(slide, outputs.begin, tap);
  to[outputs.begin] = from && is_in_image(slide, pixel) ? from[pixel] : (Element)0;
#endif
}

// The columns of one tap start `pitch` after those of the one before.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void im2col(
    Index items, Index span, Window window, const __global Element* restrict image, Index image_offset,
    __global Element* restrict columns, Index columns_offset, Index first_line, Index lines, Index pitch) {
  FOR_ITEMS(number, items, span) {
    const Item item = item_at(number, lines, window.across.outputs);
    const __global Element* plane = image + image_offset + item.plane * channel_pixels(window);
    __global Element* to =
        columns + columns_offset + item.plane * channel_taps(window) * pitch + item.line * window.across.outputs;
    for (Index down = 0; down < window.down.taps; ++down) {
      const Index line = pixel_of(window.down, first_line + item.line, down);
      const __global Element* from = is_in_image(window.down, line) ? plane + line * window.across.pixels : 0;
      for (Index across = 0; across < window.across.taps; ++across)
        copy_line(from, window.across, across, item.pixels, to + tap_number(window, down, across) * pitch);
    }
  }
}
