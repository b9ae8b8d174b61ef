#!/bin/bash
# libraries_test.sh LIBKILN LIBKILN_BLAS: checks what the run-time libraries export, import and weigh.
set -euo pipefail

refuse_any() {
  if grep .; then
    echo "$1" >&2
    exit 1
  fi
}

for library in "$@"; do
  exports=$(nm -D --defined-only --format=just-symbols "$library")
  imports=$(nm -D --undefined-only --format=just-symbols "$library")
  needs=$(objdump -p "$library" | awk '$1 == "NEEDED" { print $2 }')
  sed '/^kiln_/d' <<<"$exports" | refuse_any "$library exports more than kiln_*"
  sed -nE '/^cl(CreateProgramWith(Source|IL)|CompileProgram|Finish|WaitForEvents)/p' <<<"$imports" |
    refuse_any "$library can build from source, or wait for the device"
  sed -E '/^(lib(c|m|gcc_s|stdc\+\+|OpenCL|zstd|kiln)\.so|ld-linux)/d' <<<"$needs" |
    refuse_any "$library needs another library"
done

stripped=$(mktemp)
trap 'rm -f "$stripped"' EXIT
strip -o "$stripped" "$1"
size=$(stat -c %s "$stripped")
echo "libkiln is $size bytes, stripped"
((size <= 128 * 1024))
