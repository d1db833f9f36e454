"""A value goes to four nodes and comes back across a lab that loses 5% of its packets."""

import os
import random
import sys

from bench import Bench, run_in_lab
from perf_tools import Keys
from pool_scenarios import LabPool


def test_loss(bench: Bench) -> None:
    bench.fabric.run("up clos hosts=8")
    bench.fabric.run("loss 5")
    pool = LabPool(bench.fabric, Keys(bench.sleet, bench.new_folder()), bench.cleanup, 4)
    data = random.Random(1).randbytes(6_000_001)
    pool.run("put", "v", "-", data=data)
    assert pool.run("get", "v", "-") == data
    pool.run("free", "v")
    assert pool.run("list") == b""
    assert int(bench.fabric.run("struck")) > 0


if __name__ == "__main__":
    sys.exit(run_in_lab("pool", os.environ["SLEET"], test_loss))
