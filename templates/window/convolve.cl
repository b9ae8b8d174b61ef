// A convolution that needs no workspace. A plane is one kernel's result for one image. Padding is multiplied like any
// other zero, as it is when the columns are written out.
#include "share.h"

INLINE Number convolve_pixel(Window window, const __global Element* image, const __global Element* taps, Index out_line,
                             Index out_pixel) {
  Number sum = from_real(0);
  for (Index channel = 0; channel < window.channels; ++channel) {
    for (Index down = 0; down < window.down.taps; ++down) {
      for (Index across = 0; across < window.across.taps; ++across) {
        const Index line = pixel_of(window.down, out_line, down), pixel = pixel_of(window.across, out_pixel, across);
        const bool inside = is_in_image(window.down, line) && is_in_image(window.across, pixel);
        const Number x = inside ? to_number(image[line * window.across.pixels + pixel]) : from_real(0);
        sum = times_plus(x, to_number(taps[tap_number(window, down, across)]), sum);
      }
    }
    image += channel_pixels(window);
    taps += channel_taps(window);
  }
  return sum;
}

__kernel __attribute__((reqd_work_group_size(USUAL_GROUP, 1, 1))) void convolve(
    Index items, Index span, Window window, Index kernel_count, const __global Element* images, Index images_offset,
    const __global Element* kernels, Index kernels_offset, __global Element* results, Index results_offset) {
  FOR_ITEMS(number, items, span) {
    const Item item = item_at(number, window.down.outputs, window.across.outputs);
    const __global Element* image =
        images + images_offset + item.plane / kernel_count * window.channels * channel_pixels(window);
    const __global Element* taps =
        kernels + kernels_offset + item.plane % kernel_count * window.channels * channel_taps(window);
    __global Element* to =
        results + results_offset + item.plane * channel_outputs(window) + item.line * window.across.outputs;
    for (Index i = item.pixels.begin; i < item.pixels.end; ++i)
      to[i] = to_element(convolve_pixel(window, image, taps, item.line, i));
  }
}
