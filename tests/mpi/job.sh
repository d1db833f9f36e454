#!/bin/bash
# For the scripts beside it to source: runs a job of four ranks over Sleet in a scratch folder, and
# keeps each rank's output and Sleet's counters.

ranks=4
job_limit_s=200
fabric=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../../lab/fabric")
scratch=$(mktemp -d)
launcher=()
lab_is_up=false
export FABRIC=mpi$$

finish() {
  if $lab_is_up; then "$fabric" down; fi
  rm -rf "$scratch"
}
trap finish EXIT

fail() {
  tail -n 25 "$scratch"/mpirun.log "$scratch"/output/*/rank.*/std{out,err} >&2 || true
  echo "$*" >&2
  exit 1
}

use_loopback() {
  export SLEET_INTERFACE=lo
  launcher=(mpirun --allow-run-as-root --oversubscribe -np "$ranks" --bind-to none
    --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1)
}

# A host for each rank, four spines, and 1% loss. The hosts have no route out, so Sleet is left to
# choose its interface.
use_lossy_lab() {
  "$fabric" usable || { echo "skipped: network namespaces cannot be made here"; exit 77; }
  unset SLEET_INTERFACE
  lab_is_up=true
  "$fabric" up clos hosts="$ranks"
  "$fabric" loss 1
  launcher=("$fabric" mpirun "$ranks")
}

run_job() { # PROVIDER_FOLDER PROGRAM ARGUMENT...
  local provider=$1; shift
  # Open MPI itself leaks, so a sanitized build looks for every fault but that one.
  timeout --kill-after 5 "$job_limit_s" "${launcher[@]}" \
    --mca pml cm --mca mtl ofi --mca btl self --mca mtl_ofi_provider_include sleet \
    -x FI_PROVIDER_PATH="$provider" -x FI_PROVIDER=sleet -x FI_LOG_LEVEL=info -x FI_LOG_PROV=sleet \
    -x ASAN_OPTIONS=detect_leaks=0 -x OPENBLAS_NUM_THREADS=1 \
    --wdir "$scratch" --output-filename "$scratch/output:nocopy" \
    "$@" </dev/null >"$scratch/mpirun.log" 2>&1 || fail "the job failed"
}

sum_after() { # WORDS FILE...
  awk -v words="$1" '$0 ~ words " [0-9]+$" { sum += $NF } END { printf "%.0f\n", sum }' "${@:2}"
}

counter() { # NAME RANK, where the rank may be * for the sum of all
  # shellcheck disable=SC2086
  sum_after " counter $1" "$scratch"/output/*/rank.$2/stderr
}

require_repaired_loss() {
  local struck resent
  struck=$("$fabric" struck)
  resent=$(counter packets_resent '*')
  ((struck > 0 && resent > 0)) || fail "the network dropped $struck packets and Sleet resent $resent"
  echo "the network dropped $struck packets, and Sleet resent $resent"
}
