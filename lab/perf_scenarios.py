"""Scenarios that measure `sleet perf` itself: its manners, its waste and its rest."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from fabric_tools import Fabric
from perf_tools import Keys, Perf, Server, cpu_seconds
from verdict import judge, listed

Figures = dict[str, float]
T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    """One round of a scenario. What it starts ends with it."""

    fabric: Fabric
    sleet: Path
    keys: Keys
    cleanup: ExitStack
    pinned: bool = False  # each host keeps to a core

    def on(self, host: int, *program: str) -> list[str]:
        cores = sorted(os.sched_getaffinity(0))
        pin = ["taskset", "--cpu-list", str(cores[host % len(cores)])] if self.pinned else []
        return self.fabric.on(host, *pin, *program)

    def server(self, *flags: str) -> Server:
        server = Server(self.on(1, str(self.sleet)), *flags)
        self.cleanup.callback(server.close)
        return server

    def client(self, server: Server, seconds: float, *flags: str, host: int = 0) -> Perf:
        client = Perf(self.on(host, str(self.sleet)), server.address,
                      f"--seconds={seconds}", *flags)
        self.cleanup.callback(client.close)
        return client

    def background(self, command: list[str]) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        self.cleanup.callback(process.wait)
        self.cleanup.callback(process.kill)
        return process


def shares(run: Run, tcp_first: bool) -> Figures:
    """Sleet from host 0 to 1 and CUBIC from host 2 to 3, over a single spine."""
    fabric = run.fabric
    fabric.run("up clos hosts=4 spines=1")
    run.background(fabric.on(3, "iperf3", "--server", "--one-off"))
    server = run.server()
    time.sleep(0.3)
    iperf = fabric.on(2, "iperf3", "--client", fabric.address(3), "--congestion=cubic", "--time=15")
    starts: list[Callable[[], subprocess.Popen[bytes] | subprocess.Popen[str]]] = [
        lambda: run.background(iperf), lambda: run.client(server, 15).process]
    flows = []
    for start in starts if tcp_first else reversed(starts):
        flows.append(start())
        time.sleep(2)
    before = fabric.bytes_sent()
    time.sleep(4)
    after = fabric.bytes_sent()
    if any(flow.poll() is not None for flow in flows):
        raise RuntimeError("a flow ended early")
    sleet, tcp = (after[port] - before[port] for port in ("leaf1>host1", "leaf1>host3"))
    percent = 100 / (sleet + tcp)
    return {"smaller_share_percent": min(sleet, tcp) * percent, "sleet_percent": sleet * percent,
            "tcp_percent": tcp * percent}


def needless_resends(run: Run) -> Figures:
    summary = run.client(run.server(), 3).summary()
    percent = 100 / summary["packets_sent"]
    return {"needless_percent": summary["packets_resent_needlessly"] * percent,
            "resent_percent": summary["packets_resent"] * percent,
            "mbit_per_s": summary["goodput_mbit_s"]}


def unequal_rates(run: Run) -> Figures:
    for words in ("up clos", "slow 1 100mbit", "slow 2 50mbit", "slow 3 20mbit"):
        run.fabric.run(words)
    return needless_resends(run)


def unequal_queues(run: Run) -> Figures:
    run.fabric.run("up clos")
    queue = run.background(run.fabric.command("queue 1 5"))
    time.sleep(0.5)
    figures = needless_resends(run)
    if queue.wait() != 0:
        raise RuntimeError("the standing queue failed")
    return figures


def idle(run: Run) -> Figures:
    run.fabric.run("up pair")
    server = run.server()
    run.client(server, 0.2).summary()
    start_s, start_cpu_s = time.monotonic(), cpu_seconds(server.process.pid)
    time.sleep(3)
    used_s = cpu_seconds(server.process.pid) - start_cpu_s
    return {"core_percent": 100 * used_s / (time.monotonic() - start_s)}


def tenant_goodputs(run: Run, test: str, tenants: dict[str, tuple[str, int]]) -> Figures:
    """Each tenant has its settings and its number of connections, and a host of its own. The
    server's link is the only bottleneck. The figures cover seconds 3 to 5 of each connection."""
    run.fabric.run("up clos hosts=3 edge=200mbit")
    settings = {tenant: lines for tenant, (lines, _) in tenants.items()}
    server = run.server(run.keys.tenants_flag(**settings), "--max-clients=8")
    clients = [(tenant, run.client(server, 5.5, f"--test={test}", "--size=64k", "--depth=16",
                                   run.keys.flag(tenant), host=2 * index))
               for index, (tenant, (_, connections)) in enumerate(tenants.items())
               for _ in range(connections)]
    goodputs = dict.fromkeys(tenants, 0.0)
    for tenant, client in clients:
        client.summary()
        goodputs[tenant] += statistics.mean(row["goodput_mbit_s"] for row in client.records[2:5])
    return goodputs


def weights(run: Run, test: str, light_connections: int, heavy_connections: int) -> Figures:
    goodputs = tenant_goodputs(run, test, {"light": ("weight = 1", light_connections),
                                           "heavy": ("weight = 3", heavy_connections)})
    ratio = goodputs["heavy"] / goodputs["light"]
    return {"error_percent": 100 * abs(ratio / 3 - 1), "ratio": ratio,
            "light_mbit_per_s": goodputs["light"], "heavy_mbit_per_s": goodputs["heavy"]}


def rate_limit(run: Run, test: str) -> Figures:
    goodputs = tenant_goodputs(run, test, {"limited": ("rate-limit = 40mbit", 4), "free": ("", 1)})
    return {"error_percent": 100 * abs(goodputs["limited"] / 40 - 1),
            "limited_mbit_per_s": goodputs["limited"], "free_mbit_per_s": goodputs["free"]}


@dataclass(frozen=True)
class Scenario:
    measure: Callable[[Run], Figures]  # the first figure is the one that is judged
    relation: str
    target_percent: float


SCENARIOS = {
    "share-tcp-first": Scenario(partial(shares, tcp_first=True), ">=", 25),
    "share-sleet-first": Scenario(partial(shares, tcp_first=False), ">=", 25),
    "unequal-rates": Scenario(unequal_rates, "<=", 1),
    "unequal-queues": Scenario(unequal_queues, "<=", 1),
    "idle": Scenario(idle, "<=", 1),
}
for direction, test in (("in", "write"), ("out", "read")):
    for suffix, light, heavy in (("", 6, 1), ("-reversed", 1, 6)):
        SCENARIOS[f"weights-{direction}{suffix}"] = Scenario(
            partial(weights, test=test, light_connections=light, heavy_connections=heavy), "<=", 10)
    SCENARIOS[f"rate-limit-{direction}"] = Scenario(partial(rate_limit, test=test), "<=", 10)


def repeat(measure: Callable[[Run], T], new_run: Callable[[ExitStack], Run],
           rounds: int) -> list[T]:
    results = []
    for _ in range(rounds):
        with ExitStack() as cleanup:
            results.append(measure(new_run(cleanup)))
    return results


def compare(new_run: Callable[[ExitStack], Run], rounds: int, name: str) -> bool:
    scenario = SCENARIOS[name]
    runs = repeat(scenario.measure, new_run, rounds)
    medians = {key: statistics.median(figures[key] for figures in runs) for key in runs[0]}
    return judge(name, next(iter(medians.values())), "%", scenario.relation,
                 scenario.target_percent, listed(medians))
