// Copies that a whole work-group makes between images and global or local memory. An image has four 32-bit unsigned
// channels, so that it carries the bits of any dtype unchanged.
#ifndef KILN_TILE_IMAGE_H
#define KILN_TILE_IMAGE_H

#include "tile.h"

#define PIXEL_NUMBERS (16 / (int)sizeof(Number))

typedef union {
  uint4 bits;
  Number at[PIXEL_NUMBERS];
} Pixel;

// A tile lies in an image as lines: its rows, or its columns if it is transposed. A line fills whole pixels, padded
// with zeros, and `fold` lines lie side by side in each image row from (x, y) on.
typedef struct {
  int x, y, fold;
  bool transposed;
} ImageTile;

INLINE int line_length(ImageTile place, Extent tile) { return place.transposed ? tile.rows : tile.cols; }
INLINE int line_pixels(ImageTile place, Extent tile) { return divide_up(line_length(place, tile), PIXEL_NUMBERS); }
INLINE int tile_pixels(ImageTile place, Extent tile) {
  return line_pixels(place, tile) * (place.transposed ? tile.cols : tile.rows);
}

INLINE int2 pixel_coordinates(ImageTile place, Extent tile, int pixel) {
  const int width = line_pixels(place, tile) * place.fold;
  return (int2)(place.x + pixel % width, place.y + pixel / width);
}

// The row and column of a pixel's number; they lie outside the tile where it is padding.
INLINE int2 pixel_place(ImageTile place, Extent tile, int pixel, int number) {
  const int2 at = (int2)(pixel / line_pixels(place, tile), pixel % line_pixels(place, tile) * PIXEL_NUMBERS + number);
  return place.transposed ? at.yx : at;
}

INLINE bool is_inside(Extent tile, int2 at) { return at.x < tile.rows && at.y < tile.cols; }

INLINE Pixel read_pixel(__read_only image2d_t image, int2 coordinates) {
  return (Pixel){read_imageui(image, coordinates)};
}

INLINE void global_to_image(__write_only image2d_t image, ImageTile to, const __global Element* data, View from,
                            Extent tile) {
  for (int i = first_share(); i < tile_pixels(to, tile); i += share_step()) {
    Pixel pixel;
    for (int j = 0; j < PIXEL_NUMBERS; ++j) {
      const int2 at = pixel_place(to, tile, i, j);
      pixel.at[j] = is_inside(tile, at) ? element(data, from, at.x, at.y) : from_real(0);
    }
    write_imageui(image, pixel_coordinates(to, tile, i), pixel.bits);
  }
}

INLINE void local_to_image(__write_only image2d_t image, ImageTile to, LocalTile from, Extent tile) {
  for (int i = first_share(); i < tile_pixels(to, tile); i += share_step()) {
    Pixel pixel;
    for (int j = 0; j < PIXEL_NUMBERS; ++j) {
      const int2 at = pixel_place(to, tile, i, j);
      pixel.at[j] = is_inside(tile, at) ? *local_element(from, at.x, at.y) : from_real(0);
    }
    write_imageui(image, pixel_coordinates(to, tile, i), pixel.bits);
  }
}

INLINE void image_to_global(__global Element* data, View to, __read_only image2d_t image, ImageTile from, Extent tile) {
  for (int i = first_share(); i < tile_pixels(from, tile); i += share_step()) {
    const Pixel pixel = read_pixel(image, pixel_coordinates(from, tile, i));
    for (int j = 0; j < PIXEL_NUMBERS; ++j) {
      const int2 at = pixel_place(from, tile, i, j);
      if (is_inside(tile, at)) set_element(data, to, at.x, at.y, pixel.at[j]);
    }
  }
}

INLINE void image_to_local(LocalTile to, __read_only image2d_t image, ImageTile from, Extent tile) {
  for (int i = first_share(); i < tile_pixels(from, tile); i += share_step()) {
    const Pixel pixel = read_pixel(image, pixel_coordinates(from, tile, i));
    for (int j = 0; j < PIXEL_NUMBERS; ++j) {
      const int2 at = pixel_place(from, tile, i, j);
      if (is_inside(tile, at)) *local_element(to, at.x, at.y) = pixel.at[j];
    }
  }
}

#endif
