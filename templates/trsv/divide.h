// Division with the slow part moved off the chain of dependent operations.
#include "number.h"

// NaN where the reciprocal could overflow or lose precision.
INLINE Number safe_reciprocal(Number d) {
  const Real size = fabs(real_part(d)) + fabs(imaginary_part(d));
  if (!(0x1p-60f < size && size < 0x1p60f)) return from_real(NAN);
  return IS_COMPLEX ? conjugate(d) / real_part(times(d, conjugate(d))) : from_real(1 / real_part(d));
}

// An estimate of b / d, corrected by its exact remainder. If the result is not finite, quotient() must decide.
INLINE Number quick_quotient(Number b, Number d, Number reciprocal) {
  const Number estimate = times(b, reciprocal);
  return times_plus(times_plus(-d, estimate, b), reciprocal, estimate);
}

// Later unknowns must be found from the value that is stored.
INLINE Number as_stored(Number x) { return to_number(to_element(x)); }
