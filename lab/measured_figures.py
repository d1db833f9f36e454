"""Puts the results of lab/compare into the docs. A row with no new result stays as it is."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from congestion_scenarios import result_name
from marked_text import Row, code, rewrite_blocks, rewrite_rows
from verdict import Result, number

# In running text: <!--tail-->0.37x<!--/-->
INLINE = re.compile(r"(<!--([\w-]+)-->)([^<]*)(?=<!--/-->)")


def shown(figure: float, unit: str) -> str:
    return f"{figure:.2f}x" if unit == "x" and 0.1 <= figure < 10 else number(figure) + unit


@dataclass(frozen=True)
class Runs:
    """All the results of one scenario."""

    results: list[Result]

    @property
    def figures(self) -> list[float]:
        return [result.figure for result in self.results if result.figure is not None]

    @property
    def middle(self) -> Result:
        """The median run, or the worse of two. A failure counts as the worst."""
        def badness(result: Result) -> float:
            if result.figure is None:
                return float("inf")
            return result.figure if result.relation == "<=" else -result.figure

        return sorted(self.results, key=badness)[len(self.results) // 2]

    @property
    def figure(self) -> str:
        middle = self.middle
        return "failed" if middle.figure is None else shown(middle.figure, middle.unit)

    def rounds(self) -> str:
        text = str(sum(result.rounds for result in self.results))
        if len(self.figures) > 1:
            text += (f", in {len(self.results)} runs that gave {number(min(self.figures))} to "
                     f"{number(max(self.figures))}")
        failures = len(self.results) - len(self.figures)
        return text + (f"; {failures} of {len(self.results)} runs failed" if failures else "")

    def row(self, old_target: str) -> Row:
        middle = self.middle
        if middle.figure is None:
            return [f"`{middle.name}`", "", self.figure, old_target, self.rounds()]
        bound = "at most" if middle.relation == "<=" else "at least"
        target = "" if middle.target is None else f"{bound} {middle.target:g}{middle.unit}"
        detail = (middle.detail[:1].upper() + middle.detail[1:]).replace("|", "\\|")
        return [f"`{middle.name}`", re.sub(r"^P(?=\d)", "p", detail),
                self.figure + ("" if middle.met else ", missed"), target, self.rounds()]


class MeasuredFigures:
    def __init__(self, files: Iterable[Path], names: Iterable[str] = ()) -> None:
        """Keeps the results of these scenarios, or of all."""
        wanted, found = set(names), defaultdict(list)
        for file in files:
            for line in file.read_text().splitlines():
                result = Result(**json.loads(line))
                if not wanted or result.name.split()[0] in wanted:
                    found[result.name].append(result)
        self.runs = {name: Runs(results) for name, results in found.items()}

    def scenarios(self, titles: Row, rows: list[Row]) -> list[Row]:
        return [runs.row(row[3]) if (runs := self.runs.get(code(row[0]))) else row for row in rows]

    def others(self, page: str, titles: Row, rows: list[Row]) -> list[Row]:
        """Also takes in the scenarios that have no row anywhere on the page."""
        new = [[f"`{name}`", "", "", "", ""] for name in self.runs
               if " " not in name and f"\n| `{name}` |" not in page]
        return self.scenarios(titles, rows + new)

    def congestion(self, titles: Row, rows: list[Row]) -> list[Row]:
        def cell(flags: str, title: str, old: str) -> str:
            runs = self.runs.get(result_name(flags, code(title) if "With" in title else ""))
            if not runs or runs.middle.figure is None:
                return "failed" if runs else old
            return f"{runs.middle.figure:.0f}, with {runs.middle.detail}"

        return [[row[0], *map(partial(cell, code(row[0])), titles[1:], row[1:])] for row in rows]

    def rewrite(self, page: str) -> str:
        tables = {"scenarios": self.scenarios, "other-scenarios": partial(self.others, page),
                  "congestion": self.congestion}
        page = rewrite_blocks(page, {kind: partial(rewrite_rows, rewrite=rows)
                                     for kind, rows in tables.items()})
        return INLINE.sub(lambda found: found[1] + (
            runs.figure if (runs := self.runs.get(found[2])) else found[3]), page)
