"""`sleet sim` as its users meet it. It opens no socket."""

import json
import signal
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from loopback import SLEET, LoopbackTest, sleet
from perf_tools import PATIENCE_S, Record

SMALL = "incast --flows 4 --hosts 8 --spines 2 --size 500KB"
SVG = "{http://www.w3.org/2000/svg}"


def sim(words: str, *arguments: str, **variables: str) -> subprocess.CompletedProcess[str]:
    return sleet("sim", *words.split(), *arguments, **variables)


class SimTest(LoopbackTest):
    def runs(self, words: str, **variables: str) -> list[Record]:
        run = sim(f"{words} --json --progress 0", **variables)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return [json.loads(line) for line in run.stdout.splitlines()]

    def one(self, words: str, **variables: str) -> Record:
        [record] = self.runs(words, **variables)
        return record

    def folder(self) -> Path:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name)

    def test_every_workload_delivers_every_flow(self) -> None:
        for words, flows in ((SMALL, 4), ("permutation --hosts 9 --size 100KB", 9),
                             ("mixed --hosts 8 --flows 200 --size 200KB", 200),
                             ("incast --flows 1023 --size 0", 1023), ("incast --hosts 2", 1)):
            with self.subTest(words):
                record = self.one(words)
                self.assertEqual((record["flows"], record["finished"]), (flows, flows))
                self.assertEqual(record["counters"]["messages_received"], flows)
                self.assertEqual(sum(part["flows"] for part in record["by_size"]), flows)
                self.assertGreaterEqual(record["completion_us"]["max"], record["ideal_us"])

    def test_the_seed_decides_the_run(self) -> None:
        words = "mixed --hosts 8 --flows 50 --seed"
        self.assertEqual(self.one(f"{words} 7"), self.one(f"{words} 7"))
        self.assertNotEqual(self.one(f"{words} 7")["ideal_us"], self.one(f"{words} 8")["ideal_us"])

    def test_a_comparison_equals_its_runs_alone(self) -> None:
        records = self.runs(f"{SMALL} --compare delay+pin,dcqcn,timely+pfc")
        self.assertEqual([record["run"] for record in records],
                         ["delay+pin", "dcqcn+ecn", "timely+pfc"])
        self.assertEqual(records, [self.one(f"{SMALL} --pin"),
                                   self.one(SMALL, SLEET_CONGESTION="dcqcn"),
                                   self.one(f"{SMALL} --congestion timely --pfc on")])

    def test_the_table_has_a_column_for_each_run(self) -> None:
        table = sim(f"{SMALL} --compare delay,timely").stdout
        worst = [f"{record['slowdown']['max']:.3f}"
                 for record in self.runs(f"{SMALL} --compare delay,timely")]
        self.assertRegex(table, r"\ASimulated incast: 4 flows")
        self.assertRegex(table, r"\n +delay +timely\n")
        self.assertRegex(table, rf"\n  worst +{worst[0]} +{worst[1]}\n")

    def test_switches_drop_mark_and_pause_as_told(self) -> None:
        def events(words: str) -> list[bool]:
            record = self.one(f"{SMALL} {words}")
            return [record[name] > 0 for name in ("buffer_drops", "marks", "pauses")]

        self.assertEqual(events(""), [False, False, False])
        self.assertEqual(events("--buffer 10KB"), [True, False, False])
        self.assertEqual(events("--ecn 1KB,5KB,50%"), [False, True, False])
        self.assertEqual(events("--buffer 10KB --pfc 10KB"), [False, False, True])
        self.assertEqual(events("--congestion dcqcn --ecn off"), [False, False, False])

    def test_each_fault_strikes(self) -> None:
        for fault in ("dead:spine0", "dead:leaf1-spine1:up", "loss=5%:leaf0", "mtu=1300:spines"):
            with self.subTest(fault):
                self.assertGreater(self.one(f"{SMALL} --faults 20us:{fault}")["fault_drops"], 0)
        for faults in ("20us:slow=10gbit:host0:down", "20us:delay=1ms:spines",
                       "20us:stall=1ms:host0", "20us:dead:host0,1ms:heal:host0"):
            with self.subTest(faults):
                self.assertGreater(self.one(f"{SMALL} --faults {faults}")["simulated_us"], 1000)
        self.assertEqual(self.one(f"{SMALL} --faults 1s:dead:spines")["fault_drops"], 0)

    def test_failed_flows_are_reported_and_fail_the_command(self) -> None:
        run = sim(f"{SMALL} --faults 20us:dead:host7 --json --progress 0")
        self.assert_one_line((run.returncode, run.stderr), 1, "1 of 4 flows failed")
        record = json.loads(run.stdout)
        self.assertEqual((record["finished"], record["failed"]), (3, 1))
        self.assertIsNone(record["slowdown"]["max"])

    def test_connections_that_cannot_open_are_named(self) -> None:
        self.assert_fails(sim(f"{SMALL} --max-peers 2"), 1, "did not open")

    def test_a_window_of_time(self) -> None:
        record = self.one(f"{SMALL} --size 50MB --measure-from 1ms --until 2ms")
        self.assertEqual((record["simulated_us"], record["finished"]), (2000, 0))
        self.assertAlmostEqual(record["wire_gbit_s"], 100, delta=10)
        run = sim(f"{SMALL} --measure-from 1s --progress 0")
        self.assert_one_line((run.returncode, run.stderr), 1, "before --measure-from")

    def test_the_plot_has_two_lines_for_each_run(self) -> None:
        path = self.folder() / "a <plot> & more.svg"
        for words in ("", "--until 1ns"):
            run = sim(f"{SMALL} --compare delay,dcqcn {words}", "--plot", str(path))
            self.assertEqual(run.returncode, 0, run.stderr)
            page = ElementTree.parse(path).getroot()
            self.assertIn("dcqcn+ecn", [text.text for text in page.iter(f"{SVG}text")])
            self.assertEqual(len(page.findall(f"{SVG}polyline")), 4)
            for line in page.iter(f"{SVG}polyline"):
                for point in line.attrib["points"].split():
                    x, y = map(float, point.split(","))
                    self.assertTrue(0 < x < int(page.attrib["width"]), point)
                    self.assertTrue(0 < y < int(page.attrib["height"]), point)

    def test_a_plot_that_cannot_be_written_fails_before_the_run(self) -> None:
        path = str(self.folder() / "missing" / "plot.svg")
        self.assert_fails(sim(SMALL, "--plot", path), 1, path)

    def test_a_run_too_large_for_memory_is_refused(self) -> None:
        self.assert_fails(sim("incast --size 60TiB"), 1, "needs about 60.0 TiB")
        self.assert_fails(sim("mixed --flows 100000000 --memory-limit 1GiB"), 1, "1.00 GiB")

    def test_a_long_run_shows_progress_and_can_be_interrupted(self) -> None:
        words = "sim incast --flows 1000 --size 20MB --json --progress 10ms".split()
        with subprocess.Popen([SLEET, *words], text=True, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            self.addCleanup(process.kill)
            assert process.stderr
            first_line = process.stderr.readline()
            process.send_signal(signal.SIGINT)
            output, errors = process.communicate(timeout=PATIENCE_S)
        self.assertRegex(first_line, r"\Adelay: \d+%, 0 of 1000 flows, .* simulated\n")
        self.assertEqual((process.returncode, errors.splitlines()[-1]), (1, "sleet: interrupted"))
        self.assertEqual(json.loads(output)["finished"], 0)

    def test_mistakes_are_named(self) -> None:
        for words, hint in {
            "": "name a workload",
            "storm": "'storm'",
            "incast mixed": "one too many",
            "incast --hosts 1025": "2 to 1024",
            "incast --hosts 8 --flows 8": "needs 9 hosts",
            "incast --flows -1": "--flows",
            "incast --load 0.5": "mixed",
            "permutation --flows 3": "--hosts",
            "mixed --load 0": "above 0",
            "mixed --size 8": "from 64",
            "incast --edge 0": "1mbit",
            "incast --mtu 20000": "9000",
            "incast --paths 0": "paths",
            "incast --ecn 5KB": "KMIN,KMAX,PMAX",
            "incast --ecn 9KB,5KB,1%": "above KMAX",
            "incast --pfc maybe": "on or off",
            "incast --compare delay,": "not delay, dcqcn or timely",
            "incast --compare delay+fast": "'fast'",
            "incast --compare " + ",".join(["delay"] * 9): "at most 8",
            "incast --until 1ms --measure-from 1ms": "earlier",
            "incast --faults dead": "TIME:WHAT:WHERE",
            "incast --faults soon:dead:spine0": "'soon'",
            "incast --faults 0:melt:spine0": "'melt'",
            "incast --faults 0:dead:spine16": "spine15",
            "incast --faults 0:dead:leaf8-spine0": "leaf7",
            "incast --faults 0:dead:host4294967295": "host127",
            "incast --faults 0:dead:host1x": "not a place",
            "incast --faults 0:dead:host1:left": "up or down",
            "incast --faults 0:stall=1ms:spine0": "whole host",
        }.items():
            with self.subTest(words):
                self.assert_fails(sim(words), 2, hint)

    def test_help_names_the_simulated_hosts_defaults(self) -> None:
        self.assertRegex(sim("--help").stdout, r"SLEET_JITTER;\s+default\s+500ns")
