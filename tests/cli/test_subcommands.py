"""What all subcommands share (docs/command.md), from one table with a row for each."""

import json
import os
import re
import signal
import subprocess
from typing import NamedTuple

from loopback import SLEET, FolderTest, sleet
from perf_tools import PATIENCE_S, Perf, Server


class Row(NamedTuple):
    """A right command line. ADDRESS stands for `address`, NODE and SERVER for those of a node and
    a perf server, and PID for the node. One that `serves` runs until it is stopped."""

    words: str
    address: str = ""
    serves: bool = False
    reports: bool = True

    @property
    def name(self):
        return self.words.split()[0]


ANY_PORT = "127.0.0.1:0"
ROWS = [
    Row("doctor --server --listen ADDRESS", ANY_PORT, serves=True),
    Row("doctor ADDRESS --wait 30", "NODE"),
    Row("forward -L 127.0.0.1:0:SERVER ADDRESS", "NODE", serves=True),
    Row("keygen /dev/null/key", reports=False),
    Row("memory put name /dev/null --pool ADDRESS --timeout 30", "NODE"),
    Row("node --memory 1MiB --listen ADDRESS", ANY_PORT, serves=True),
    Row("perf --server --listen ADDRESS", ANY_PORT, serves=True),
    Row("perf ADDRESS --seconds 10ms --size 1k --timeout 30", "SERVER"),
    Row("perf --test allreduce --members 2 --size 8 --iterations 1 --timeout 30"),
    Row("ping ADDRESS --count 1 --wait 30", "NODE"),
    Row("run /bin/true", reports=False),
    Row("sim incast --hosts 2 --size 1k"),
    Row("stat --interval 100ms PID"),
    Row("top --interval 100ms PID", serves=True),
    Row("trace ADDRESS --count 1 --wait 30", "NODE"),
]
FIRST_ROWS = list({row.name: row for row in reversed(ROWS)}.values())
# Not UTF-8, then controls in one byte and in two, quotes, a format, and a letter that must stay.
AWKWARD = os.fsdecode(b"\xff\x1b\n\xc2\x9b\"'%n\xc3\xa9")
TAMED = "????\"'%n\u00e9"


class Node(Perf):
    subcommand = "node"


class SubcommandsTest(FolderTest):
    @classmethod
    def setUpClass(cls):
        os.environ["PATH"] = ""  # or each doctor would take its time over the MPIs
        cls.pages = {row.name: sleet(row.name, "--help") for row in FIRST_ROWS}
        node = Node([SLEET], "--listen", ANY_PORT, "--memory", "1MiB", "--forward")
        cls.addClassCleanup(node.close)
        server = Server([SLEET], "--listen", ANY_PORT, "--max-clients", "8")
        cls.addClassCleanup(server.close)
        cls.names = {"NODE": node.await_record("listening")["address"], "SERVER": server.address,
                     "PID": str(node.process.pid)}

    def line(self, row, *flags):
        """The flags go before the operand of `run`, and otherwise last, where they prevail."""
        words = re.sub("|".join(self.names), lambda found: self.names[found[0]],
                       row.words.replace("ADDRESS", row.address)).split()
        return [words[0], *flags, words[1]] if row.name == "run" else [*words, *flags]

    def flags(self, row):
        return dict(re.findall(r"^  (--[a-z-]+) (\S*)", self.pages[row.name].stdout, re.M))

    def start(self, row, *flags):
        process = self.enterContext(subprocess.Popen(
            [SLEET, *self.line(row, *flags)], stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        self.addCleanup(process.kill)
        return process

    def test_the_table_has_every_subcommand(self):
        listed = re.findall(r"^  ([a-z]+) ", sleet("--help").stdout, re.M)
        self.assertEqual(set(listed), set(self.pages))

    def test_help(self):
        for row in FIRST_ROWS:
            with self.subTest(row.name):
                page = self.pages[row.name]
                self.assertEqual((page.returncode, page.stderr), (0, ""))
                self.assertRegex(page.stdout, rf"\AUsage: sleet {row.name} ")
                self.assertLessEqual(max(map(len, page.stdout.splitlines())), 100)
                self.assertEqual("--json" in self.flags(row), row.reports)

    def test_wrong_command_lines_exit_with_2(self):
        for row in FIRST_ROWS:
            with self.subTest(row.name):
                self.assert_fails(sleet(row.name, f"--{AWKWARD}"), 2, f"'--{TAMED}'", "--help")
                for flag in [flag for flag, value in self.flags(row).items() if value][:1]:
                    self.assert_fails(sleet(row.name, flag), 2, f"{flag} needs a value")
                if row.name not in ("doctor", "stat", "top"):
                    self.assert_fails(sleet(row.name), 2)
                if row.name != "run":
                    self.assert_fails(sleet(*self.line(row, "extra")), 2)

    def test_a_wrong_quantity_is_quoted_with_its_flag(self):
        for row in FIRST_ROWS:
            own = self.pages[row.name].stdout.split("  --help")[0]
            flags = re.findall(r"^  (--\S+) (?:SIZE|TIME|RATE|COUNT) ", own, re.M)
            for flag in flags + ["--socket-buffer"] * ("--socket-buffer" in self.flags(row)):
                with self.subTest(f"{row.name} {flag}"):
                    # A flag may be for only one of the subcommand's rows.
                    runs = (sleet(*self.line(each, f"{flag}=1x"))
                            for each in ROWS if each.name == row.name)
                    run = next((run for run in runs if "'1x'" in run.stderr), None)
                    self.assertIsNotNone(run)
                    self.assert_fails(run, 2, flag[2:])

    def test_switches_are_spelled_alike(self):
        for word, name in (("ON", "delay+ecn+pfc"), ("no", "delay")):
            run = sleet("sim", "incast", "--hosts=2", "--size=1k", "--json",
                        *(f"--{flag}={word}" for flag in ("ecn", "pfc", "offload")))
            self.assertEqual(json.loads(run.stdout)["run"], name)

    def test_an_address_that_cannot_be_used_exits_with_1(self):
        for row in ROWS:
            wrong = ["127.0.0.1:99999"] + ["127.0.0.1:0"] * (row.address != ANY_PORT)
            for address in wrong if row.address else []:
                with self.subTest(f"{row.words}: {address}"):
                    self.assert_fails(sleet(*self.line(row._replace(address=address))), 1, address)

    def test_a_key_file_that_cannot_be_used_exits_with_1(self):
        (self.folder / "damaged").write_text("sleet-key-1:\n")
        (self.folder / "damaged").chmod(0o600)
        for row in FIRST_ROWS:
            if "--key-file" not in self.flags(row) or row.name == "sim":
                continue
            for name, shown in (("damaged", "damaged"), (AWKWARD, "\"'%n\u00e9")):
                with self.subTest(f"{row.name}: {shown}"):
                    run = sleet(*self.line(row, f"--key-file={self.folder / name}"))
                    self.assert_fails(run, 1, "key file", shown)
                    self.assertNotRegex(run.stderr, "[\x1b\x9b\ufffd]")

    def test_json_is_typed_objects_and_ctrl_c_ends_a_server_well(self):
        for row in ROWS:
            if not row.reports:
                continue
            with self.subTest(row.words):
                process = self.start(row, "--json")
                first = process.stdout.readline()
                if row.serves:
                    process.send_signal(signal.SIGINT)
                for line in [first, *process.stdout]:
                    self.assertIn("run" if row.name == "sim" else "type", json.loads(line))
                self.assertEqual((process.wait(PATIENCE_S), process.stderr.read()), (0, b""))

    def test_a_name_neither_steers_the_terminal_nor_spoils_json(self):
        pool = ("--pool", self.names["NODE"], "--timeout=30")
        put = sleet("memory", "put", AWKWARD, "/dev/null", "--json", *pool)
        self.assertEqual(json.loads(put.stdout)["name"], "?\x1b\n\x9b\"'%n\u00e9")
        self.assertIn(f"  {TAMED}\n", sleet("memory", "list", *pool).stdout)

    def test_output_that_is_lost_is_a_failure(self):
        for row in ROWS:
            if row.serves or not row.reports:
                continue
            for redirection in (">/dev/full", "<&- >&-"):
                with self.subTest(f"{row.words} {redirection}"):
                    run = subprocess.run(
                        ["/bin/sh", "-c", f'exec "$@" {redirection}', "sh", SLEET,
                         *self.line(row, "--json")], capture_output=True, text=True,
                        timeout=PATIENCE_S)
                    self.assert_fails(run, 1, "standard output")

    def test_a_server_outlives_the_reader_of_its_output(self):
        for serving, calling in zip(ROWS, ROWS[1:]):
            if not serving.serves or serving.name != calling.name:
                continue
            with self.subTest(serving.name):
                server = self.start(serving, "--json")
                address = json.loads(server.stdout.readline())["address"]
                server.stdout.close()
                self.assertEqual(sleet(*self.line(calling._replace(address=address))).returncode, 0)
                server.terminate()
                self.assert_one_line((server.wait(PATIENCE_S), server.stderr.read().decode()), 1,
                                     "standard output")
