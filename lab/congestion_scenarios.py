"""The goodput of each congestion control on real sockets, for docs/congestion.md."""

import statistics
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import product

from perf_scenarios import Run, repeat
from verdict import judge

FLAGS = ["", *(f"--congestion {name}{rate}" for name in ("dcqcn", "timely")
               for rate in ("", " --link-rate 800mbit"))]
FAULTS = ["", "ecn 300", "loss 1"]


def result_name(flags: str, fault: str) -> str:
    return f"congestion ({flags or 'no flags'}; {fault or 'no fault'})"


SCENARIOS = {result_name(*cell): cell for cell in product(FLAGS, FAULTS)}


def measure(run: Run, flags: str, fault: str) -> tuple[float, float]:
    run.fabric.run("up clos")
    if fault:
        run.fabric.run(fault)
    summary = run.client(run.server(), 3, "--size=64k", *flags.split()).summary()
    return summary["goodput_mbit_s"], summary["packets_resent"] / summary["packets_sent"]


def compare(new_run: Callable[[ExitStack], Run], rounds: int, name: str) -> bool:
    flags, fault = SCENARIOS[name]
    runs = repeat(partial(measure, flags=flags, fault=fault), new_run, rounds)
    goodput, resent = (statistics.median(column) for column in zip(*runs))
    return judge(name, goodput, " Mbit/s", ">=", None, f"{resent:.0%} resent")
