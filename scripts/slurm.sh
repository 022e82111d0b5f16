#!/usr/bin/env bash
# A real one-node Slurm for trying `train --launcher slurm`. It needs Debian's slurmctld, slurmd, slurm-client and munge.
#   eval "$(scripts/slurm.sh start)"    starts it, and sets SLURM_CONF
#   scripts/slurm.sh stop               ends its jobs and daemons, and removes its folder
set -euo pipefail
PATH="$PATH:/usr/sbin"
# More than the machine may have, so that an array's jobs all run at once.
CPUS=8
PORT=16817

configuration() {
  cat <<EOF
ClusterName=nerv-studio
SlurmctldHost=$(hostname -s)($address)
SlurmctldPort=$PORT
SlurmdPort=$((PORT + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=local NodeAddr=$address NodeHostname=$(hostname -s) CPUs=$CPUS
PartitionName=main Nodes=local Default=YES State=UP
EOF
}

start() {
  # The daemons listen on whatever the machine's name resolves to.
  address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
  if [[ "$address" != 127.* ]]; then
    echo "$(hostname) resolves to $address, so Slurm would not stay on loopback. Map it to 127.0.0.1 in /etc/hosts." >&2
    exit 1
  fi
  state=$(mktemp -d -t nerv-studio-slurm.XXXXXX)
  export SLURM_CONF="$state/slurm.conf"
  trap 'tail "$state"/*.log >&2; stop' EXIT
  mkdir "$state/controller" "$state/node"
  configuration >"$SLURM_CONF"
  mungekey --create --keyfile "$state/munge.key"
  # --force allows a socket in a folder that other users cannot enter.
  munged --force --key-file "$state/munge.key" --socket "$state/munge.socket" --pid-file "$state/munged.pid" \
    --log-file "$state/munged.log" --seed-file "$state/munge.seed" 2>/dev/null
  slurmctld
  slurmd -N local
  for _ in $(seq 30); do
    if [ "$(sinfo --noheader --format=%t)" = idle ]; then
      trap - EXIT
      printf 'export SLURM_CONF=%q\n' "$SLURM_CONF"
      return
    fi
    sleep 1
  done
  echo 'Slurm did not come up.' >&2
  exit 1
}

stop() {
  if [[ "${SLURM_CONF:-}" != */nerv-studio-slurm.*/slurm.conf || ! -f "$SLURM_CONF" ]]; then
    echo 'SLURM_CONF does not name a Slurm that this script started.' >&2
    exit 1
  fi
  state=$(dirname "$SLURM_CONF")
  timeout 5 scancel --full --signal=KILL --partition=main || true
  for daemon in slurmd slurmctld munged; do
    pid=$(cat "$state/$daemon.pid" 2>/dev/null) && kill "$pid" || continue
    timeout 10 tail --pid="$pid" --sleep-interval=0.1 -f /dev/null || true
  done
  rm -rf "$state"
}

case "${1:-}" in
  start | stop) "$1" ;;
  *) echo "Usage: $0 start|stop" >&2 && exit 2 ;;
esac
