"""lab/publish puts each figure in its place, and touches nothing else."""

import json
import os
import re
import subprocess
import tempfile
import threading
import unittest
from dataclasses import asdict
from pathlib import Path

import congestion_scenarios
from measured_figures import MeasuredFigures
from simulated_figures import SimulatedFigures
from verdict import Result, attempt, listed, results

DOCS = Path(__file__).resolve().parents[2] / "docs"
SLEET = Path(os.environ["SLEET"])
PAGE = """It takes <!--tail-->9x<!--/--> the time, and <!--rate-->6x<!--/-->.

<!-- figures: other-scenarios -->
| Scenario | Measured | Figure | Target | Rounds |
|---|---|---:|---|---|
| `tail` | Old | 9x | at most 0.5x | 1 |
| `rate` | Old | 6x | | 1 |
<!-- end -->
"""


def tail(figure):
    return Result("tail", f"run of {figure}", figure, "x", "<=", 0.5, rounds=3)


class Publish(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def published(self, *results, page=PAGE, names=()):
        file = self.folder / "results"
        file.write_text("".join(json.dumps(asdict(result)) + "\n" for result in results))
        return MeasuredFigures([file], names).rewrite(page)

    def test_only_what_was_measured_and_named_changes(self):
        self.assertEqual(
            self.published(tail(0.4), Result("rate", "new", 7, "x"), names=["tail"]),
            PAGE.replace("Old | 9x | at most 0.5x | 1", "Run of 0.4 | 0.40x | at most 0.5x | 3")
            .replace(">9x", ">0.40x"))

    def test_runs_merge_to_the_median_and_never_to_the_best(self):
        self.assertIn("| 0.40x | at most 0.5x | 9, in 3 runs that gave 0.3 to 0.7 |",
                      self.published(tail(0.7), tail(0.3), tail(0.4)))
        self.assertIn("| 0.70x, missed |", self.published(tail(0.3), tail(0.7)))
        self.assertIn("| Low | 4.00x, missed |", self.published(
            Result("rate", "high", 6, "x", ">=", 5), Result("rate", "low", 4, "x", ">=", 5)))

    def test_a_failure_is_not_hidden(self):
        failure = Result("tail", "the job failed")
        self.assertIn("| failed | at most 0.5x |", self.published(failure))
        self.assertIn("1 of 3 runs failed", self.published(tail(0.3), tail(0.4), failure))

    def test_a_scenario_that_breaks_or_hangs_is_only_a_miss(self):
        self.addCleanup(results.clear)
        self.assertFalse(attempt("broken", lambda: {}["figure"], 100))
        self.assertFalse(attempt("hung", threading.Event().wait, 0.2))
        self.assertTrue(attempt("sound", lambda: True, 100))
        self.assertEqual(results, [Result("broken", "KeyError('figure')"),
                                   Result("hung", "it did not end in 0.2 s")])

    def test_a_new_scenario_gets_one_row(self):
        new = Result("new", "a|b", 12.34, " ms")
        page = self.published(new)
        self.assertIn("| `new` | A\\|b | 12.3 ms | | 1 |\n<!-- end -->", page)
        self.assertEqual(self.published(new, page=page), page)

    def test_figures_in_words(self):
        self.assertEqual(listed({"sleet": 115.2, "tcp": 43912}, "p99_us"),
                         "p99: sleet 115 µs, tcp 43,900 µs")
        self.assertEqual(listed({"needless_percent": 0.0123, "mbit_per_s": 29.96}),
                         "needless 0.0123%, 30 Mbit/s")

    def test_each_result_of_congestion_has_its_cell(self):
        cells = [Result(name, "9% resent", 4321) for name in congestion_scenarios.SCENARIOS]
        page = self.published(*cells, page=(DOCS / "congestion.md").read_text())
        self.assertEqual(page.count("4321, with 9% resent"), len(cells))

    def test_each_simulation_in_the_docs_is_understood(self):
        """With stand-ins for the runs, which would take minutes."""
        class Recorder(SimulatedFigures):
            def output(self, arguments, folder=None):
                asked.append(arguments)
                percentiles = dict(p50=0, p99=0, max=0)
                return json.dumps(dict(slowdown=percentiles, completion_us=percentiles, fairness=0,
                                       by_size=[dict(slowdown=percentiles)], queue_mean_bytes=0,
                                       buffer_drops=0))

        asked = []
        for path in DOCS.glob("*.md"):
            Recorder(SLEET).rewrite(path.read_text(), self.folder)
        self.assertTrue(any("--plot congestion.svg" in arguments for arguments in asked))
        self.assertTrue(any(arguments.endswith("6.59% --flows 10 --json") for arguments in asked))

    def test_simulated_figures_come_from_the_command(self):
        command = "incast --hosts 8 --flows 7 --size 64k"
        page = SimulatedFigures(SLEET).rewrite(
            f"<!-- plot: sleet sim {command} --plot plot.svg -->\n<!-- figures: sim-commands -->\n"
            f"| A | B | C |\n|---|---|---|\n| `{command}` | p99 over ideal | |\n<!-- end -->",
            self.folder)
        run = json.loads(subprocess.check_output([SLEET, "sim", *command.split(), "--json"]))
        self.assertEqual(re.findall(r"ideal \| (\S+)", page), [f"{run['slowdown']['p99']:.2f}"])
        self.assertIn("<svg", (self.folder / "plot.svg").read_text())
