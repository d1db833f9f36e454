"""Scenarios that get a value from a pool, in which each node's link is the limit."""

import json
import random
import statistics
import subprocess
from collections.abc import Callable
from contextlib import ExitStack

from fabric_tools import Fabric
from perf_scenarios import Run, repeat
from perf_tools import PATIENCE_S, Keys
from relay_tools import Node
from verdict import judge

SCENARIOS = {"pool-get": 4}  # the number of nodes
NODE_RATE = "100mbit"
BYTES_A_NODE = 16_000_000


class LabPool:
    """Has its client on host 0 of a clos, and its nodes on the other leaf."""

    def __init__(self, fabric: Fabric, keys: Keys, cleanup: ExitStack, count: int) -> None:
        self.hosts = range(1, 2 * count, 2)
        addresses = []
        for host in self.hosts:
            node = Node(fabric.on(host, *keys.sleet), "--memory=64MiB", keys.flag("pool"),
                        f"--listen={fabric.address(host)}:0")
            cleanup.callback(node.close)
            addresses.append(node.address)
        self._client = fabric.on(0, *keys.sleet, "memory", f"--pool={','.join(addresses)}",
                                 keys.flag("pool"), f"--timeout={PATIENCE_S}")

    def run(self, *arguments: str, data: bytes = b"") -> bytes:
        done = subprocess.run([*self._client, *arguments], input=data, capture_output=True,
                              timeout=2 * PATIENCE_S)
        if done.returncode:
            raise RuntimeError(done.stderr.decode())
        return done.stdout


def get_mbit_per_s(run: Run, node_count: int) -> float:
    pool = LabPool(run.fabric, run.keys, run.cleanup, node_count)
    for host in pool.hosts:
        subprocess.run(run.fabric.on(host, *f"tc qdisc replace dev eth0 root tbf rate {NODE_RATE} "
                                     "burst 32kb limit 16mb".split()), check=True)
    data, copy = random.randbytes(node_count * BYTES_A_NODE), run.keys.folder / "value"
    pool.run("put", "value", "-", data=data)
    report = json.loads(pool.run("get", "value", str(copy), "--json"))
    if copy.read_bytes() != data:
        raise RuntimeError("the value came back changed")
    return 8e-6 * len(data) / float(report["seconds"])


def measure(run: Run, node_count: int) -> tuple[float, float]:
    run.fabric.run(f"up clos hosts={2 * node_count}")
    return get_mbit_per_s(run, node_count), get_mbit_per_s(run, 1)


def compare(new_run: Callable[[ExitStack], Run], rounds: int, name: str) -> bool:
    node_count = SCENARIOS[name]
    pairs = repeat(lambda run: measure(run, node_count), new_run, rounds)
    many, one = map(statistics.median, zip(*pairs))
    return judge(name, statistics.median(a / b for a, b in pairs), "x", ">=", None,
                 f"{node_count} nodes {many:.0f} Mbit/s, one node {one:.0f} Mbit/s")
