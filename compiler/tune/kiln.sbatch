#!/bin/bash
#SBATCH --job-name=kiln
#
# Each task of a Slurm job array packs or measures one shard, and leaves its result in FOLDER:
#
#   sbatch --array=1-8 kiln.sbatch FOLDER pack --target sm_90a
#   sbatch --array=1-8 --gpus=1 kiln.sbatch FOLDER measure candidates.kiln --budget 10m
#
# The programs must be on the PATH. To repeat some of the tasks, say how many there are in all:
#
#   KILN_SHARDS=8 sbatch --array=3,5 kiln.sbatch ...
set -euo pipefail

usage() {
  echo "usage: sbatch --array=1-N kiln.sbatch FOLDER pack|measure [ARGUMENT...]" >&2
  exit 2
}

[[ $# -ge 2 && -v SLURM_ARRAY_TASK_ID ]] || usage
folder=$1 action=$2
shift 2
number=$SLURM_ARRAY_TASK_ID count=${KILN_SHARDS:-$SLURM_ARRAY_TASK_MAX}
result=$folder/shard-$number-of-$count

case $action in
  pack) exec kiln pack "$@" --shard "$number/$count" --output "$result.kiln" ;;
  measure) exec kiln-device measure "$@" --shard "$number/$count" --journal "$result.jsonl" ;;
  *) usage ;;
esac
