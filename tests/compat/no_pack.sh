#!/bin/bash
# Runs a program on a copy of the libraries that has no pack beside it. This also shows that the tree can be moved.
# Usage: no_pack.sh LIBRARY_FOLDER PROGRAM...
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
mkdir "$folder/lib"
cp -a "$1"/libkiln*.so* "$1/kiln" "$folder/lib"
env -u KILN_PACK_PATH XDG_DATA_HOME="$folder" LD_LIBRARY_PATH="$folder/lib/kiln/compat" "${@:2}"
