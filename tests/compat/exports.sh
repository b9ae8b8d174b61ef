#!/bin/bash
# Checks that a drop-in exports exactly the interface of its original, and that this has the expected size.
# Usage: exports.sh DROP_IN ORIGINAL PATTERN COUNT
#
# ORIGINAL is a library or a header. PATTERN picks the interface out of it.
set -euo pipefail
drop_in=$1 original=$2 pattern=$3 count=$4

symbols() { nm --dynamic --defined-only --format=just-symbols --demangle "$1"; }
names() { if [[ $1 == *.h ]]; then grep -oP '\w+(?=\()' "$1"; else symbols "$1"; fi; }

diff <(names "$original" | grep -P "$pattern" | sort) <(symbols "$drop_in" | sort)
echo "$(symbols "$drop_in" | wc -l) symbols; expected $count"
(($(symbols "$drop_in" | wc -l) == count))
