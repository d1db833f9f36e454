"""The speed of vector arithmetic, as arithmetic.c measures it with the library that was built."""

import json
import statistics
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from perf_scenarios import Run, repeat
from perf_tools import Record
from side_by_side import output_of
from verdict import judge, listed

ROOT = Path(__file__).resolve().parents[1]
SCENARIOS = {"add-in-cache": 4, "add-in-place": 0.7, "add-to-a-third": 0.7}


def measure(run: Run, name: str) -> Record:
    program = run.keys.folder / "arithmetic"
    if not program.exists():
        output_of(["cc", "-O2", f"-I{ROOT}/src", f"-I{ROOT}/include", f"{ROOT}/lab/arithmetic.c",
                   f"{run.sleet.parents[1]}/src/libsleet_static.a", "-o", str(program)])
    records: list[Record] = [json.loads(line) for line in output_of([str(program)]).splitlines()]
    return next(record for record in records if record["name"] == name)


def compare(new_run: Callable[[ExitStack], Run], rounds: int, name: str) -> bool:
    records = repeat(lambda run: measure(run, name), new_run, rounds)
    ratio, own, theirs = (statistics.median(record[key] for record in records)
                          for key in ("ratio", "gbyte_per_s", "peer_gbyte_per_s"))
    return judge(name, ratio, "x", ">=", SCENARIOS[name],
                 listed({records[0]["set"]: own, records[0]["peer"]: theirs}, "gbyte_per_s"))
