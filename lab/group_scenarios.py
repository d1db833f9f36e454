"""Scenarios of Sleet's own allreduce, with 16 MiB on each of eight hosts."""

import json
import statistics
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import mpi_scenarios
from perf_scenarios import Run, repeat
from perf_tools import PATIENCE_S
from verdict import judge

MEMBERS = 8
VECTOR_BYTES = 16 << 20
EDGE_BIT_S = 200e6
CALLS = 2


def sleet_seconds(run: Run, fault: str = "") -> float:
    """The mean of calls in place and out of place, on the slowest member."""
    run.fabric.run(f"up {mpi_scenarios.RACKS}")
    if fault:
        run.fabric.run(fault)
    command = [*run.fabric.command(f"mpirun {MEMBERS}"), str(run.sleet), "perf", "--json",
               "--test=allreduce", f"--size={VECTOR_BYTES}", f"--iterations={CALLS}",
               run.fabric.address(0)]
    job = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                         timeout=PATIENCE_S)
    if job.returncode != 0:
        raise RuntimeError(f"the allreduce failed: {job.stderr[-400:]}")
    row = json.loads(job.stdout.splitlines()[0])
    return statistics.mean(float(row[way]["time_us"]) for way in ("in_place", "out_of_place")) / 1e6


def wire_seconds(_: Run) -> float:
    return 2 * (MEMBERS - 1) / MEMBERS * VECTOR_BYTES * 8 / EDGE_BIT_S


def mpi_seconds(run: Run) -> float:
    """The peer of the `allreduce` scenario, with these vectors."""
    scenario = mpi_scenarios.Scenario(mpi_scenarios.RACKS, f"allreduce {VECTOR_BYTES} 5", "p50_us",
                                      "tcp-tuned", None, ranks=MEMBERS)
    comparison = mpi_scenarios.MpiComparison(run.fabric, run.keys.folder / "mpiwork", run.keys, 1)
    microseconds = comparison.measure(scenario, scenario.peers, struck=False)
    if microseconds is None:
        raise RuntimeError("the job over TCP failed")
    return microseconds / 1e6


@dataclass(frozen=True)
class Scenario:
    fault: str
    peer_label: str
    peer: Callable[[Run], float]
    target: float


SCENARIOS = {
    "group-wire": Scenario("", "the ring's payload on the wire", wire_seconds, 1.25),
    "group-mpi": Scenario("", "Open MPI over tuned TCP", mpi_seconds, 0.6),
    "group-lossy": Scenario("loss 1", "with no loss", sleet_seconds, 1.2),
}


def compare(new_run: Callable[[ExitStack], Run], rounds: int, name: str) -> bool:
    scenario = SCENARIOS[name]
    pairs = repeat(lambda run: (sleet_seconds(run, scenario.fault), scenario.peer(run)), new_run,
                   rounds)
    own, theirs = (float(statistics.median(side)) for side in zip(*pairs))
    return judge(name, own / theirs, "x", "<=", scenario.target,
                 f"Sleet {own:.3f} s, {scenario.peer_label} {theirs:.3f} s")
