#!/bin/bash
# Runs one of Netlib's BLAS testers on the drop-in.
# Usage: netlib_suite.sh TESTER INPUT PASSES CALLS DROP_IN_FOLDER
#
# A tester exits with 0 whatever it finds, and some write their report to a file. PASSES and CALLS are what it reports
# for reference BLAS.
set -euo pipefail
tester=$1 input=$2 expected="$3 passes, $4 calls"
export LD_LIBRARY_PATH=$5

grep -qF "libblas.so.3 => $LD_LIBRARY_PATH/" <<<"$(ldd "$tester")" || { echo "$tester does not load the drop-in"; exit 1; }
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
"$tester" <"$input" >stdout.out

found=$(sed 's/(/ /' ./*.out | awk '/PASS/ { passes++ } / CALLS\)/ { calls += $(NF - 1) }
                                    END { print passes + 0 " passes, " calls + 0 " calls" }')
echo "$found; expected $expected"
if [[ $found != "$expected" ]] || grep -qE 'FAIL( |ED)|FATAL|SUSPECT|\*\*\*' ./*.out; then
  cat ./*.out
  exit 1
fi
