// A launch covers a stack of lines of pixels, and its items are numbered along them. An item is one pixel on a GPU, and
// a whole line on a CPU. A group takes `span` items.
#include "access.h"
#include "window.h"

enum {
  item_is_line = KILN_CPU,
  step_size = USUAL_GROUP,
  least_span = KILN_CPU ? 32 : USUAL_GROUP,
  unit_groups = KILN_CPU ? 1 : 1 << 20
};

#define FOR_ITEMS(item, items, span)                                                                                  \
  for (Index item = get_group_id(0) * span + get_local_id(0); item < min((Index)(get_group_id(0) + 1) * span, items); \
       item += USUAL_GROUP)

// An item's pixels lie in one line of one plane.
typedef struct {
  Index plane, line;
  Range pixels;
} Item;

INLINE Item item_at(Index number, Index lines, Index length) {
  const Index line = KILN_CPU ? number : number / length, pixel = number - line * length;
  return (Item){line / lines, line % lines, KILN_CPU ? (Range){0, length} : (Range){pixel, pixel + 1}};
}

// The outputs whose tap lies in the image.
INLINE Range outputs_in_image(Slide slide, Index tap) {
  const Index first = pixel_of(slide, 0, tap);
  const Index end = min(divide_up(max(slide.pixels - first, (Index)0), slide.stride), slide.outputs);
  return (Range){min(divide_up(max(-first, (Index)0), slide.stride), end), end};
}
