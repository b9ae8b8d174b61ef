#include "routines.hpp"

#include <algorithm>
#include <set>
#include <sstream>

namespace kiln::test {
namespace {

// An operand is NAME:SHAPE, then + if it is updated or = if it is only written. A scalar that ends in ' is real.
Parameter parse_parameter(const std::string& word) {
  static const std::set<std::string> kFlags = {"side", "uplo", "transa", "transb", "diag", "mode"};
  if (kFlags.contains(word)) return {Parameter::flag, word};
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
  constexpr std::string_view kAll = "sdczhb", kReal = "sdhb", kComplex = "cz";
  constexpr unsigned kSy = KILN_SYMMETRIC, kHe = KILN_HERMITIAN, kBand = KILN_BANDED, kPacked = KILN_PACKED;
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
      {"?rotg", kAll, rotg, takes("a:1+ b:1+ c:1= s:1=")},
      {"?rotmg", kReal, rotmg, takes("a:1+ b:1+ x:1+ y:1 r:5=")},
      {"?%rot", kAll, rot, takes("n x:n+ y:n+ alpha' beta'")},
      {"?rotm", kReal, rotm, takes("n x:n+ y:n+ r:5")},
      {"?swap", kAll, swap, takes("n x:n+ y:n+")},
      {"?scal", kAll, scal, takes("n alpha x:n+")},
      {"?%scal", kComplex, scal_real, takes("n alpha' x:n+")},
      {"?copy", kAll, copy, takes("n x:n y:n=")},
      {"?axpy", kAll, axpy, update},
      {"?axpyBatched", kAll, axpy, update, 0, Batching::listed},
      {"?had", kAll, had, takes("n alpha x:n y:n beta z:n+")},
      {"?dot", kReal, dot, inner},
      {"?dotu", kComplex, dot, inner},
      {"?dotc", kComplex, dot, inner, KILN_CONJUGATE},
      {"sdsdot", "s", sdsdot, takes("n r:1= alpha x:n y:n")},
      {"dsdot", "s", dsdot, inner},
      {"%?nrm2", kAll, nrm2, reduction},
      {"%?asum", kAll, asum, reduction},
      {"%?sum", kAll, sum, reduction},
      {"i?amax", kAll, find, reduction, 0, Batching::none, KILN_AMAX},
      {"i?amin", kAll, find, reduction, 0, Batching::none, KILN_AMIN},
      {"i?max", kAll, find, reduction, 0, Batching::none, KILN_MAX},
      {"i?min", kAll, find, reduction, 0, Batching::none, KILN_MIN},

      {"?gemv", kAll, gemv, takes("transa m n alpha a:pq x:q beta y:p+")},
      {"?gbmv", kAll, gemv, takes("transa m n kl ku alpha a:pq x:q beta y:p+"), kBand},
      {"?symv", kReal, gemv, symmetric_mv, kSy},
      {"?sbmv", kReal, gemv, symmetric_band_mv, kSy | kBand},
      {"?spmv", kReal, gemv, symmetric_mv, kSy | kPacked},
      {"?hemv", kComplex, gemv, symmetric_mv, kHe},
      {"?hbmv", kComplex, gemv, symmetric_band_mv, kHe | kBand},
      {"?hpmv", kComplex, gemv, symmetric_mv, kHe | kPacked},
      {"?trmv", kAll, trmv, triangular_v},
      {"?tbmv", kAll, trmv, triangular_band_v, kBand},
      {"?tpmv", kAll, trmv, triangular_v, kPacked},
      {"?trsv", kAll, trsv, triangular_v},
      {"?tbsv", kAll, trsv, triangular_band_v, kBand},
      {"?tpsv", kAll, trsv, triangular_v, kPacked},
      {"?ger", kReal, ger, outer},
      {"?geru", kComplex, ger, outer},
      {"?gerc", kComplex, ger, outer, KILN_CONJUGATE},
      {"?syr", kReal, ger, rank_1, kSy},
      {"?spr", kReal, ger, rank_1, kSy | kPacked},
      {"?her", kComplex, ger, rank_1, kHe},
      {"?hpr", kComplex, ger, rank_1, kHe | kPacked},
      {"?syr2", kReal, syr2, rank_2, kSy},
      {"?spr2", kReal, syr2, rank_2, kSy | kPacked},
      {"?her2", kComplex, syr2, rank_2, kHe},
      {"?hpr2", kComplex, syr2, rank_2, kHe | kPacked},

      {"?gemm", kAll, gemm, general_mm},
      {"?gemm_f32", "hb", gemm, general_mm},
      {"?gemmStridedBatched", kAll, gemm, general_mm, 0, Batching::strided},
      {"?gemmBatched", kAll, gemm, general_mm, 0, Batching::listed},
      {"?symm", kAll, symm, symmetric_mm, kSy},
      {"?hemm", kComplex, symm, symmetric_mm, kHe},
      {"?syrk", kAll, syrk, takes("uplo transa n k alpha a:nk beta c:nn+"), kSy},
      {"?herk", kComplex, syrk, takes("uplo transa n k alpha' a:nk beta' c:nn+"), kHe},
      {"?syr2k", kAll, syr2k, takes("uplo transa n k alpha a:nk b:nk beta c:nn+"), kSy},
      {"?her2k", kComplex, syr2k, takes("uplo transa n k alpha a:nk b:nk beta' c:nn+"), kHe},
      {"?trmm", kAll, trmm, triangular_m},
      {"?trsm", kAll, trsm, triangular_m},
      {"?trsmStridedBatched", kAll, trsm, triangular_m, 0, Batching::strided},

      {"?omatcopy", kAll, omatcopy, takes("transa m n alpha a:pq b:pq=")},
      {"?im2col", kAll, im2col, takes("mode window a:I b:L=")},
      {"?col2im", kAll, col2im, takes("mode window a:L b:I+")},
      {"?convgemm", kAll, convgemm, takes("mode window m n a:J b:K c:R=")},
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
  static const std::vector<Routine> kRoutines = make_routines();
  return kRoutines;
}

}  // namespace kiln::test
