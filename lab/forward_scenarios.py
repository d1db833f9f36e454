"""Scenarios that run unmodified TCP programs directly and through `sleet forward`, in turn.

The client and the forwarder are on host 0, the server and the node on host 1, and a relay on 2.
"""

import csv
import json
import random
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from forward_tools import Daemon
from perf_scenarios import Run, repeat
from perf_tools import PATIENCE_S
from side_by_side import output_of
from verdict import judge, listed

PORT = "5000"
FILE_BYTES = 40_000_000


def iperf3(run: Run, address: str) -> float:
    report = output_of(run.on(0, "iperf3", "--json", f"--client={address}", f"--port={PORT}",
                              "--congestion=cubic", "--time=2"))
    return float(json.loads(report)["end"]["sum_received"]["bits_per_second"]) / 1e6


def curl(run: Run, address: str) -> float:
    source, copy = run.keys.folder / "download", run.keys.folder / "copy"
    if not source.exists():
        source.write_bytes(random.randbytes(FILE_BYTES))
    speed = output_of(run.on(0, "curl", "-qsSf", "--noproxy", "*", "-o", str(copy), "-w",
                             "%{speed_download}", f"http://{address}:{PORT}/{source.name}"))
    if copy.read_bytes() != source.read_bytes():
        raise RuntimeError(f"the download from {address} is damaged")
    return float(speed) * 8e-6


def redis_benchmark(run: Run, address: str) -> float:
    table = output_of(run.on(0, *f"redis-benchmark -h {address} -p {PORT} -t get -c 1 -n 5000 "
                             "--csv".split()))
    return 1e6 / float(next(csv.DictReader(table.splitlines()))["rps"])


@dataclass(frozen=True)
class Scenario:
    fabric: str
    server: str
    client: Callable[[Run, str], float]
    unit: str
    target: float | None = None
    relayed: bool = False


IPERF3 = f"iperf3 --server --port={PORT}"
WEB = f"python3 -m http.server --directory={{folder}} {PORT}"
REDIS = f"redis-server --port {PORT} --protected-mode no --dir {{folder}}"

SCENARIOS = {
    "forward": Scenario("clos", IPERF3, iperf3, "mbit_per_s", 3),
    "forward-relayed": Scenario("clos hosts=3", IPERF3, iperf3, "mbit_per_s", relayed=True),
    "forward-download": Scenario("clos", WEB, curl, "mbit_per_s"),
    "forward-requests": Scenario("pair", REDIS, redis_benchmark, "us"),
}


def start(run: Run, host: int, *arguments: str) -> str:
    """Returns the address on which it listens."""
    daemon = Daemon(run.on(host, str(run.sleet), *arguments, run.keys.flag("job")))
    run.cleanup.callback(daemon.close)
    return str(daemon.await_record("address")["address"])


def await_server(run: Run) -> None:
    """Until it listens, and has finished with its last client."""
    deadline_s = time.monotonic() + PATIENCE_S
    sockets = run.on(1, "ss", "-Hatn", "exclude", "time-wait")
    while {line.split()[0] for line in output_of(sockets).splitlines()} != {"LISTEN"}:
        if time.monotonic() > deadline_s:
            raise RuntimeError("the server is not ready")
        time.sleep(0.02)


def measure(run: Run, scenario: Scenario) -> tuple[float, float]:
    run.fabric.run(f"up {scenario.fabric}")
    server = run.fabric.address(1)
    run.background(run.on(1, *scenario.server.format(folder=run.keys.folder).split()))
    via = []
    if scenario.relayed:
        via = ["--via", start(run, 2, "node", "--relay", f"--listen={run.fabric.address(2)}:0")]
    node = start(run, 1, "node", "--forward", f"--listen={server}:0")
    start(run, 0, "forward", f"-L{PORT}:{server}:{PORT}", node, *via)
    await_server(run)
    forwarded = scenario.client(run, "127.0.0.1")
    await_server(run)
    return forwarded, scenario.client(run, server)


def compare(new_run: Callable[[ExitStack], Run], rounds: int, name: str) -> bool:
    scenario = SCENARIOS[name]
    pairs = repeat(lambda run: measure(run, scenario), new_run, rounds)
    forwarded, direct = (statistics.median(side) for side in zip(*pairs))
    return judge(name, statistics.median(own / theirs for own, theirs in pairs), "x",
                 "<=" if scenario.unit == "us" else ">=", scenario.target,
                 listed({"forwarded": forwarded, "direct": direct}, scenario.unit))
