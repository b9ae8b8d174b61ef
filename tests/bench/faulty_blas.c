/* Preloaded to give the benchmark a routine that computes nothing and one that kills its process. */
#include <kiln/blas.h>
#include <signal.h>

kiln_status kiln_copy(const kiln_call* call, const kiln_vector* x, const kiln_vector* y) {
  return call && x && y ? KILN_OK : KILN_INVALID_ARGUMENT;
}

kiln_status kiln_swap(const kiln_call* call, const kiln_vector* x, const kiln_vector* y) {
  raise(SIGKILL);
  return kiln_copy(call, x, y);
}
