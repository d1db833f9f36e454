"""DCQCN and TIMELY on real sockets. Every bound here holds on a machine however slow.

usage: in_the_lab.py SLEET NAME      (as root, with lab/ and tests/lab/ on PYTHONPATH)
"""

import statistics
import sys

from bench import Bench, run_in_lab


def test_dcqcn_yields_to_marks(bench: Bench) -> None:
    """The fabric has room for the whole link rate, so a sender that ignored the marks would have
    nine packets in ten marked."""
    bench.up("clos", "ecn 10")
    summary = bench.transfer_until_marked("--congestion=dcqcn", "--link-rate=100mbit", "--size=4k")
    bench.assert_struck()
    assert 0 < summary["packets_marked"] < summary["packets_sent"] / 4


def test_timely_yields_to_delay(bench: Bench) -> None:
    """The buffer is too deep to overflow, so a sender that ignored the delay would queue all of
    the receiver's credit: 40 ms or more."""
    bench.up("clos spines=1 uplink=50mbit buffer=16mb")
    client = bench.start("--congestion=timely", "--link-rate=800mbit", "--size=4k", "--seconds=2")
    assert client.summary()["verified"]
    # A machine that stands still delays the packets under way too, and so spoils any one reading.
    readings_us = [record["round_trip_us"] for record in client.records]
    assert statistics.median(readings_us) < 20_000, readings_us


def survives_loss(bench: Bench, algorithm: str) -> None:
    bench.up("clos", "loss 1")
    summary = bench.transfer(f"--congestion={algorithm}", "--size=4k")
    assert summary["packets_resent"] > 0


def test_dcqcn_survives_loss(bench: Bench) -> None:
    survives_loss(bench, "dcqcn")


def test_timely_survives_loss(bench: Bench) -> None:
    survives_loss(bench, "timely")


if __name__ == "__main__":
    sys.exit(run_in_lab("rate", sys.argv[1], globals()[f"test_{sys.argv[2]}"]))
