#include "xerbla.hpp"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>

int RowMajorStrg = 0;
int CBLAS_CallFromC = 0;

// Weak, so that no compiler binds this file's calls to these definitions instead of a program's own.
[[gnu::weak]] void cblas_xerbla(int position, const char* name, const char* format, ...) {
  if (position != 0) std::fprintf(stderr, "Parameter %d to routine %s was incorrect\n", position, name);
  va_list values;
  va_start(values, format);
  std::vfprintf(stderr, format, values);
  va_end(values);
  std::exit(EXIT_FAILURE);
}

[[gnu::weak]] void xerbla_(const char* name, const int* position, size_t name_length) {
  // C callers often leave out the length and end the name with a null.
  const char* end = std::find_if(name, name + std::min<size_t>(name_length, 32), [](char c) { return c <= ' '; });
  std::fprintf(stderr, "Parameter %d to routine %.*s was incorrect\n", *position, static_cast<int>(end - name), name);
  std::exit(EXIT_FAILURE);
}

KILN_API void xerbla_array_(const char* name, const int* name_length, const int* position) {
  std::string padded(name, std::clamp(*name_length, 0, 32));
  padded.resize(32, ' ');
  xerbla_(padded.c_str(), position, padded.size());
}
