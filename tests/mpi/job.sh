#!/bin/bash
# For the scripts beside it to source: runs a job of four ranks with `sleet run` in a scratch folder,
# and keeps each rank's output and Sleet's counters. MPIRUN names the launcher, of Open MPI 4 or 5 or
# of MPICH. In the lab it passes no variables to other hosts of its own accord.

ranks=4
job_limit_s=${JOB_LIMIT_S:-200}
here=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")")
fabric=$here/../../lab/fabric
scratch=$(mktemp -d)
launcher=()
lab_is_up=false
export FABRIC=mpi$$ FABRIC_LOGIN=clean MPIRUN=${MPIRUN:-mpirun}

# These are set for `sleet run`, which must take them to every rank. Open MPI's transport for windows
# takes a second to close, so a job that has none does without.
variables=(FI_LOG_LEVEL=info FI_LOG_PROV=sleet OMPI_MCA_btl=self MPIR_CVAR_NOLOCAL=1)
run_flags=(--strict)

# Open MPI itself leaks, so a sanitized build looks for every fault but that one.
rank_variables=(ASAN_OPTIONS=detect_leaks=0 OPENBLAS_NUM_THREADS=1)

finish() {
  if $lab_is_up; then "$fabric" down; fi
  rm -rf "$scratch"
}
trap finish EXIT

fail() {
  for file in "$scratch"/mpirun.log "$scratch"/rank.*; do
    echo "== ${file##*/}"
    grep -sv '^libfabric:.*<info>' "$file" | tail -n 25 || true
  done >&2
  echo "$*" >&2
  exit 1
}

use_loopback() {
  variables+=(SLEET_INTERFACE=lo)
  launcher=("$MPIRUN" -np "$ranks")
  if [[ $("$MPIRUN" --version) == HYDRA* ]]; then
    launcher+=(-iface lo)
  else
    launcher+=(--allow-run-as-root --oversubscribe --bind-to none --mca oob_tcp_if_include lo
      --mca mpi_yield_when_idle 1)
  fi
}

# Four spines, and 1% loss. The hosts have no route out, so Sleet is left to choose its interface.
use_lossy_lab() { # HOSTS
  "$fabric" usable || { echo "skipped: network namespaces cannot be made here"; exit 77; }
  unset SLEET_INTERFACE
  lab_is_up=true
  "$fabric" up clos hosts="$1"
  "$fabric" loss 1
  launcher=("$fabric" mpirun "$1x$((ranks / $1))")
}

use_remote_memory() { variables+=(OMPI_MCA_btl=); }

run_job() { # PROVIDER_FOLDER PROGRAM ARGUMENT...
  local entry=()
  if $lab_is_up; then entry=("$fabric" exec 0); fi
  timeout --kill-after 5 "$job_limit_s" "${entry[@]}" env "${variables[@]}" \
    "$1/../bin/sleet" run "${run_flags[@]}" "${launcher[@]}" "$here/as-rank" "$scratch" \
    "${rank_variables[@]}" "${@:2}" </dev/null >"$scratch/mpirun.log" 2>&1 || fail "the job failed"
}

sum_after() { # WORDS FILE...
  awk -v words="$1" '$0 ~ words " [0-9]+$" { sum += $NF } END { printf "%.0f\n", sum }' "${@:2}"
}

counter() { # NAME RANK, where the rank may be * for the sum of all
  # shellcheck disable=SC2086
  sum_after " counter $1" "$scratch"/rank.$2.log
}

require_counter() { # NAME RANK LEAST
  local count
  count=$(counter "$1" "$2")
  (($3 > 0 && count >= $3)) || fail "rank $2 has $count $1, and should have $3 or more"
  echo "rank $2 has $count $1, for at least $3"
}

require_repaired_loss() {
  local struck resent
  struck=$("$fabric" struck)
  resent=$(counter packets_resent '*')
  ((struck > 0 && resent > 0)) || fail "the network dropped $struck packets and Sleet resent $resent"
  echo "the network dropped $struck packets, and Sleet resent $resent"
}
