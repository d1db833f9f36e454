"""Runs the `sleet sim` commands that the docs name, and puts their figures there."""

import json
import re
import shlex
import subprocess
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path

from marked_text import Row, code, rewrite_blocks, rewrite_rows
from perf_tools import Record

# By the words with which a row names it.
FIGURES: dict[str, Callable[[Record], str]] = {
    "slowest flow over ideal": lambda run: f"{run['slowdown']['max']:.2f}",
    "p50 over ideal": lambda run: f"{run['slowdown']['p50']:.2f}",
    "p99 over ideal": lambda run: f"{run['slowdown']['p99']:.2f}",
    "p99 over ideal, flows up to 4 kib": lambda run: f"{run['by_size'][0]['slowdown']['p99']:.2f}",
    "jain's index": lambda run: f"{run['fairness']:.3f}",
    "mean queue, kib": lambda run: f"{run['queue_mean_bytes'] / 1024:.0f}",
    "packets dropped": lambda run: f"{run['buffer_drops']:,}",
}
FAULTS_COST = "added to the slowest flow's time"


def with_commands(rows: list[Row]) -> list[tuple[str, Row]]:
    """An empty first cell repeats the command above it."""
    commands = accumulate((code(row[0]) for row in rows), lambda above, own: own or above)
    return list(zip(commands, rows))


class SimulatedFigures:
    def __init__(self, sleet: Path) -> None:
        self.sleet = sleet
        self._outputs: dict[str, str] = {}

    def output(self, arguments: str, folder: Path | None = None) -> str:
        if arguments not in self._outputs:
            print(f"sleet sim {arguments}", flush=True)
            self._outputs[arguments] = subprocess.run(
                [self.sleet, "sim", *shlex.split(arguments), "--progress=0"], cwd=folder,
                check=True, text=True, stdout=subprocess.PIPE).stdout
        return self._outputs[arguments]

    def runs(self, arguments: str) -> list[Record]:
        return [json.loads(line) for line in self.output(f"{arguments} --json").splitlines()]

    def figure(self, arguments: str, words: str) -> str:
        [run] = self.runs(arguments)
        if words.lower() != FAULTS_COST:
            return FIGURES[words.lower()](run)
        [healthy] = self.runs(re.sub(r" --faults \S+", "", arguments))
        return f"{run['completion_us']['max'] - healthy['completion_us']['max']:.0f} us"

    def commands(self, titles: Row, rows: list[Row]) -> list[Row]:
        return [[*row[:2], self.figure(command, row[1]), *row[3:]]
                for command, row in with_commands(rows)]

    def algorithms(self, titles: Row, rows: list[Row]) -> list[Row]:
        compare = f"--compare {','.join(map(code, titles[2:]))}"
        return [[*row[:2], *map(FIGURES[row[1].lower()], self.runs(f"{command} {compare}"))]
                for command, row in with_commands(rows)]

    def queues(self, block: str) -> str:
        """The block's command, with the marking of each row and the flows of each column."""
        command = " ".join(block.split("sleet sim")[1].split("```")[0].replace("\\", "").split())

        def cell(marking: str, title: str) -> str:
            [run] = self.runs(f"{command} --ecn {marking} --flows {title.split()[0]}")
            return f"{run['queue_mean_bytes'] / 1000:.0f} KB"

        return rewrite_rows(block, lambda titles, rows: [
            [row[0], *(cell(code(row[0]), title) for title in titles[1:])] if code(row[0]) else row
            for row in rows])

    def transcript(self, block: str) -> str:
        return re.sub(r"(?s)(\$ sleet sim ([^\n]*)\n).*(?=```)",
                      lambda found: found[1] + self.output(found[2]), block)

    def rewrite(self, page: str, folder: Path) -> str:
        """Also redraws each plot that a line `<!-- plot: sleet sim ... -->` names, in `folder`."""
        for arguments in re.findall(r"<!-- plot: sleet sim (.*) -->", page):
            self.output(arguments, folder)
        return rewrite_blocks(page, {
            "sim-commands": partial(rewrite_rows, rewrite=self.commands),
            "sim-algorithms": partial(rewrite_rows, rewrite=self.algorithms),
            "sim-queues": self.queues, "sim-transcript": self.transcript})
