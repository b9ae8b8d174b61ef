// What reference BLAS lets a program replace, to learn of bad arguments.
#pragma once

#include <kiln/kiln.h>

KILN_API void xerbla_(const char* name, const int* position, size_t name_length);
KILN_API void cblas_xerbla(int position, const char* name, const char* format, ...);
KILN_API int RowMajorStrg;
KILN_API int CBLAS_CallFromC;
