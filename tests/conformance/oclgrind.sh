#!/bin/bash
# Runs the portable float kernels in Oclgrind, which reports races and bad accesses. It is an interpreter, so each
# pattern gets a few small ragged cases in the smallest buffers.
# Usage: oclgrind.sh KILN KILN-CONFORMANCE FOLDER
set -euo pipefail
pack=$3/oclgrind.kiln log=$3/oclgrind.log

# Inlining leaves an LLVM intrinsic that Oclgrind does not know.
oclgrind --build-options -Dalways_inline=noinline "$1" pack --table gpu --dtype f32 -o "$pack"

cases=(
  sgemm:NN:35x19x21,beta=1 sgemm:NT:17x33x9,offset=1 sgemm:TN:9x5x33,pad=1 sgemm:TT:33x9x17,data=special
  sgemm:TN:5x3x600 sgemmBatched:NN:5,batch=2,vary,beta=1 ssymm:LU:19x5,workspace=0 ssyrk:LN:35x5
  strmm:LLNN:35x5,workspace=0 strmm:RUTU:5x19,workspace=0 strsm:LLNN:35x5 strsm:RLTU:3x19
  sgemv:N:67x35,beta=1 sgemv:T:67x35,inc=1/-2/2 sgemv:N:3x3000 sgemv:T:3000x3 sgbmv:N:40x33x3x5
  ssymv:L:37 sspmv:U:21 strmv:UNN:37,workspace=0 strsv:LNN:70 stpsv:UTU:70 sger:35x9 ssyr2:U:19
  saxpy:1031,offset=1/0 sswap:67,inc=-1/2 sdot:9001 snrm2:515 isamax:515 dsdot:67 srotg srotmg,a=1,b=2
  somatcopy:T:35x67 somatcopy:N:35x9 sim2col:X:2x5x6x3x3x1x1x1x1x1x1 scol2im:F:2x5x6x3x3x1x1x2x1x1x1
  sconvgemm:X:2x5x6x3x3x1x1x1x1x1x1x3x2,workspace=0
)
oclgrind --data-races --log "$log" "$2" --pack "$pack" --threads 1 "${cases[@]}"
cat "$log"
test ! -s "$log"
