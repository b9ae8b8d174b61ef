/* Preloaded into an outside test program, to end it if anything in it builds a kernel from source. */
#include <stdio.h>
#include <stdlib.h>

void clCreateProgramWithSource(void) {
  fputs("a kernel was built from source\n", stderr);
  abort();
}
