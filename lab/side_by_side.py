"""Scenarios that divide one figure by another on `pair`, where the processor is the limit.

A machine's speed can double from one second to the next. So the two sides take many short turns,
each is divided by the other's turn beside it, and the median of those ratios is judged.
"""

import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace

from perf_scenarios import Run, repeat
from perf_tools import PATIENCE_S, Record
from verdict import judge, listed

TURN_S = 0.1
PACKET_BYTES = 1500 - 28

Turn = Callable[[], float]


@dataclass(frozen=True)
class Side:
    label: str
    prepare: Callable[[Run], Turn]


def sleet(label: str, flags: str, figure: Callable[[Record], float], protection: str = "") -> Side:
    def prepare(run: Run) -> Turn:
        keyed = [run.keys.flag("job"), f"--protection={protection}"] if protection else []
        server = run.server("--listen=:0", *keyed)

        def turn() -> float:
            summary = run.client(server, TURN_S, *flags.split(), *keyed).summary()
            if summary["encrypted"] != (protection == "encrypt") or summary["shared_memory"]:
                raise RuntimeError(f"{label} did not travel as it should")
            return figure(summary)

        return turn

    return Side(label, prepare)


def round_trip(label: str, protection: str = "") -> Side:
    return sleet(label, "--test=latency", lambda summary: 2 * float(summary["p50_us"]), protection)


def operation(test: str) -> Side:
    return sleet(test, f"--test={test} --size=8", lambda summary: float(summary["p50_us"]))


def bulk(label: str, test: str = "bandwidth", protection: str = "") -> Side:
    return sleet(label, f"--test={test}", lambda summary: float(summary["goodput_mbit_s"]),
                 protection)


def output_of(command: list[str]) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          timeout=PATIENCE_S)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed: {(done.stdout + done.stderr)[-400:]}")
    return done.stdout


def ucx_round_trip_us(run: Run, test: str) -> float:
    """The median time of one operation over TCP, with one under way at a time."""
    program = ["env", "UCX_TLS=tcp", "UCX_NET_DEVICES=eth0", "ucx_perftest"]
    server = run.background(run.on(1, *program))
    while server.poll() is None and not output_of(run.on(1, "ss", "-Hltn")):
        time.sleep(0.01)
    repeats = 100 if test == "ucp_get" else 5000
    table = output_of(run.on(0, *program, run.fabric.address(1),
                             *f"-t {test} -s 8 -O 1 -w {repeats // 5} -n {repeats} -f -v".split()))
    server.wait(PATIENCE_S)
    return float(table.splitlines()[-1].split(",")[1])


def ucx(*tests: str) -> Side:
    """The quickest of these tests."""
    return Side("ucx", lambda run: lambda: min(ucx_round_trip_us(run, test) for test in tests))


def cipher_mbit_s() -> float:
    table = output_of(f"openssl speed -mr -elapsed -seconds 1 -bytes {PACKET_BYTES} -aead -evp "
                      "aes-128-gcm".split())
    [row] = (line for line in table.splitlines() if line.startswith("+F:"))
    return float(row.rsplit(":", 1)[1]) * 8e-6


@dataclass(frozen=True)
class Scenario:
    subject: Side
    peer: Side
    unit: str  # "us" must be at most the target, and anything else at least
    target: float | None
    turns: int = 7  # in a round
    fabric: str = "pair"


SCENARIOS = {
    "read-latency": Scenario(operation("read"), round_trip("messages"), "us", 1.15),
    "atomic-latency": Scenario(operation("atomic"), round_trip("messages"), "us", 1.15),
    # UCX 1.13's get takes over a millisecond here, which would make any read look good.
    "read-latency-ucx": Scenario(operation("read"), ucx("ucp_get", "ucp_fadd"), "us", 1, turns=3),
    "atomic-latency-ucx": Scenario(operation("atomic"), ucx("ucp_fadd"), "us", 1, turns=3),
    "read-bandwidth": Scenario(bulk("read", "read"), bulk("messages"), "mbit_per_s", 0.9),
    "write-bandwidth": Scenario(bulk("write", "write"), bulk("messages"), "mbit_per_s", 0.9),
    "encrypted-bandwidth": Scenario(bulk("encrypted", protection="encrypt"),
                                    Side("openssl", lambda _: cipher_mbit_s), "mbit_per_s", 0.5,
                                    turns=3),
    "encrypted-latency": Scenario(round_trip("encrypted", "encrypt"), round_trip("plain"), "us",
                                  1.2),
    "admit-bandwidth": Scenario(bulk("admit", protection="admit"), bulk("plain"), "mbit_per_s",
                                0.98, turns=15),
    "admit-latency": Scenario(round_trip("admit", "admit"), round_trip("plain"), "us", 1.02,
                              turns=15),
}


def take_turns(run: Run, scenario: Scenario) -> list[tuple[float, float]]:
    run.fabric.run(f"up {scenario.fabric}")
    # A turn is over before the scheduler would part two processes that began on one core.
    run = replace(run, pinned=scenario.fabric == "pair")
    subject, peer = scenario.subject.prepare(run), scenario.peer.prepare(run)
    # Neither side always goes first.
    return [(subject(), peer()) if turn % 2 else (peer(), subject())[::-1]
            for turn in range(scenario.turns)]


def judge_turns(new_run: Callable[[ExitStack], Run], rounds: int, name: str,
                scenario: Scenario) -> bool:
    runs = repeat(lambda run: take_turns(run, scenario), new_run, rounds)
    pairs = [pair for turns in runs for pair in turns]
    low, middle, high = statistics.quantiles([own / theirs for own, theirs in pairs])
    own, theirs = (statistics.median(side) for side in zip(*pairs))
    figures = listed({scenario.subject.label: own, scenario.peer.label: theirs}, scenario.unit)
    return judge(name, middle, "x", "<=" if scenario.unit == "us" else ">=", scenario.target,
                 f"{figures}; half of {len(pairs)} turns gave {low:.2f}x to {high:.2f}x")


def compare(new_run: Callable[[ExitStack], Run], rounds: int, name: str) -> bool:
    return judge_turns(new_run, rounds, name, SCENARIOS[name])
