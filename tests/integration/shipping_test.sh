#!/usr/bin/env bash
# Builds and runs the examples outside the checkout, against Kiln as one route delivers it.
#   shipping_test.sh prefix|debian|fetch SOURCE_FOLDER BUILD_FOLDER
set -euo pipefail
route=$1 source=$2 build=$3
work=$(mktemp -d "${TMPDIR:-/tmp}/kiln shipping é.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$source/docs/examples" examples
export CMAKE_GENERATOR=Ninja XDG_DATA_HOME=$work/data
unset KILN_PACK_PATH

fail() { echo "FAILED: $*" >&2 && exit 1; }

# One white pixel in the middle of a row of five.
blurred() { printf '\0\0\377\0\0' | "$1" 5 1 | od -An -tu1 | xargs; }

check_examples() {
  [[ $(blurred "$1/filter") == "16 64 96 64 16" ]] || fail "the filter gives $(blurred "$1/filter")"
  "$2/gram" "$2/gram.kiln"
  (($(stat -c %s "$2/gram.kiln") * 4 < $(stat -c %s "$2/float_blas.kiln"))) || fail "the traced pack is not small"
}

check_prefix() {
  for example in filter traced; do
    cmake -S examples/$example -B $example -DCMAKE_PREFIX_PATH="$1"
    cmake --build $example
  done
  check_examples filter traced
}

prefix() {
  for component in runtime headers compiler; do
    cmake --install "$build" --prefix "$work/first" --component $component >/dev/null
  done
  mv first "moved prefix"
  local prefix="$work/moved prefix"
  check_prefix "$prefix"

  sed -i 's/{1, 4, 6, 4, 1}/{1, 1, 1, 1, 1}/' examples/filter/weights.h
  cmake --build filter
  [[ $(blurred filter/filter) == "51 51 51 51 51" ]] || fail "a change to an included file is not rebuilt"

  # pkg-config's output is split at spaces, so it is given a path without any.
  ln -s "$prefix" link
  # shellcheck disable=SC2046
  cc examples/traced/gram.c -o gram $(PKG_CONFIG_PATH=link/lib/pkgconfig pkg-config --cflags --libs kiln-blas)
  LD_LIBRARY_PATH=link/lib ./gram traced/gram.kiln

  for header in link/include/kiln/*.hpp; do c++ -std=c++17 -pedantic-errors -fsyntax-only -I link/include "$header"; done

  for option in $("$prefix/bin/kiln" pack --help | grep -o -- '--[a-z][a-z-]*'); do
    grep -qF -- "${option//-/\\-}" "$prefix/share/man/man1/kiln.1" || fail "the man page lacks $option"
    grep -qF -- "$option" "$source/docs/command-line.md" || fail "the manual lacks $option"
  done
  # shellcheck disable=SC1091
  source "$prefix/share/bash-completion/completions/kiln"
  COMP_WORDS=(kiln pack --emi) COMP_CWORD=2
  _kiln "$prefix/bin/kiln" --emi pack
  [[ ${COMPREPLY[*]} == --emit-source ]] || fail "--emi completes to ${COMPREPLY[*]}"
}

debian() {
  cpack --config "$build/CPackConfig.cmake" -B packages
  for package in libkiln0 libkiln-dev kiln; do dpkg-deb --extract packages/${package}_*.deb root; done
  ! dpkg-deb --field packages/libkiln0_*.deb Depends | grep -i llvm || fail "the runtime depends on LLVM"
  check_prefix "$work/root/usr"

  # One pattern stands for the BLAS, which takes minutes to pack from nothing.
  find root/usr/share/kiln/{templates,targets} -name '*.toml' ! -path '*/gemm/any.toml' ! -path '*/targets/cpu.toml' -delete
  sed -i '/^\[\[rule\]\]/,$d' root/usr/share/kiln/targets/cpu.toml
  local pack=root/usr/share/kiln/packs/blas.kiln
  dpkg-deb --control packages/kiln_*.deb control
  export DPKG_ROOT=$work/root
  mkdir no-drivers
  OCL_ICD_VENDORS=$work/no-drivers control/postinst configure
  [[ ! -e $pack ]] || fail "there is a pack for no device"
  control/postinst configure
  root/usr/bin/kiln verify $pack
  control/prerm remove
  [[ ! -e $pack ]] || fail "removing the package leaves its pack"
}

# The compiler is the one already built, as when cross-compiling; all else is built from the clone.
fetch() {
  mkdir origin
  cp -r "$source"/{CMakeLists.txt,cmake,compiler,docs,packs,runtime,templates} origin
  git -C origin init -q -b main
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test@example.invalid commit -qm Snapshot
  printf 'cmake_minimum_required(VERSION 3.25)\nproject(Both C CXX)\nadd_subdirectory(filter)\nadd_subdirectory(traced)\n' \
    >examples/CMakeLists.txt
  cmake -S examples -B both -DKILN_URL="file://$work/origin" -DKILN_COMPILER=OFF -DKILN_EXECUTABLE="$build/bin/kiln"
  cmake --build both --target filter used_blas_pack
  check_examples both/filter both/traced
}

"$route"
