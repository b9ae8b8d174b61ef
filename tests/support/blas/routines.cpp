#include "routines.hpp"

#include <algorithm>
#include <set>
#include <sstream>

namespace kiln::test {
namespace {

// An operand is NAME:SHAPE, then + if it is updated or = if it is only written. A scalar that ends in ' is real.
Parameter parse_parameter(const std::string& word) {
  static const std::set<std::string> flags = {"side", "uplo", "transa", "transb", "diag", "mode"};
  if (flags.contains(word)) return {Parameter::flag, word};
  if (word.starts_with("alpha") || word.starts_with("beta")) {
    return {.kind = Parameter::scalar, .name = word.substr(0, word.find('\'')), .real = word.ends_with('\'')};
  }
  if (word.find(':') == std::string::npos) return {Parameter::size, word};
  const bool written = word.ends_with('+') || word.ends_with('=');
  return {Parameter::operand, word.substr(0, 1), word.substr(2, word.size() - (written ? 3 : 2)), !word.ends_with('='),
          written};
}

std::vector<Parameter> takes(const char* signature) {
  std::vector<Parameter> parameters;
  std::istringstream words(signature);
  for (std::string word; words >> word;) parameters.push_back(parse_parameter(word));
  return parameters;
}

std::vector<Routine> make_routines() {
  using enum Operation;
  constexpr std::string_view all_dtypes = "sdczhb", real_dtypes = "sdhb", complex_dtypes = "cz";
  constexpr unsigned symmetric = KILN_SYMMETRIC, hermitian = KILN_HERMITIAN, banded = KILN_BANDED, packed = KILN_PACKED;
  const auto reduction = takes("n r:1= x:n");
  const auto inner = takes("n r:1= x:n y:n");
  const auto update = takes("n alpha x:n y:n+");
  const auto symmetric_mv = takes("uplo n alpha a:nn x:n beta y:n+");
  const auto symmetric_band_mv = takes("uplo n k alpha a:nn x:n beta y:n+");
  const auto triangular_v = takes("uplo transa diag n a:nn x:n+");
  const auto triangular_band_v = takes("uplo transa diag n k a:nn x:n+");
  const auto outer = takes("m n alpha x:m y:n a:mn+");
  const auto rank_1 = takes("uplo n alpha' x:n a:nn+");
  const auto rank_2 = takes("uplo n alpha x:n y:n a:nn+");
  const auto general_mm = takes("transa transb m n k alpha a:mk b:kn beta c:mn+");
  const auto symmetric_mm = takes("side uplo m n alpha a:oo b:mn beta c:mn+");
  const auto triangular_m = takes("side uplo transa diag m n alpha a:oo b:mn+");
  return {
      {"?rotg", all_dtypes, rotg, takes("a:1+ b:1+ c:1= s:1=")},
      {"?rotmg", real_dtypes, rotmg, takes("a:1+ b:1+ x:1+ y:1 r:5=")},
      {"?%rot", all_dtypes, rot, takes("n x:n+ y:n+ alpha' beta'")},
      {"?rotm", real_dtypes, rotm, takes("n x:n+ y:n+ r:5")},
      {"?swap", all_dtypes, swap, takes("n x:n+ y:n+")},
      {"?scal", all_dtypes, scal, takes("n alpha x:n+")},
      {"?%scal", complex_dtypes, scal_real, takes("n alpha' x:n+")},
      {"?copy", all_dtypes, copy, takes("n x:n y:n=")},
      {"?axpy", all_dtypes, axpy, update},
      {"?axpyBatched", all_dtypes, axpy, update, 0, Batching::listed},
      {"?had", all_dtypes, had, takes("n alpha x:n y:n beta z:n+")},
      {"?dot", real_dtypes, dot, inner},
      {"?dotu", complex_dtypes, dot, inner},
      {"?dotc", complex_dtypes, dot, inner, KILN_CONJUGATE},
      {"sdsdot", "s", sdsdot, takes("n r:1= alpha x:n y:n")},
      {"dsdot", "s", dsdot, inner},
      {"%?nrm2", all_dtypes, nrm2, reduction},
      {"%?asum", all_dtypes, asum, reduction},
      {"%?sum", all_dtypes, sum, reduction},
      {"i?amax", all_dtypes, find, reduction, 0, Batching::none, KILN_AMAX},
      {"i?amin", all_dtypes, find, reduction, 0, Batching::none, KILN_AMIN},
      {"i?max", all_dtypes, find, reduction, 0, Batching::none, KILN_MAX},
      {"i?min", all_dtypes, find, reduction, 0, Batching::none, KILN_MIN},

      {"?gemv", all_dtypes, gemv, takes("transa m n alpha a:pq x:q beta y:p+")},
      {"?gbmv", all_dtypes, gemv, takes("transa m n kl ku alpha a:pq x:q beta y:p+"), banded},
      {"?symv", real_dtypes, gemv, symmetric_mv, symmetric},
      {"?sbmv", real_dtypes, gemv, symmetric_band_mv, symmetric | banded},
      {"?spmv", real_dtypes, gemv, symmetric_mv, symmetric | packed},
      {"?hemv", complex_dtypes, gemv, symmetric_mv, hermitian},
      {"?hbmv", complex_dtypes, gemv, symmetric_band_mv, hermitian | banded},
      {"?hpmv", complex_dtypes, gemv, symmetric_mv, hermitian | packed},
      {"?trmv", all_dtypes, trmv, triangular_v},
      {"?tbmv", all_dtypes, trmv, triangular_band_v, banded},
      {"?tpmv", all_dtypes, trmv, triangular_v, packed},
      {"?trsv", all_dtypes, trsv, triangular_v},
      {"?tbsv", all_dtypes, trsv, triangular_band_v, banded},
      {"?tpsv", all_dtypes, trsv, triangular_v, packed},
      {"?ger", real_dtypes, ger, outer},
      {"?geru", complex_dtypes, ger, outer},
      {"?gerc", complex_dtypes, ger, outer, KILN_CONJUGATE},
      {"?syr", real_dtypes, ger, rank_1, symmetric},
      {"?spr", real_dtypes, ger, rank_1, symmetric | packed},
      {"?her", complex_dtypes, ger, rank_1, hermitian},
      {"?hpr", complex_dtypes, ger, rank_1, hermitian | packed},
      {"?syr2", real_dtypes, syr2, rank_2, symmetric},
      {"?spr2", real_dtypes, syr2, rank_2, symmetric | packed},
      {"?her2", complex_dtypes, syr2, rank_2, hermitian},
      {"?hpr2", complex_dtypes, syr2, rank_2, hermitian | packed},

      {"?gemm", all_dtypes, gemm, general_mm},
      {"?gemm_f32", "hb", gemm, general_mm},
      {"?gemmStridedBatched", all_dtypes, gemm, general_mm, 0, Batching::strided},
      {"?gemmBatched", all_dtypes, gemm, general_mm, 0, Batching::listed},
      {"?symm", all_dtypes, symm, symmetric_mm, symmetric},
      {"?hemm", complex_dtypes, symm, symmetric_mm, hermitian},
      {"?syrk", all_dtypes, syrk, takes("uplo transa n k alpha a:nk beta c:nn+"), symmetric},
      {"?herk", complex_dtypes, syrk, takes("uplo transa n k alpha' a:nk beta' c:nn+"), hermitian},
      {"?syr2k", all_dtypes, syr2k, takes("uplo transa n k alpha a:nk b:nk beta c:nn+"), symmetric},
      {"?her2k", complex_dtypes, syr2k, takes("uplo transa n k alpha a:nk b:nk beta' c:nn+"), hermitian},
      {"?trmm", all_dtypes, trmm, triangular_m},
      {"?trsm", all_dtypes, trsm, triangular_m},
      {"?trsmStridedBatched", all_dtypes, trsm, triangular_m, 0, Batching::strided},

      {"?omatcopy", all_dtypes, omatcopy, takes("transa m n alpha a:pq b:pq=")},
      {"?im2col", all_dtypes, im2col, takes("mode window a:I b:L=")},
      {"?col2im", all_dtypes, col2im, takes("mode window a:L b:I+")},
      {"?convgemm", all_dtypes, convgemm, takes("mode window m n a:J b:K c:R=")},
  };
}

}  // namespace

std::string Routine::name(kiln_dtype dtype) const {
  std::string text;
  for (const char letter : pattern) {
    if (letter != '%') text += letter == '?' ? about(dtype).letter : letter;
    if (letter == '%' && is_complex(dtype)) text += about(about(dtype).real).letter;
  }
  return text;
}

std::vector<kiln_dtype> Routine::dtype_list() const {
  std::vector<kiln_dtype> list = {KILN_F32, KILN_F64, KILN_C32, KILN_C64, KILN_F16, KILN_BF16};
  std::erase_if(list, [&](kiln_dtype dtype) { return dtypes.find(about(dtype).letter) == std::string_view::npos; });
  return list;
}

const Parameter* Routine::find(std::string_view parameter) const {
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

bool Routine::has_matrix() const {
  return std::ranges::any_of(parameters, [](const Parameter& parameter) { return parameter.shape.size() == 2; });
}

const std::vector<Routine>& routines() {
  static const std::vector<Routine> all_routines = make_routines();
  return all_routines;
}

}  // namespace kiln::test
