#!/bin/bash
# slurm_test.sh BIN_FOLDER SCRIPT FIXTURES: packs and measures through job arrays on a Slurm cluster of this machine.
# The cluster lives in namespaces of its own: its only network is loopback, and its daemons end with this script.
set -euo pipefail

if (($$ != 1)); then
  isolate=(unshare --net --pid --mount-proc --kill-child)
  if ((EUID != 0)) || ! "${isolate[@]}" true; then
    echo "skipped: the cluster needs root and namespaces"
    exit 77
  fi
  exec "${isolate[@]}" "$0" "$@"
fi

export PATH=$1:$PATH:/usr/sbin
script=$2
work=$(mktemp -d)
trap 'status=$?; ((status == 0)) || tail -n 20 "$work"/*.{log,out}; rm -rf "$work"' EXIT
cd "$work"
cp -r "$3/demo" .
sed -i 's/^way = .*/way = [0, 1, 2]/' demo/twice.toml

# The resolver takes a machine with only 127.0.0.1 for one without IPv4.
ip link set lo up
ip address add 127.0.0.2/8 dev lo

export SLURM_CONF=$work/slurm.conf XDG_CACHE_HOME=$work/cache
cat >slurm.conf <<END
ClusterName=kiln
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 NodeHostname=$(hostname -s) CPUs=2
PartitionName=all Nodes=node Default=YES
END
mungekey --keyfile munge.key
munged --force --key-file "$work/munge.key" --socket "$work/munge.socket" --pid-file "$work/munge.pid" \
  --seed-file "$work/munge.seed" --log-file "$work/munge.log"
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D -N node >slurmd.log 2>&1 &

wait_until() {
  for _ in {1..300}; do
    "$@" && return
    sleep 0.2
  done
  echo "still not true: $*"
  return 1
}
is_ready() { [[ $(sinfo --noheader --format %T) == idle ]]; }
is_finished() { [[ -z $(squeue --noheader) ]]; }

kiln tune demo --candidates candidates.kiln
packing=(--deferred --table gpu --family update,reduce --dtype f32,f64)
wait_until is_ready
sbatch --array=1-2 "$script" "the packs" pack "${packing[@]}"
sbatch --array=1-2 "$script" journals measure candidates.kiln --budget 1m
wait_until is_finished
[[ $(squeue --noheader --states all --array --format %T | sort -u) == COMPLETED ]]
scontrol shutdown

kiln pack "${packing[@]}" -o whole.kiln
kiln merge "the packs"/*.kiln -o merged.kiln
cmp whole.kiln merged.kiln

# One shard has the fast candidate, and the other the wrong one.
kiln tune demo --budget 0s --journal journals -o table.toml | tee summary.out
grep -q '^wrong: demo/twice.way=2' summary.out
grep -q 'way = 1' table.toml
[[ $(grep -l way=1 journals/*) != "$(grep -l way=2 journals/*)" ]]
