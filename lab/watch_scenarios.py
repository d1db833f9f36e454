"""Scenarios that measure what `sleet top` costs the two ends of a transfer that it watches."""

import json
import subprocess
from collections.abc import Callable
from contextlib import ExitStack

from perf_scenarios import Run
from perf_tools import PATIENCE_S
from side_by_side import Scenario, Side, Turn, judge_turns

TURN_S = 0.6


def watch(run: Run, client: subprocess.Popen[str], server: subprocess.Popen[str]) -> None:
    """Looks at both, with all their paths, ten times as often as it would unasked."""
    command = [str(run.sleet), "top", "--json", "--paths", "--interval=100ms", "--count=5",
               str(client.pid), str(server.pid)]
    output = ""
    # It refuses until the client has opened its endpoint.
    while not output and client.poll() is None:
        output = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S).stdout
    lines = [json.loads(line) for line in output.splitlines()]
    if not any(path["sent_mbit_s"] for line in lines for path in line.get("paths", [])):
        raise RuntimeError("sleet top did not see the transfer")


def side(label: str, test: str, figure: str, watched: bool) -> Side:
    option = f"--watch={'on' if watched else 'off'}"

    def prepare(run: Run) -> Turn:
        server = run.server("--listen=:0", option)

        def turn() -> float:
            client = run.client(server, TURN_S, f"--test={test}", option)
            if watched:
                watch(run, client.process, server.process)
            return float(client.summary()[figure])

        return turn

    return Side(label, prepare)


def watched_or_not(test: str, figure: str, unit: str, target: float) -> Scenario:
    return Scenario(side("watched", test, figure, watched=True),
                    side("with watching off", test, figure, watched=False), unit, target)


SCENARIOS = {
    "watched-bandwidth": watched_or_not("bandwidth", "goodput_mbit_s", "mbit_per_s", 0.97),
    "watched-latency": watched_or_not("latency", "p50_us", "us", 1.03),
}


def compare(new_run: Callable[[ExitStack], Run], rounds: int, name: str) -> bool:
    return judge_turns(new_run, rounds, name, SCENARIOS[name])
