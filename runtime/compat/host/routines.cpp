// The routines of libblas.so.3. Each has a CBLAS function and a Fortran one, which takes everything by address.
#include "common/routines.hpp"

#include <cmath>

#include "call.hpp"
#include "common/entry_point.hpp"

namespace kiln::compat {

// CBLAS's signatures. Options are ints, and a complex Number is passed by address.

using In = const void*;
using Out = void*;
using ComplexNumber = const void*;

template <class Number, class Real>
struct Signatures {
  using Swap = void(int n, Out x, int incx, Out y, int incy);
  using Scal = void(int n, Number alpha, Out x, int incx);
  using ScalReal = void(int n, Real alpha, Out x, int incx);
  using Axpy = void(int n, Number alpha, In x, int incx, Out y, int incy);
  using Rot = void(int n, Out x, int incx, Out y, int incy, Real c, Real s);
  using Rotm = void(int n, Out x, int incx, Out y, int incy, In parameters);
  using Rotg = void(Out a, Out b, Out c, Out s);
  using Rotmg = void(Out d1, Out d2, Out x1, Real y1, Out parameters);
  using Dot = void(int n, In x, int incx, In y, int incy);
  using Sdsdot = void(int n, Real start, In x, int incx, In y, int incy);
  using Reduce = void(int n, In x, int incx);

  using Gemv = void(int, int, int m, int n, Number alpha, In a, int lda, In x, int incx, Number beta, Out y, int incy);
  using Gbmv = void(int, int, int m, int n, int kl, int ku, Number alpha, In a, int lda, In x, int incx, Number beta,
                    Out y, int incy);
  using Symv = void(int, int, int n, Number alpha, In a, int lda, In x, int incx, Number beta, Out y, int incy);
  using Sbmv = void(int, int, int n, int k, Number alpha, In a, int lda, In x, int incx, Number beta, Out y, int incy);
  using Spmv = void(int, int, int n, Number alpha, In a, In x, int incx, Number beta, Out y, int incy);
  using Trmv = void(int, int, int, int, int n, In a, int lda, Out x, int incx);
  using Tbmv = void(int, int, int, int, int n, int k, In a, int lda, Out x, int incx);
  using Tpmv = void(int, int, int, int, int n, In a, Out x, int incx);
  using Ger = void(int, int m, int n, Number alpha, In x, int incx, In y, int incy, Out a, int lda);
  using Syr = void(int, int, int n, Real alpha, In x, int incx, Out a, int lda);
  using Spr = void(int, int, int n, Real alpha, In x, int incx, Out a);
  using Syr2 = void(int, int, int n, Number alpha, In x, int incx, In y, int incy, Out a, int lda);
  using Spr2 = void(int, int, int n, Number alpha, In x, int incx, In y, int incy, Out a);

  using Gemm = void(int, int, int, int m, int n, int k, Number alpha, In a, int lda, In b, int ldb, Number beta, Out c,
                    int ldc);
  using Symm = void(int, int, int, int m, int n, Number alpha, In a, int lda, In b, int ldb, Number beta, Out c,
                    int ldc);
  using Syrk = void(int, int, int, int n, int k, Number alpha, In a, int lda, Number beta, Out c, int ldc);
  using Herk = void(int, int, int, int n, int k, Real alpha, In a, int lda, Real beta, Out c, int ldc);
  using Syr2k = Symm;
  using Her2k = void(int, int, int, int n, int k, Number alpha, In a, int lda, In b, int ldb, Real beta, Out c,
                     int ldc);
  using Trmm = void(int, int, int, int, int, int m, int n, Number alpha, In a, int lda, Out b, int ldb);
};

struct S : Signatures<float, float> {
  static constexpr kiln_dtype dtype = KILN_F32;
};
struct D : Signatures<double, double> {
  static constexpr kiln_dtype dtype = KILN_F64;
};
struct C : Signatures<ComplexNumber, float> {
  static constexpr kiln_dtype dtype = KILN_C32;
};
struct Z : Signatures<ComplexNumber, double> {
  static constexpr kiln_dtype dtype = KILN_C64;
};

namespace {

// The dot products of floats that are summed in double.
template <kiln_dtype result_dtype>
int wide_dot(Call& call, Index n, double start, Result result, Vector x, Vector y) {
  return call.run(kiln_dot_wide, start, vector(call, 'x', Access::read, x, n), vector(call, 'y', Access::read, y, n),
                  slot(call, Access::write, result, result_dtype));
}
constexpr auto sdsdot = wide_dot<KILN_F32>;
int dsdot(Call& call, Index n, Result result, Vector x, Vector y) {
  return wide_dot<KILN_F64>(call, n, 0, result, x, y);
}

template <class Value, auto routine>
Value evaluate(Convention convention, kiln_dtype dtype, Arguments arguments) {
  alignas(sizeof(Value)) Value value{};
  run<routine>(convention, "", dtype, arguments, &value);
  return value;
}

template <class Real>
Real abs1(In number) {
  const auto* parts = static_cast<const Real*>(number);
  return std::abs(parts[0]) + std::abs(parts[1]);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

#define ADDRESS(index, ...) void* argument_##index
#define ADDRESSES(count) KILN_EACH_##count(ADDRESS, )

// `count` is the number of parameters in CBLAS, and `fortran_count` leaves out the layout.
#define FORTRAN(name, Type, fortran_count, routine)                                         \
  KILN_API void name##_(ADDRESSES(fortran_count)) {                                         \
    run<routine>(Convention::fortran, #name, Type::dtype, {KILN_ARGUMENTS(fortran_count)}); \
  }
#define SUBROUTINE(name, Type, Signature, count, fortran_count, routine)          \
  FORTRAN(name, Type, fortran_count, routine)                                     \
  KILN_API void cblas_##name(KILN_PARAMETERS(count, Type::Signature)) {           \
    run<routine>(Convention::cblas, #name, Type::dtype, {KILN_ARGUMENTS(count)}); \
  }

#define SD(name, ...) SUBROUTINE(s##name, S, __VA_ARGS__) SUBROUTINE(d##name, D, __VA_ARGS__)
#define CZ(name, ...) SUBROUTINE(c##name, C, __VA_ARGS__) SUBROUTINE(z##name, Z, __VA_ARGS__)
#define ALL(name, ...) SD(name, __VA_ARGS__) CZ(name, __VA_ARGS__)

// Reference BLAS also exports each Fortran function as a subroutine, with the result as its last argument.
#define FORTRAN_FUNCTION(Value, name, Type, count, routine)                                     \
  KILN_API Value name##_(ADDRESSES(count)) {                                                    \
    return evaluate<Value, routine>(Convention::fortran, Type::dtype, {KILN_ARGUMENTS(count)}); \
  }                                                                                             \
  KILN_API void name##sub_(ADDRESSES(count), Value* result) { *result = name##_(KILN_ARGUMENTS(count)); }
#define FUNCTION(Value, name, Type, Signature, count, routine)                                \
  FORTRAN_FUNCTION(Value, name, Type, count, routine)                                         \
  KILN_API Value cblas_##name(KILN_PARAMETERS(count, Type::Signature)) {                      \
    return evaluate<Value, routine>(Convention::cblas, Type::dtype, {KILN_ARGUMENTS(count)}); \
  }
#define COMPLEX_DOT(Value, name, Type, routine)                                              \
  FORTRAN_FUNCTION(Value, name, Type, 5, routine)                                            \
  KILN_API void cblas_##name##_sub(KILN_PARAMETERS(5, Type::Dot), Value* result) {           \
    *result = evaluate<Value, routine>(Convention::cblas, Type::dtype, {KILN_ARGUMENTS(5)}); \
  }
#define IAMAX(name, Type)                                                                       \
  FORTRAN_FUNCTION(int, name, Type, 3, find<KILN_AMAX>)                                         \
  KILN_API size_t cblas_##name(KILN_PARAMETERS(3, Type::Reduce)) {                              \
    return evaluate<int, find<KILN_AMAX>>(Convention::cblas, Type::dtype, {KILN_ARGUMENTS(3)}); \
  }
#define ROTMG(name, Type)                                                 \
  FORTRAN(name, Type, 5, rotmg)                                           \
  KILN_API void cblas_##name(KILN_PARAMETERS(5, Type::Rotmg)) {           \
    name##_(argument_0, argument_1, argument_2, &argument_3, argument_4); \
  }
#define ABS1(Real, name)                                                              \
  KILN_API Real name##_(In number) { return abs1<Real>(number); }                     \
  KILN_API void name##sub_(In number, Real* result) { *result = abs1<Real>(number); } \
  KILN_API Real cblas_##name(In number) { return abs1<Real>(number); }

// NOLINTEND(bugprone-macro-parentheses)

ALL(swap, Swap, 5, 5, swap)
ALL(copy, Swap, 5, 5, copy)
ALL(scal, Scal, 4, 4, scal)
SUBROUTINE(csscal, C, ScalReal, 4, 4, scal_real)
SUBROUTINE(zdscal, Z, ScalReal, 4, 4, scal_real)
ALL(axpy, Axpy, 6, 6, axpy)
SD(rot, Rot, 7, 7, rot)
SUBROUTINE(csrot, C, Rot, 7, 7, rot)
SUBROUTINE(zdrot, Z, Rot, 7, 7, rot)
SD(rotm, Rotm, 6, 6, rotm)
ALL(rotg, Rotg, 4, 4, rotg)
ROTMG(srotmg, S)
ROTMG(drotmg, D)

FUNCTION(float, sdot, S, Dot, 5, dot)
FUNCTION(double, ddot, D, Dot, 5, dot)
FUNCTION(float, sdsdot, S, Sdsdot, 6, sdsdot)
FUNCTION(double, dsdot, S, Dot, 5, dsdot)
COMPLEX_DOT(__complex__ float, cdotu, C, dot)
COMPLEX_DOT(__complex__ float, cdotc, C, dotc)
COMPLEX_DOT(__complex__ double, zdotu, Z, dot)
COMPLEX_DOT(__complex__ double, zdotc, Z, dotc)
FUNCTION(float, snrm2, S, Reduce, 3, nrm2)
FUNCTION(double, dnrm2, D, Reduce, 3, nrm2)
FUNCTION(float, scnrm2, C, Reduce, 3, nrm2)
FUNCTION(double, dznrm2, Z, Reduce, 3, nrm2)
FUNCTION(float, sasum, S, Reduce, 3, asum)
FUNCTION(double, dasum, D, Reduce, 3, asum)
FUNCTION(float, scasum, C, Reduce, 3, asum)
FUNCTION(double, dzasum, Z, Reduce, 3, asum)
IAMAX(isamax, S)
IAMAX(idamax, D)
IAMAX(icamax, C)
IAMAX(izamax, Z)

ALL(gemv, Gemv, 12, 11, gemv)
ALL(gbmv, Gbmv, 14, 13, gbmv)
SD(symv, Symv, 11, 10, symv)
CZ(hemv, Symv, 11, 10, symv)
SD(sbmv, Sbmv, 12, 11, sbmv)
CZ(hbmv, Sbmv, 12, 11, sbmv)
SD(spmv, Spmv, 10, 9, spmv)
CZ(hpmv, Spmv, 10, 9, spmv)
ALL(trmv, Trmv, 9, 8, trmv)
ALL(trsv, Trmv, 9, 8, trsv)
ALL(tbmv, Tbmv, 10, 9, tbmv)
ALL(tbsv, Tbmv, 10, 9, tbsv)
ALL(tpmv, Tpmv, 8, 7, tpmv)
ALL(tpsv, Tpmv, 8, 7, tpsv)
SD(ger, Ger, 10, 9, ger)
CZ(geru, Ger, 10, 9, ger)
CZ(gerc, Ger, 10, 9, gerc)
SD(syr, Syr, 8, 7, syr)
CZ(her, Syr, 8, 7, syr)
SD(spr, Spr, 7, 6, spr)
CZ(hpr, Spr, 7, 6, spr)
SD(syr2, Syr2, 10, 9, syr2)
CZ(her2, Syr2, 10, 9, syr2)
SD(spr2, Spr2, 9, 8, spr2)
CZ(hpr2, Spr2, 9, 8, spr2)

ALL(gemm, Gemm, 14, 13, gemm)
ALL(symm, Symm, 13, 12, symm)
CZ(hemm, Symm, 13, 12, hemm)
ALL(syrk, Syrk, 11, 10, syrk)
CZ(herk, Herk, 11, 10, herk)
ALL(syr2k, Syr2k, 13, 12, syr2k)
CZ(her2k, Her2k, 13, 12, her2k)
ALL(trmm, Trmm, 12, 11, trmm)
ALL(trsm, Trmm, 12, 11, trsm)

// Helpers that reference BLAS exports, and LAPACK calls for single values.
ABS1(float, scabs1)
ABS1(double, dcabs1)
KILN_API int lsame_(const char* a, const char* b) { return upper_case(*a) == upper_case(*b); }

}  // namespace kiln::compat
