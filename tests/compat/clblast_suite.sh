#!/bin/bash
# Runs one of CLBlast's own test programs on the drop-in.
# Usage: clblast_suite.sh PROGRAM PASSES PRELOAD
#
# The programs need the real library's internals, so PRELOAD names it after ours. They count a refused call as skipped
# and still exit with 0, so only the number of passes shows that every valid call ran.
set -euo pipefail
program=$1 expected=$2 preload=$3

status=0
report=$(LD_PRELOAD=$preload "$program" 2>&1) || status=$?
report=$(sed 's/\x1b\[[0-9;]*m//g' <<<"$report")
total() { awk -v kind="$1" '$2 == "test(s)" && $3 == kind { n += $1 } END { print n + 0 }' <<<"$report"; }

echo "$(total passed) passed of $expected, $(total failed) failed, $(total skipped) skipped; exit status $status"
if ((status != 0 || $(total failed) != 0 || $(total passed) < expected)); then
  awk '/Starting tests/ { routine = $6 } /^\* Testing \x27/ { options = $0 }
       /kiln:|from source|Error rate|Status code/ && shown++ < 20 { print routine, options, $0 }' <<<"$report"
  exit 1
fi
