"""DCQCN and TIMELY on real sockets. Every bound here holds on a machine however slow.

usage: in_the_lab.py SLEET NAME      (as root, with lab/ and tests/lab/ on PYTHONPATH)
"""

import os
import sys
from contextlib import ExitStack

from bench import Bench
from fabric_tools import Fabric

SKIPPED = 77


def test_dcqcn_yields_to_marks(bench: Bench) -> None:
    """The fabric has room for the whole link rate, so a sender that ignored the marks would have
    nine packets in ten marked."""
    bench.up("clos", "ecn 10")
    summary = bench.transfer("--congestion=dcqcn", "--link-rate=100mbit", "--size=4k",
                             "--seconds=1")
    bench.assert_struck()
    assert 0 < summary["packets_marked"] < summary["packets_sent"] / 4


def test_timely_yields_to_delay(bench: Bench) -> None:
    """The buffer is too deep to overflow, so a sender that ignored the delay would queue all of
    the receiver's credit: 40 ms or more."""
    bench.up("clos spines=1 uplink=50mbit buffer=16mb")
    summary = bench.transfer("--congestion=timely", "--link-rate=800mbit", "--size=4k",
                             "--seconds=1")
    assert summary["round_trip_us"] < 20_000


def survives_loss(bench: Bench, algorithm: str) -> None:
    bench.up("clos", "loss 1")
    summary = bench.transfer(f"--congestion={algorithm}", "--size=4k")
    assert summary["packets_resent"] > 0


def test_dcqcn_survives_loss(bench: Bench) -> None:
    survives_loss(bench, "dcqcn")


def test_timely_survives_loss(bench: Bench) -> None:
    survives_loss(bench, "timely")


def main(sleet: str, name: str) -> int:
    fabric = Fabric("rate")
    if not fabric.usable():
        print("skipped: network namespaces cannot be made here")
        return SKIPPED
    for inherited in [variable for variable in os.environ if variable.startswith("SLEET_")]:
        del os.environ[inherited]
    with ExitStack() as cleanup:
        cleanup.callback(fabric.run, "down")
        globals()[f"test_{name}"](Bench(fabric, cleanup, [sleet]))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
