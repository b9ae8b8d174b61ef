// Each pixel gathers the columns that came from it, so no two work-items write the same one. A plane is a channel.
#include "share.h"

#define STRETCH (KILN_CPU ? 1024 : 1)

// The output whose tap sees the pixel, or -1.
INLINE Index output_of(Slide slide, Index pixel, Index tap) {
  const Index distance = pixel - pixel_of(slide, 0, tap),
              output = slide.stride == 1 ? distance : distance / slide.stride;
  return distance >= 0 && output * slide.stride == distance && output < slide.outputs ? output : -1;
}

#if KILN_CPU
// Adds one tap's line of outputs to the sums of `pixels`.
INLINE void add_line(const __global Element* from, Slide slide, Index tap, Range pixels, Number* sums) {
  const Slide part = {pixels.end - pixels.begin,    slide.taps,   slide.outputs,
                      slide.padding + pixels.begin, slide.stride, slide.dilation};
  const Range inside = outputs_in_image(part, tap);
  Index i = inside.begin;
  for (; slide.stride == 1 && i + LANES <= inside.end; i += LANES)
    *(UnalignedSimd*)(sums + pixel_of(part, i, tap)) += load_simd(from + i);
  for (; i < inside.end; ++i) sums[pixel_of(part, i, tap)] += to_number(from[i]);
}

// Adds what a line of the window's taps brings. `from` is their line of outputs, for tap number 0.
INLINE void add_taps(Window window, const __global Element* from, Index down, Range pixels, Number* sums) {
  for (Index across = 0; across < window.across.taps; ++across)
    add_line(from + tap_number(window, down, across) * channel_outputs(window), window.across, across, pixels, sums);
}
#else
// Three taps at a time, so that their loads are in flight together.
INLINE void add_taps(Window window, const __global Element* from, Index down, Range pixels, Number* sums) {
  const Index next_tap = window.flip ? -channel_outputs(window) : channel_outputs(window);
  from += tap_number(window, down, 0) * channel_outputs(window);
  for (int across = 0; across < (int)window.across.taps; across += 3, from += 3 * next_tap) {
    Index outputs[3];
    UNROLL
    for (int i = 0; i < 3; ++i)
      outputs[i] = across + i < (int)window.across.taps ? output_of(window.across, pixels.begin, across + i) : -1;
    Number terms[3];
    UNROLL
    for (int i = 0; i < 3; ++i) terms[i] = outputs[i] >= 0 ? to_number(from[i * next_tap + outputs[i]]) : from_real(0);
    *sums += terms[0] + terms[1] + terms[2];
  }
}
#endif

__kernel __attribute__((reqd_work_group_size(USUAL_GROUP, 1, 1))) void col2im(Index items, Index span, Window window,
                                                                              const __global Element* columns,
                                                                              Index columns_offset,
                                                                              __global Element* image,
                                                                              Index image_offset) {
  FOR_ITEMS(number, items, span) {
    const Item item = item_at(number, window.down.pixels, window.across.pixels);
    const __global Element* plane =
        columns + columns_offset + item.plane * channel_taps(window) * channel_outputs(window);
    __global Element* to =
        image + image_offset + item.plane * channel_pixels(window) + item.line * window.across.pixels;
    for (Index first = item.pixels.begin; first < item.pixels.end; first += STRETCH) {
      const Range pixels = {first, min(first + STRETCH, item.pixels.end)};
      Number sums[STRETCH];
      for (int i = 0; i < STRETCH && first + i < pixels.end; ++i) sums[i] = to_number(to[first + i]);
      for (Index down = 0; down < window.down.taps; ++down) {
        const Index line = output_of(window.down, item.line, down);
        if (line >= 0) add_taps(window, plane + line * window.across.outputs, down, pixels, sums);
      }
      for (int i = 0; i < STRETCH && first + i < pixels.end; ++i) to[first + i] = to_element(sums[i]);
    }
  }
}
