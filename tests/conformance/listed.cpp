#include "listed.hpp"

#include <sstream>

namespace kiln::test {
namespace {

// A ? in a case stands for each of `letters` in turn.
std::vector<Case> parse_all(const std::string& text, const std::string& letters = "") {
  std::vector<Case> cases;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const std::size_t blank = word.find('?');
    for (const char letter : blank == std::string::npos ? " " : letters) {
      if (blank != std::string::npos) word[blank] = letter;
      cases.push_back(parse_case(word));
    }
  }
  return cases;
}

}  // namespace

std::vector<Case> reported_cases() {
  return parse_all(R"(
    cgemm:NN:4,a=1/0,b=1/0,c=nan,gives=4/0
    sgemm:TN:32x32x16,a=1,b=1,c=nan,gives=16
    ssyr2k:LN:4x3,a=1,b=1,c=nan,gives=6
    sgemv:N:2,a=1,x=1,y=nan,gives=2
    dgemm:NN:4,alpha=0,beta=2,a=nan,c=1,gives=2
    sgemm:NN:4x4x0,beta=2,c=1,gives=2
    sscal:2,alpha=0,x=nan/inf,gives=nan
    zscal:1,alpha=0/1,x=nan/0,gives=nan
    daxpy:3,inc=0/1,x=5,y=0,gives=5
    daxpy:144,tail=64
    drot:4,inc=0,alpha=0.25,beta=0.5,x=1,y=2,gives=-0.21484375/-0.21484375/-0.21484375/-0.21484375/0.0390625/0.0390625/0.0390625/0.0390625
    dnrm2:5,offset=0/3,inc=-1,tail=0/1,x=10,gives=22.3607
    snrm2:1,x=2e20,gives=2e20
    snrm2:1,x=2e-28,gives=2e-28
    snrm2:1,x=-inf,gives=inf
    isamax:8,x=8/-7/9/5/9/8/7/7,gives=2
    isamax:14,inc=2,x=0/1/2/3/4/5/6/7/8/9/10/11/12/13/14/15/16/17/18/19/20/21/22/23/24/25/26,gives=13
    isamax:64,offset=0/1,data=peak,gives=63
    isamax:0,base=1,gives=0
    isamax:5,base=1,x=0,gives=0
    icamax:2,x=3/0/1/5,gives=1
    isamax:3,x=nan/1/2,gives=0
    isamax:3,x=1/nan/2,gives=2
    ssyr2:U:2,inc=1/2,x=1/2,y=3/9/4,a=0,gives=6/10/16
    strmv:UNN:2,inc=2,a=1/0/2/3,x=1/9/1,gives=3/3
    sgemm:TN:1x7x1 sgemm:TN:1x11x1 sgemm:TN:1x15x1
    dsyrk:LN:2,alpha=-1,a=1.342/0.894/0.894/0.135,c=0,gives=-2.6002/-1.320438/-0.817461
    strsm:LLNN:3x1,a=1/2/3/0/-1/-2/0/0/1,b=-1/-1/0.5,gives=-1/-1/1.5
    ctrsm:LLNN:1x2,a=1/0,b=1e30/1e-30/1/0,gives=1e30/1e-30/1/0
    sgemmStridedBatched:NN:4,batch=2,gap=0/0/-1,status=3
    somatcopy:N:0x4
    strsv:LNN:100,order=held
  )");
}

std::vector<Case> long_solves() {
  return parse_all(R"(
    ?trsm:LLNN:255x33 ?trsm:RUNN:17x511 ?trsm:LUTN:1023x9
    htrsm:LLNN:600x33,alpha=1024,scale=10 htrsm:RUTN:17x600,alpha=1024,scale=10 htrsm:LUNN:600x1,alpha=1024,scale=10
    htrsm:LUNN:600x70,alpha=1024,scale=10,workspace=100000 htrsm:LLTN:600x3,alpha=1024,scale=10,workspace=0
    htrsmStridedBatched:LLNN:600x3,batch=2,alpha=1024,scale=10
    htrsmStridedBatched:LLNN:600x2,batch=2,data=steady,workspace=0
    htrsmStridedBatched:LLNN:600x2,batch=5,data=steady,workspace=200000
    htrsv:LNN:1200,a=32768,x=49152/-49152/0,gives=1.5/-3/1.5
    htrsv:UNN:300,a=32768,x=0/-49152/49152,gives=1.5/-3/1.5,workspace=0
    htrsv:LTN:4500,a=32768,x=0/-49152/49152,gives=1.5/-3/1.5 htpsv:UNN:4500,a=32768,x=0/-49152/49152,gives=1.5/-3/1.5
    htbsv:LNN:9000x40 htbsv:LTN:9000x40,inc=-1
  )",
                   "sdczhb");
}

std::vector<Case> accuracy_cases(const Routine& routine, kiln_dtype dtype, Index largest) {
  if (routine.pattern != "?gemm" || about(dtype).real != KILN_F32) return {};
  std::vector<Case> cases;
  for (const char* flags : {"NN", "NT", "TN", "TT"}) {
    for (const Index depth : {1, 2, 3, 8, 33, 250, 1024, 4099}) {
      if (depth > 16 * largest) continue;
      for (const Data data : {Data::uniform, Data::positive, Data::wide}) {
        Case& c = cases.emplace_back(parse_case(about(dtype).letter + ("gemm:" + std::string(flags)) + ":48x40,rival"));
        c.k = c.seed = depth;
        c.data = data;
      }
    }
  }
  return cases;
}

std::vector<Case> large_cases() {
  std::vector<Case> cases = parse_all(R"(
    sgemm:NN:4000x8000x6000 sgemm:NN:4000x8000x6000,own sgemm:TN:4000x8000x6000,workspace=30000000
    sgemm:NN:4096,rival,data=positive sgemm:TN:4096,rival,data=wide cgemm:NC:2048,rival
    ?gemm:NN:2048,beta=1,order=twice ?gemm:TN:2050x1930x1027,alpha=-1,pad=1/2/3 ?gemm:NT:3072x2560x520,data=integers
    ?gemm:TT:1536x4096x2048,row,data=special ?gemm:TN:64x48x200000,order=twice ?gemm:NN:100000x24x64,beta=1
    ?gemm:NN:32x32x32,batch=3000 ?gemm:NT:256x256x128,batch=100,beta=-1 ?gemm:NN:2x2x2,batch=70000
    ?gemmBatched:TN:128,batch=200,vary,beta=1
    ?symm:LU:2048x1500,beta=1 ?symm:RL:1030x2049 ?syrk:LN:3000x1024,beta=1 ?syr2k:UT:2048x777
    ?trmm:LLNN:2048x1536 ?trmm:RUTU:1100x2050 ?trmm:LUNN:2048x1024,data=special ?trmm:LUTN:1500x700,workspace=0
    ?trsm:LLNN:2048x1536 ?trsm:RUTU:1100x2050 ?trsm:LUNN:1023,workspace=0 ?trsm:LLNN:32x32,batch=2000
    ?gemv:N:4000x3000,beta=1 ?gemv:T:4000x3000,order=twice ?gemv:T:1000000x3 ?gemv:N:3x1000000
    ?trmm:LLNN:1000,order=twice
    ?gbmv:N:100000x100000x20x30 ?trmv:LNN:4000 ?tpmv:UTN:3000 ?trsv:LNN:4000,order=twice ?trsv:UTN:4000
    ?tbsv:LNN:20000x40 ?tpsv:UNU:3000 ?omatcopy:T:3001x4003
    ?axpy:10000001 ?swap:5000003,inc=-1/2 i?amax:10000001,data=peak i?amin:10000001,data=integers
    ?convgemm:X:64x56x56x3x3x1x1x1x1x1x1x64x8
  )",
                                      "sdczhb");
  const std::vector<Case> real = parse_all(
      "?symv:L:4000 ?spmv:U:3000 ?ger:4000x3000 ?syr2:U:3000 ?dot:10000001,order=twice ?nrm2:10000001", "sdhb");
  const std::vector<Case> complex =
      parse_all("?hemv:U:4000 ?herk:LN:2048x1000,beta=1 ?hemm:RU:1500x2048 ?dotc:5000001", "cz");
  for (const auto& more : {real, complex}) cases.insert(cases.end(), more.begin(), more.end());
  return cases;
}

std::vector<Case> huge_cases() {
  return parse_all(R"(
    ?scal:2147483777,alpha=2 ?axpy:2147483777 ?copy:1100000,inc=2000/-1 i?amax:2147483777,bits=64,data=peak
    ?dot:1100000,inc=1/2000/1 ?axpy:1000,offset=2147483777/3
    ?gemv:N:47000x46000 ?gemv:T:47000x46000 ?ger:47000x46000 ?symv:L:46400 ?trmv:UNN:46400 ?tpmv:LNN:65600
    ?trsv:LNN:46400 ?omatcopy:T:47000x46000
    ?gemm:NN:47000x46000x64,beta=1 ?gemm:NN:47000x128x46000 ?gemm:TT:128x47000x46000
    ?gemm:NN:512,pad=4300000/0/0 ?gemm:NN:512,offset=0/2147483776/0 ?gemm:NN:128x128x16,batch=132000
    ?syrk:LN:46400x32 ?trmm:LLNN:128x17000000 ?trsm:RUNN:17000000x128
  )",
                   "sh");
}

}  // namespace kiln::test
