// Writes what each tap of the window sees, for `lines` lines of outputs from `first_line` on. A plane is a channel.
#include "share.h"

#if KILN_CPU
// `from` is null where the line lies in the padding.
INLINE void copy_line(const __global Element* from, Slide slide, Index tap, Range outputs, __global Element* to) {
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
}

INLINE void copy_taps(Window window, const __global Element* plane, Index out_line, Range outputs, __global Element* to,
                      Index pitch) {
  for (Index down = 0; down < window.down.taps; ++down) {
    const Index line = pixel_of(window.down, out_line, down);
    const __global Element* from = is_in_image(window.down, line) ? plane + line * window.across.pixels : 0;
    for (Index across = 0; across < window.across.taps; ++across)
      copy_line(from, window.across, across, outputs, to + tap_number(window, down, across) * pitch);
  }
}
#else
// A column of up to three taps at a time, so that their loads are in flight together.
INLINE void copy_taps(Window window, const __global Element* plane, Index out_line, Range outputs, __global Element* to,
                      Index pitch) {
  const Index next_line = (window.flip ? -pitch : pitch) * window.across.taps, next_tap = window.flip ? -pitch : pitch;
  for (int down = 0; down < window.down.taps; down += 3) {
    const __global Element* from[3];
    bool inside[3];
    UNROLL
    for (int i = 0; i < 3; ++i) {
      const Index line = pixel_of(window.down, out_line, down + i);
      from[i] = plane + line * window.across.pixels;
      inside[i] = is_in_image(window.down, line);
    }
    Index pixel = pixel_of(window.across, outputs.begin, 0);
    __global Element* first = to + outputs.begin + tap_number(window, down, 0) * pitch;
    _Pragma("nounroll") for (int across = 0; across < (int)window.across.taps; ++across) {
      Element seen[3];
      UNROLL
      for (int i = 0; i < 3; ++i)
        seen[i] = inside[i] && is_in_image(window.across, pixel) ? from[i][pixel] : (Element)0;
      UNROLL
      for (int i = 0; i < 3; ++i) {
        if (down + i < (int)window.down.taps) first[i * next_line] = seen[i];
      }
      pixel += window.across.dilation;
      first += next_tap;
    }
  }
}
#endif

// The columns of one tap start `pitch` after those of the one before.
__kernel __attribute__((reqd_work_group_size(USUAL_GROUP, 1, 1))) void im2col(
    Index items, Index span, Window window, const __global Element* restrict image, Index image_offset,
    __global Element* restrict columns, Index columns_offset, Index first_line, Index lines, Index pitch) {
  FOR_ITEMS(number, items, span) {
    const Item item = item_at(number, lines, window.across.outputs);
    const __global Element* plane = image + image_offset + item.plane * channel_pixels(window);
    __global Element* to =
        columns + columns_offset + item.plane * channel_taps(window) * pitch + item.line * window.across.outputs;
    copy_taps(window, plane, first_line + item.line, item.pixels, to, pitch);
  }
}
