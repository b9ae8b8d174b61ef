#!/usr/bin/env bash
# Runs each mode of kiln-bench on small cases. Nothing here depends on how long a call takes.
# usage: bench_test.sh KILN-BENCH FAULTY-BLAS
set -euo pipefail
bench=$1 faulty=$2
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

# run STATUS ARGUMENT... leaves the output in "out".
run() {
  local status=0
  "$bench" --device cpu --budget 0.005 "${@:2}" >out 2>&1 || status=$?
  cat out
  ((status == $1)) || { echo "FAILED: the exit status is $status, not $1" && exit 1; }
}

expect() {
  grep -qE -- "$1" "${2:-out}" || { echo "FAILED: ${2:-out} lacks $1" && exit 1; }
}

run 0 --peers openblas --json results.json '[s|z]gemm:NT:33x20x9' dtrsm:RUTN:20 cgemm:CN:5x4x3,batch=6 hdot:100
expect '^zgemm:NT:33x20x9 +[0-9.]+ +[0-9.]+ GF/s +[0-9.]+ +[0-9.]+x$'
expect '^cgemm:CN:5x4x3,batch=6 .* GF/s +[0-9.]+ +[0-9.]+x$'
expect '^hdot:100 .* GB/s +- *$'
expect 'Against OpenBLAS: geometric mean [0-9.]+x, median [0-9.]+x, slower in . of 4'

run 0 --from results.json --chart chart.svg dtrsm:RUTN:20
expect '>dtrsm RUTN 20<' chart.svg

run 0 --peers none --variants gemm/packed sgemm:16
expect '^sgemm:16 .* gemm/packed.f32'

run 0 --peers none --interface clblast --first-call saxpy:100
expect '^saxpy:100 +[0-9.]+ +empty cache'

run 0 --list gemm routines gpu cpu small
expect '^sconvgemm:'

LD_PRELOAD=$faulty run 1 --peers none scopy:100 sswap:100 sgemm:8,pad=-1 saxpy:100
expect 'Kiln on scopy:100: y\(0,0\) is '
expect 'Kiln on sswap:100: it died'
expect 'Kiln on sgemm:8,pad=-1: refused'
expect '^saxpy:100 +[0-9.]+ '

echo '{"best_kernel": "Xgemm", "precision": "32", "best_parameters": "MWG=64"}' >partial.json
run 2 --peers clblast --clblast-tuning partial.json sgemm:8
expect 'cannot use partial.json .* status -2047'

run 2 sgemm:-5
expect 'sizes run from 0'
