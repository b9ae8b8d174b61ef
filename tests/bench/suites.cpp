// The named lists of cases. They are part of the program, so that it can be carried alone to another machine.
#include <cmath>
#include <random>
#include <sstream>

#include "workload.hpp"

namespace kiln::test {
namespace {

constexpr const char* kGemm = R"(
  [s|d]gemm:NN:[512|1024|2048] sgemm:[NN|NT|TN|TT]:[4096|8192|4095x4097x4093]
  sgemm:NN:[3001x3003x2999|8192x512x8192|512x8192x8192] sgemm:NT:[8192x8192x512|6000x2500x1700]
  sgemm:TN:[1024x1024x32768|1537x9001x2050]
)";

// The bands are short, because cuBLAS takes hundreds of times longer on long ones and a few such cases would set the
// mean.
constexpr const char* kGpu = R"(
  sgemm:NN:[32|256|512|1024|2048|4096|8192|4095x4097x4093] sgemm:[NT|TN|TT]:4096 sgemm:NT:8192 sgemm:TN:1000
  sgemm:NN:4096,offset=1,pad=1 sgemm:NT:[3001x1500x777|8192x8192x64] sgemm:TT:1537x9001x2050
  sgemm:NN:[4096x16x4096|64x8192x4096|65536x64x64] sgemm:TN:[128x128x65536|512x512x16384]
  dgemm:NN:[256|2048|4096|4095x4097x4093|4096x32x4096] dgemm:NT:[1000|8192x8192x256] dgemm:TN:[4096|128x128x65536]
  cgemm:NN:[1024|2048|4096] cgemm:CN:2047x2049x1500 zgemm:NN:[1024|4096] zgemm:NC:2047x2049x1500
  hgemm:[NN|NT|TT]:4096 hgemm:TN:[1024|2048|4096|8192|4096x64x4096] hgemm:NN:4095x4097x4093
  bgemm:[NN|TN]:4096 bgemm_f32:NT:4096
  sgemm:NN:[8,batch=50000|32,batch=10000] sgemm:NT:256,batch=200 dgemm:NN:128,batch=1000 zgemm:NN:32,batch=2000
  hgemm:TN:512x512x64,batch=256 sgemmBatched:NN:64,batch=2000
  [ssymm|dsymm|chemm]:LL:4096 ssymm:RU:1000 [ssyrk|dsyrk|cherk]:LN:4096 ssyrk:UT:512x16384 zherk:UC:2048
  [ssyr2k|cher2k]:LN:4096 dsyr2k:UT:2048
  [s|d|c][trmm|trsm]:LLNN:4096 strmm:RUTN:1000 ztrsm:LUCN:2048 strsm:LLNN:[1024|4096x16] dtrsm:RLTN:4096x256
  strsm:LLNN:32,batch=500
  sgemv:[N|T]:[16384|256x262144] sgemv:N:[256|262144x256] dgemv:[N|T]:8191 zgemv:C:4096
  ssymv:L:16384 dsymv:U:8191 chemv:L:8192 sspmv:L:16384 zhpmv:U:4096
  sgbmv:N:16384x16384x512x512 dgbmv:T:8192x8192x100x100 ssbmv:L:16384x1024
  strmv:LNN:8192 dtpmv:UTN:8192 stbmv:LNU:16384x1024 strsv:LNN:8192 dtrsv:UTN:4096 stpsv:LNN:4096 stbsv:LNN:8192x64
  sger:16384 zgerc:4096 dsyr:L:8192 ssyr2:U:8192 sspr:L:16384 chpr2:L:4096
  [saxpy|sdot|snrm2|isamax]:[1024|134217728] [dscal|dcopy|dswap|drot|dasum|zdotc|haxpy]:33554432
  saxpy:16777216,inc=2/3 somatcopy:T:8192
)";

constexpr const char* kCpu = R"(
  [s|d]gemm:NN:[300|512|1024|2048] [s|d]gemm:[NT|TN|TT]:1023x1025x1021 [c|z]gemm:NN:[300|1024]
  cgemm:CN:767x769x765 zgemm:NC:767x769x765 [h|b]gemm:[NN|TN]:1024
  [s|d]gemm:NN:[2048x16x2048|16x2048x2048] sgemm:NT:2048x2048x32 [s|d]gemm:TN:64x64x32768
  sgemm:NN:[8,batch=10000|32,batch=1000] dgemm:NT:[16,batch=2000|64,batch=200] zgemm:NN:16,batch=1000
  [ssymm|dsymm|chemm]:LL:1024 zsymm:RU:700 [ssyrk|dsyrk|cherk]:LN:1024 zherk:UC:700 [ssyr2k|zher2k]:LN:700
  [s|d|c][trmm|trsm]:LLNN:1024 [d|z][trmm|trsm]:RUTN:700 strsm:LLNN:2048x16 dtrsm:LLNN:32,batch=200
  sgemv:[N|T]:[8192|128x131072] sgemv:N:131072x128 dgemv:[N|T]:4095 zgemv:C:2048
  ssymv:L:8192 dsymv:U:4095 chemv:L:4096 sspmv:L:8192 zhpmv:U:2048
  sgbmv:N:500000x500000x16x16 dgbmv:T:50000x50000x100x100 ssbmv:L:500000x32
  strmv:LNN:8192 dtpmv:UTN:4096 stbmv:LNU:500000x32 strsv:LNN:8192 dtrsv:UTN:4096 stpsv:LNN:4096 stbsv:LNN:8192x64
  sger:4096 zgerc:2048 dsyr:L:4096 ssyr2:U:4096 sspr:L:8192 chpr2:L:2048
  [saxpy|sdot|snrm2|sasum|isamax]:33554432 [dscal|dcopy|dswap|drot|ddot|dnrm2|zdotc|izamax]:8388608
  somatcopy:T:4096
)";

// Calls that are over so soon that the driver's launch floor is their measure.
constexpr const char* kSmall = R"(
  [saxpy|sdot|snrm2|sasum|isamax]:1024 [sgemv:N|sgemv:T|ssymv:L|strsv:LNN|sger]:64 [s|d]gemm:NN:32 strsm:LLNN:32
)";

// The sizes of a routine's small or large case, as they are typed.
std::string sizes_for(const Routine& routine, bool large) {
  const bool batched = routine.batching != Batching::none;
  if (routine.find("window")) {
    const std::string window = large ? ":64x56x56x3x3x1x1x1x1x1x1" : ":3x8x8x3x3x1x1x1x1x1x1";
    return window + (!routine.find("m") ? "" : large ? "x64x8" : "x4x1");
  }
  if (!routine.find("n")) return "";
  if (batched) return std::string(routine.has_matrix() ? ":32" : ":4096") + (large ? ",batch=500" : ",batch=4");
  if (!routine.has_matrix()) return large ? ":8388608" : ":1024";
  if (routine.find("kl")) return large ? ":32768x32768x64x64" : ":64x64x4x4";
  if (routine.flags & KILN_BANDED) return large ? ":32768x64" : ":64x4";
  if (routine.find("x") || routine.operation == Operation::omatcopy) return large ? ":4096" : ":64";
  return large ? ":1024" : ":32";
}

// Each routine in the first dtype that it has.
std::string every_routine() {
  std::string text;
  for (const Routine& routine : routines()) {
    const std::string name = " " + routine.name(routine.dtype_list().front());
    text += name + sizes_for(routine, false);
    if (sizes_for(routine, true) != sizes_for(routine, false)) text += name + sizes_for(routine, true);
  }
  return text;
}

// Shapes that no rule was fitted to. Sides are log-uniform, and half of the cases have them in multiples of 16.
std::string random_shapes() {
  constexpr int kProducts = 24, kOthers = 6;
  std::mt19937 engine(2027);
  const auto choose = [&](const std::string& letters) { return letters[engine() % letters.size()]; };
  const auto sides = [&](int count, double longest, double most_in_all) {
    for (const long multiple = engine() % 2 == 0 ? 1 : 16;;) {
      std::string text;
      double product = 1;
      for (int i = 0; i < count; ++i) {
        const double side = 32 * std::pow(longest / 32, std::ldexp(engine(), -32));
        text += (i == 0 ? ":" : "x") + std::to_string(std::lround(side) / multiple * multiple);
        product *= side;
      }
      if (product <= most_in_all) return text;
    }
  };
  std::ostringstream list;
  for (const char dtype : std::string("sdczh")) {
    for (int i = 0; i < kProducts; ++i)
      list << ' ' << dtype << "gemm:" << choose("NT") << choose("NT") << sides(3, 8192, 2e10);
  }
  for (const char dtype : std::string("sd")) {
    for (int i = 0; i < kOthers; ++i) {
      list << ' ' << dtype << "symm:" << choose("LR") << choose("LU") << sides(2, 4096, 5e6);
      list << ' ' << dtype << "syrk:" << choose("LU") << choose("NT") << sides(2, 4096, 5e6);
      for (const char* name : {"trmm:", "trsm:"})
        list << ' ' << dtype << name << choose("LR") << choose("LU") << choose("NT") << 'N' << sides(2, 4096, 5e6);
      list << ' ' << dtype << "gemv:" << choose("NT") << sides(2, 65536, 3e7);
    }
  }
  return list.str();
}

void expand_choices(const std::string& word, std::vector<std::string>& labels) {
  const std::size_t open = word.find('['), close = word.find(']', open);
  if (close == std::string::npos) return labels.push_back(word);
  for (const std::string& choice : split(word.substr(open + 1, close - open - 1), '|')) {
    expand_choices(word.substr(0, open) + choice + word.substr(close + 1), labels);
  }
}

}  // namespace

std::vector<std::string> expand(const std::vector<std::string>& words) {
  const std::map<std::string, std::string> suites = {{"gemm", kGemm},
                                                     {"gpu", kGpu},
                                                     {"cpu", kCpu},
                                                     {"small", kSmall},
                                                     {"routines", every_routine()},
                                                     {"random", random_shapes()}};
  std::vector<std::string> labels;
  for (const std::string& word : words) {
    std::istringstream list(suites.contains(word) ? suites.at(word) : word);
    for (std::string pattern; list >> pattern;) expand_choices(pattern, labels);
  }
  return labels;
}

}  // namespace kiln::test
