// A window that slides over images. The planner includes this file too.
#ifndef KILN_WINDOW_H
#define KILN_WINDOW_H

#include "layout.h"

// Tap t of output o reads pixel o * stride + t * dilation - padding.
typedef struct {
  Index pixels, taps, outputs, padding, stride, dilation;
} Slide;

typedef struct {
  Slide down, across;
  Index channels, flip;
} Window;

INLINE Index pixel_of(Slide slide, Index output, Index tap) {
  return output * slide.stride + tap * slide.dilation - slide.padding;
}
INLINE bool is_in_image(Slide slide, Index pixel) { return 0 <= pixel && pixel < slide.pixels; }

INLINE Index channel_pixels(Window window) { return window.down.pixels * window.across.pixels; }
INLINE Index channel_taps(Window window) { return window.down.taps * window.across.taps; }
INLINE Index channel_outputs(Window window) { return window.down.outputs * window.across.outputs; }

// Where a tap lies among those of its channel.
INLINE Index tap_number(Window window, Index down, Index across) {
  const Index number = down * window.across.taps + across;
  return window.flip ? channel_taps(window) - 1 - number : number;
}

#endif
