"""`sleet stat` and `sleet top`, on processes that the tests start."""

import fcntl
import json
import os
import pty
import select
import shutil
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

from loopback import SLEET, FolderTest, sleet
from perf_tools import PATIENCE_S, Server
from relay_tools import Node

NOBODY = 65534


def stat(*pids, flags=()):
    run = sleet("stat", "--json", "--interval=100ms", *flags, *map(str, pids))
    assert run.returncode == 0 and not run.stderr, run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()]


class Viewers(FolderTest):
    def await_stat(self, pid, is_wanted):
        """A busy machine may keep a process from answering, or from sending, for a while."""
        give_up_s = time.monotonic() + PATIENCE_S
        while not is_wanted(lines := stat(pid)):
            self.assertLess(time.monotonic(), give_up_s, lines)
        return lines

    def await_state(self, pid, state):
        return self.await_stat(pid, lambda lines: lines[0]["state"] == state)

    def poser(self, manner):
        poser = subprocess.Popen([sys.executable, Path(__file__).with_name("poser.py"), manner],
                                 stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.addCleanup(poser.communicate)
        poser.stdout.readline()
        return poser.pid


class Stat(Viewers):
    def test_a_relayed_transfer_shows_its_rates_and_route(self):
        node = Node([SLEET], "--relay", "--listen=127.0.0.1:0", self.key)
        self.addCleanup(node.close)
        server = self.server(self.key, "--paths=2")
        client = self.client(server.address, "--seconds=100", "--size=64k", "--depth=2", "--verify",
                             "--paths=2", self.key, "--via", node.address)
        client.await_record("interval")
        endpoint, peer = self.await_stat(client.process.pid, lambda lines: len(lines) == 2 and any(
            path["sent_mbit_s"] for path in lines[1]["paths"]))
        self.assertEqual((endpoint["name"], endpoint["rank"]), ("sleet", None))
        self.assertGreater(endpoint["counters"]["messages_sent"], 0)
        self.assertEqual((peer["address"], peer["encrypted"]), (server.address, True))
        self.assertGreater(peer["round_trip_us"] * peer["window_bytes"], 0)
        self.assertEqual({(path["via"], path["destination"]) for path in peer["paths"]},
                         {(node.address, server.address)})
        self.assertNotIn("paths", stat(client.process.pid, flags=["--no-paths"])[-1])
        self.assert_ends_intact(client)

    def test_a_rank_is_shown_when_running_and_stopped_and_not_once_killed(self):
        server = Server(["env", "PMI_RANK=7", SLEET], "--listen=127.0.0.1:0")
        self.addCleanup(server.close)
        pid = server.process.pid
        self.assertEqual([line["pid"] for line in stat(pid, pid)], [pid])
        for number, state in (signal.SIGSTOP, "stopped"), (signal.SIGCONT, "running"):
            server.process.send_signal(number)
            [line] = self.await_state(pid, state)
            self.assertEqual((line["rank"], line["address"]), (7, server.address))
        server.close()
        self.assert_fails(sleet("stat", str(pid)), 1, str(pid))

    def test_the_option_hides_an_endpoint(self):
        self.assert_fails(sleet("stat", str(self.server("--watch=off").process.pid)), 1,
                          "SLEET_WATCH")

    def test_version_1_is_read_and_its_rates_are_worked_out(self):
        pid = self.poser("sound")
        endpoint, peer = self.await_stat(pid, lambda lines: lines[0].get("sent_mbit_s"))
        self.assertEqual(endpoint, {
            "type": "endpoint", "pid": pid, "name": '\x1b[2J"\n\x9bé%s?', "rank": 12,
            "address": "192.0.2.1:9", "state": "running", "sent_mbit_s": 8, "received_mbit_s": 0,
            "loss_percent": None, "peers": 1, "cut_short": False, "memory_bytes": 4096,
            "counters": {"wire_bytes_sent": endpoint["counters"]["wire_bytes_sent"]}})
        self.assertEqual(peer, {
            "type": "peer", "pid": pid, "endpoint": "192.0.2.1:9", "address": "192.0.2.2:7",
            "state": "open", "tenant": 5, "encrypted": True, "shared_memory": False,
            "round_trip_us": 70, "window_bytes": 65536, "in_flight_bytes": 3000,
            "queued_bytes": 100, "packet_bytes": 1472, "paths_working": 1, "paths_in_use": 1,
            "sent_mbit_s": 8, "received_mbit_s": 4, "loss_percent": 2, "paths": [{
                "local_port": 40000, "destination": "192.0.2.2:7", "via": "192.0.2.9:7534",
                "state": "narrow", "round_trip_us": 80, "queue_delay_us": 2, "window_bytes": 3000,
                "packet_bytes": 1300, "sent_mbit_s": 8, "loss_percent": 2}]})
        text = sleet("stat", "--interval=100ms", str(pid)).stdout
        self.assertIn(f'\n?[2J"??é%s?[{pid}] rank 12 on 192.0.2.1:9: ', text)

    def test_reports_that_cannot_be_read_are_named(self):
        for manner, state in (("newer", "incompatible"), ("huge", "unreadable"),
                              ("cut", "unreadable")):
            self.await_state(self.poser(manner), state)

    def test_wrong_command_lines(self):
        for words in ("stat x", "stat 0", "top --interval=1ms", "top --interval=1m",
                      "top --count=0", "stat --sort=size"):
            self.assert_fails(sleet(*words.split()), 2)

    def test_another_user_sees_nothing_and_cannot_open_the_descriptors(self):
        if os.geteuid():
            self.skipTest("needs root")
        self.folder.chmod(0o755)
        program = shutil.copy(SLEET, self.folder)

        def as_user(user):
            return ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]

        server = Server([*as_user(NOBODY - 1), program], "--listen=127.0.0.1:0")
        self.addCleanup(server.close)
        pid = server.process.pid
        for user, status in (NOBODY - 1, 0), (NOBODY, 1), (0, 1):
            run = subprocess.run([*as_user(user), program, "stat", "--interval=100ms", str(pid)],
                                 capture_output=True, text=True, timeout=PATIENCE_S)
            self.assertEqual((run.returncode, server.address in run.stdout), (status, not status))
        run = subprocess.run([*as_user(NOBODY), "ls", f"/proc/{pid}/fd/"], capture_output=True)
        self.assertNotEqual(run.returncode, 0)

    def test_a_process_in_other_namespaces_is_shown_and_is_found_unasked(self):
        apart = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child", "sh", "-ec"]
        if subprocess.run([*apart, "ip link set lo up"], capture_output=True).returncode:
            self.skipTest("cannot make namespaces")
        server = Server([*apart, 'ip link set lo up; exec "$@"', "sh", SLEET],
                        "--listen=127.0.0.1:0")
        self.addCleanup(server.close)
        outer = server.process.pid
        [pid] = subprocess.check_output(["pgrep", "--parent", str(outer)], text=True).split()
        self.assertEqual(self.await_state(pid, "running")[0]["address"], server.address)
        # In there, a search of all processes disturbs no other test.
        inside = subprocess.check_output(["nsenter", f"--target={pid}", "--pid", "--mount", SLEET,
                                          "stat", "--json", "--interval=100ms"], timeout=PATIENCE_S)
        self.assertEqual(json.loads(inside)["pid"], 1)


class Top(Viewers):
    def start(self, pid):
        self.master, self.slave = pty.openpty()
        self.addCleanup(os.close, self.master)
        self.addCleanup(os.close, self.slave)
        self.modes = termios.tcgetattr(self.slave)
        self.resize(10, 200)
        self.top = subprocess.Popen([SLEET, "top", "--interval=100ms", str(pid)], stdin=self.slave,
                                    stdout=self.slave, env=os.environ | {"TERM": "xterm"})
        self.addCleanup(self.top.wait)
        self.addCleanup(self.top.kill)
        self.await_text(b"192.0.2.2:7")

    def resize(self, rows, columns):
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def await_text(self, text):
        seen, give_up_s = b"", time.monotonic() + PATIENCE_S
        while text not in seen:
            self.assertLess(time.monotonic(), give_up_s, seen[-2000:])
            if select.select([self.master], [], [], 1)[0]:
                seen += os.read(self.master, 65536)
        self.assertNotIn(b"\x1b[2J", seen)

    def assert_gives_the_terminal_back(self):
        self.await_text(b"\x1b[?25h\x1b[?1049l")
        self.assertEqual(self.top.wait(PATIENCE_S), 0)
        self.assertEqual(termios.tcgetattr(self.slave), self.modes)

    def test_keys_and_a_resize(self):
        self.start(self.poser("sound"))
        os.write(self.master, b"\n")
        self.await_text(b"wire_bytes_sent")
        os.write(self.master, b"\x1b[F\n")
        self.await_text(b"via 192.0.2.9:7534")
        os.write(self.master, b"s")
        self.await_text(b"by loss")
        for rows, columns, last in (1, 1, b"\x1b[0m1\x1b[m"), (30, 100, b"\x1b[30;1H"):
            self.resize(rows, columns)
            self.top.send_signal(signal.SIGWINCH)
            self.await_text(last)
        os.write(self.master, b"q")
        self.assert_gives_the_terminal_back()

    def test_signals_give_the_terminal_back(self):
        pid = self.poser("sound")
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT:
            self.start(pid)
            self.top.send_signal(number)
            self.assert_gives_the_terminal_back()

    def test_a_pipe_gets_plain_tables(self):
        server = self.server()
        run = sleet("top", "--count=2", "--interval=100ms", str(server.process.pid))
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        self.assertEqual(run.stdout.count(f"[{server.process.pid}] on {server.address}"), 2)
        self.assertNotIn("\x1b", run.stdout)
