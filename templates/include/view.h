// Reading and writing a matrix through its view, one element at a time.
#ifndef KILN_VIEW_H
#define KILN_VIEW_H

#include "number.h"

// An element that is zero by the matrix's structure. It must not be multiplied, or it would turn Inf into NaN.
INLINE bool is_structural_zero(View view, Index row, Index col) {
  if (is_stored(view, row, col)) return false;
  return !(view.flags & VIEW_MIRRORED) || !is_stored(view, col + view.diagonal, row - view.diagonal);
}

// Of a mirrored view: the view that holds, at the same rows and columns, what this one does not store.
INLINE View mirror_image(View view) {
  View image = transposed(moved(view, view.diagonal, -view.diagonal));
  if (view.flags & VIEW_HERMITIAN) image.flags ^= VIEW_CONJUGATE;
  return image;
}

// The value at (row, col), whatever the structure. It reads only memory that belongs to the operand.
INLINE Number element(const __global Element* data, View view, Index row, Index col) {
  const bool on_diagonal = row - col == view.diagonal;
  if (on_diagonal && (view.flags & VIEW_UNIT)) return from_real(1);
  if (is_structural_zero(view, row, col)) return from_real(0);
  const bool mirror = !is_stored(view, row, col), hermitian = view.flags & VIEW_HERMITIAN;
  const Number x =
      to_number(data[position(view, mirror ? col + view.diagonal : row, mirror ? row - view.diagonal : col)]);
  if (on_diagonal && hermitian) return from_real(real_part(x));
  return conjugate_if((bool)(view.flags & VIEW_CONJUGATE) != (mirror && hermitian), x);
}

// Does nothing where the view stores no element.
INLINE void set_element(__global Element* data, View view, Index row, Index col, Number x) {
  if (is_stored(view, row, col))
    data[position(view, row, col)] = to_element(conjugate_if(view.flags & VIEW_CONJUGATE, x));
}

#endif
