// Each pixel gathers the columns that came from it, so no two work-items write the same one. A plane is a channel.
#include "share.h"

#define STRETCH (KILN_CPU ? 1024 : 1)

// The output whose tap sees the pixel, or -1.
INLINE Index output_of(Slide slide, Index pixel, Index tap) {
  const Index distance = pixel - pixel_of(slide, 0, tap),
              output = slide.stride == 1 ? distance : distance / slide.stride;
  return distance >= 0 && output * slide.stride == distance && output < slide.outputs ? output : -1;
}

// Adds one tap's line of outputs to the sums of `pixels`.
INLINE void add_line(const __global Element* from, Slide slide, Index tap, Range pixels, Number* sums) {
#if KILN_CPU
  const Slide part = {pixels.end - pixels.begin,    slide.taps,   slide.outputs,
                      slide.padding + pixels.begin, slide.stride, slide.dilation};
  const Range inside = outputs_in_image(part, tap);
  Index i = inside.begin;
  for (; slide.stride == 1 && i + LANES <= inside.end; i += LANES)
    *(UnalignedSimd*)(sums + pixel_of(part, i, tap)) += load_simd(from + i);
  for (; i < inside.end; ++i) sums[pixel_of(part, i, tap)] += to_number(from[i]);
#else
  const Index output = output_of(slide, pixels.begin, tap);
  *sums += output >= 0 ? to_number(from[output]) : from_real(0);
#endif
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void col2im(Index items, Index span, Window window,
                                                                        const __global Element* columns,
                                                                        Index columns_offset, __global Element* image,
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
        for (Index across = 0; line >= 0 && across < window.across.taps; ++across) {
          const Index start = tap_number(window, down, across) * channel_outputs(window) + line * window.across.outputs;
          add_line(plane + start, window.across, across, pixels, sums);
        }
      }
      for (int i = 0; i < STRETCH && first + i < pixels.end; ++i) to[first + i] = to_element(sums[i]);
    }
  }
}
