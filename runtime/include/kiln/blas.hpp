// The BLAS for C++. Routines are those of blas.h, whose statuses kiln::check turns into exceptions.
#pragma once

#include <kiln/blas.h>

#include <kiln/kiln.hpp>

namespace kiln {

using Blas = Owned<kiln_blas*, kiln_blas_close>;

inline Blas open_blas(cl_context context, cl_device_id device, const char* path = nullptr) {
  kiln_blas* blas = nullptr;
  check(kiln_blas_open(context, device, path, &blas));
  return Blas(blas);
}

namespace detail {

template <class Parameter, class Argument>
auto pass_as(const Argument& argument) {
  if constexpr (std::is_same_v<Parameter, const Argument*>) {
    return &argument;
  } else if constexpr (std::is_same_v<Parameter, kiln_scalar> && std::is_arithmetic_v<Argument>) {
    return kiln_scalar{static_cast<double>(argument), 0};
  } else {
    return argument;
  }
}

}  // namespace detail

// Calls a routine with descriptors by reference, and throws if it fails:
//   kiln::call(kiln_gemm, {blas.get(), {queue}}, alpha, a, b, beta, c);
template <class... Parameters, class... Arguments>
void call(kiln_status (*routine)(const kiln_call*, Parameters...), const kiln_call& how,
          const Arguments&... arguments) {
  check(routine(&how, detail::pass_as<Parameters>(arguments)...));
}

}  // namespace kiln
