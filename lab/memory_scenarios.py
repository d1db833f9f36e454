"""Scenarios that put memory nodes beside Redis, beside round trips and beside the wire.

The client is on host 0, and has one request under way at a time. Times are means.
"""

import csv
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from forward_scenarios import PORT, REDIS, await_server
from perf_scenarios import Run
from relay_tools import Node
from side_by_side import Scenario, Side, Turn, judge_turns, output_of

HERE = Path(__file__).resolve().parent
MEBIBYTE = 1 << 20
TURN_S = 0.2
RING_HOSTS = 8
RING_BYTES = 16 * MEBIBYTE
EDGE_MBIT = 200


def build_client(run: Run) -> str:
    program, library = run.keys.folder / "memorywork", run.sleet.parent.parent / "lib"
    if not program.exists():
        subprocess.run(["cc", "-O2", f"-I{HERE.parent / 'include'}", "-o", program,
                        HERE / "memorywork.c", f"-L{library}", f"-Wl,-rpath,{library}", "-lsleet"],
                       check=True)
    return str(program)


def sleet(label: str, work: str, size: int, hosts: range, protection: str = "admit") -> Side:
    def prepare(run: Run) -> Turn:
        settings = ["env", f"SLEET_KEY_FILE={run.keys.file('job')}",
                    f"SLEET_PROTECTION={protection}", "SLEET_SHARED_MEMORY=off"]
        addresses = []
        for host in hosts:
            node = Node(run.on(host, *settings, str(run.sleet)), "--memory=64MiB",
                        f"--listen={run.fabric.address(host)}:0")
            run.cleanup.callback(node.close)
            addresses.append(node.address)
        client = run.on(0, *settings, build_client(run), work, str(size), str(TURN_S), *addresses)
        return lambda: float(output_of(client))

    return Side(label, prepare)


def redis(size: int, requests: int) -> Side:
    def prepare(run: Run) -> Turn:
        run.background(run.on(1, *REDIS.format(folder=run.keys.folder).split(), "--save", ""))
        await_server(run)
        server = f"-h {run.fabric.address(1)} -p {PORT}"

        def benchmark(test: str, count: int) -> float:
            table = output_of(run.on(0, *f"redis-benchmark {server} -t {test} -d {size} -c 1 "
                                     f"-n {count} --csv".split()))
            return float(next(csv.DictReader(table.splitlines()))["rps"])

        benchmark("set", 1)
        stored = output_of(run.on(0, *f"redis-cli {server} strlen key:__rand_int__".split()))
        if int(stored) != size:
            raise RuntimeError("Redis does not hold the value that it is to be asked for")
        return lambda: 1e6 / benchmark("get", requests)

    return Side("Redis GET", prepare)


def speed(side: Side, size: int) -> Side:
    def prepare(run: Run) -> Turn:
        turn = side.prepare(run)
        return lambda: size * 8 / turn()

    return Side(side.label, prepare)


def small_reads(protection: str, target: float | None) -> Scenario:
    return Scenario(sleet("Sleet", "read", 64, range(1, 2), protection), redis(64, 8000), "us",
                    target)


def large_reads(protection: str, target: float | None) -> Scenario:
    return Scenario(speed(sleet("Sleet", "read", MEBIBYTE, range(1, 2), protection), MEBIBYTE),
                    speed(redis(MEBIBYTE, 300), MEBIBYTE), "mbit_per_s", target)


def ring_on_the_wire_us() -> float:
    """Of the vectors' own bytes, with no headers."""
    return 2 * (RING_HOSTS - 1) / RING_HOSTS * RING_BYTES * 8 / EDGE_MBIT


SCENARIOS = {
    "memory-read-latency": small_reads("admit", 1),
    "memory-read-latency-encrypted": small_reads("encrypt", None),
    "memory-read-bandwidth": large_reads("admit", 2),
    "memory-read-bandwidth-encrypted": large_reads("encrypt", None),
    "memory-chain": Scenario(sleet("one chain", "chain", 4, range(1, 5)),
                             sleet("four round trips", "trips", 4, range(1, 5)), "us", 0.75,
                             fabric="clos hosts=5"),
    "memory-allreduce": Scenario(sleet("among nodes", "allreduce", RING_BYTES, range(RING_HOSTS)),
                                 Side("on the wire", lambda _: ring_on_the_wire_us), "us", None,
                                 turns=2, fabric=f"clos hosts={RING_HOSTS} edge={EDGE_MBIT}mbit"),
}


def compare(new_run: Callable[[ExitStack], Run], rounds: int, name: str) -> bool:
    return judge_turns(new_run, rounds, name, SCENARIOS[name])
