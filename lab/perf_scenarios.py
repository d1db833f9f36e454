"""Scenarios that measure `sleet perf` itself: its manners beside TCP, its waste and its rest."""

import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fabric_tools import Fabric
from perf_tools import Perf, Server, cpu_seconds
from verdict import judge, miss

Figures = dict[str, float]


@dataclass(frozen=True)
class Run:
    """One round of a scenario. What it starts ends with it."""

    fabric: Fabric
    sleet: Path
    cleanup: ExitStack

    def server(self) -> Server:
        server = Server(self.fabric.on(1, str(self.sleet)))
        self.cleanup.callback(server.close)
        return server

    def client(self, server: Server, seconds: float) -> Perf:
        client = Perf(self.fabric.on(0, str(self.sleet)), server.address, f"--seconds={seconds}")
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
    return {"smaller_share": min(sleet, tcp) * percent, "sleet_share": sleet * percent,
            "tcp_share": tcp * percent}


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


@dataclass(frozen=True)
class PerfComparison:
    fabric: Fabric
    sleet: Path
    rounds: int

    def run(self, name: str, scenario: Scenario) -> bool:
        rounds = []
        try:
            for _ in range(self.rounds):
                with ExitStack() as cleanup:
                    rounds.append(scenario.measure(Run(self.fabric, self.sleet, cleanup)))
        except (RuntimeError, subprocess.TimeoutExpired) as error:
            return miss(name, str(error).strip())
        medians = {key: statistics.median(figures[key] for figures in rounds) for key in rounds[0]}
        return judge(name, next(iter(medians.values())), "%", scenario.relation,
                     scenario.target_percent,
                     ", ".join(f"{key} {value:.4g}" for key, value in medians.items()))
