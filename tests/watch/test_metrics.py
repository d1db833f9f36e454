"""`sleet node --metrics`, on loopback."""

import http.client
import re
import shutil
import socket
import subprocess
from contextlib import closing, suppress
from pathlib import Path

from loopback import SLEET, FolderTest, sleet
from perf_tools import PATIENCE_S
from relay_tools import Node

CONFIG = """
[service metrics]
metrics = 127.0.0.1:0
[blue]
key-file = blue.key
allow = 127.0.0.0/8
[function count]
type = meter
"""


class Metrics(FolderTest):
    def setUp(self):
        super().setUp()
        config = self.folder / "node.conf"
        config.write_text(CONFIG)
        self.node = Node([SLEET], "--relay", "--forward", "--memory=1MiB", "--listen=127.0.0.1:0",
                         f"--config={config}")
        self.addCleanup(self.node.close)
        [self.port] = [line["port"] for line in self.node.records if line["type"] == "metrics"]

    def ask(self, method="GET", path="/metrics"):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, PATIENCE_S)) as connection:
            connection.request(method, path)
            answer = connection.getresponse()
            return answer.status, answer.read().decode()

    def connect(self):
        connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE_S)
        self.addCleanup(connection.close)
        return connection

    def samples(self):
        status, page = self.ask()
        self.assertEqual(status, 200)
        return {name: int(value) for name, value in re.findall(r"(?m)^(sleet\S+) (\S+)$", page)}

    def test_promtool_accepts_them(self):
        if not shutil.which("promtool"):
            self.skipTest("promtool is missing; see scripts/install-promtool")
        run = subprocess.run(["promtool", "check", "metrics"], input=self.ask()[1], text=True,
                             capture_output=True, timeout=PATIENCE_S)
        self.assertEqual((run.returncode, run.stdout, run.stderr), (0, "", ""))

    def test_they_follow_the_traffic_and_cover_every_counter(self):
        self.assertEqual(self.samples()["sleet_relay_output_bytes_total"], 0)
        self.assert_serves(self.server(self.key), self.key, "--size=64k", "--depth=2", "--via",
                           f"{self.node.address},@count")
        samples = self.samples()
        for name in ("sleet_relay_output_bytes_total",
                     'sleet_relay_tenant_bytes_total{tenant="blue"}',
                     'sleet_relay_function_bytes_total{function="count"}'):
            self.assertGreater(samples[name], 65536)
        self.assertEqual(samples['sleet_memory_tenant_quota_bytes{tenant="blue"}'], 1 << 20)
        self.assertEqual(samples["sleet_forward_streams_open"], 0)
        self.assertIn("sleet_endpoint_wire_sent_bytes_total", samples)
        self.assertNotIn("untyped", self.ask()[1])

        def numbers(table):
            return sum(numbers(value) for value in table.values()) if isinstance(table, dict) else 1

        # The line's type stands for the release's metric.
        self.assertEqual(len(samples), numbers(self.node.counters()))
        self.node.process.terminate()
        self.assertEqual(self.node.finish(), (0, ""))

    def test_other_requests_are_refused(self):
        self.assertEqual(self.ask("HEAD"), (200, ""))
        self.assertEqual(self.ask(path="/")[0], 404)
        self.assertEqual(self.ask("DELETE")[0], 501)
        for request in (b"GET /metrics HTTP/1.1\r\nLong: " + b"x" * 9000, b"\xff\0 junk\r\n\r\n",
                        b"GET /metrics HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n"):
            connection = self.connect()
            connection.sendall(request)
            with suppress(ConnectionResetError):
                self.assertRegex(connection.recv(100), rb"HTTP/1.. 4")
        self.assertEqual(self.ask()[0], 200)

    def test_a_crowd_of_silent_callers_keeps_nobody_out(self):
        descriptors = Path(f"/proc/{self.node.process.pid}/fd")
        before = len(list(descriptors.iterdir()))
        for _ in range(80):
            self.connect().sendall(b"GET /met")
        self.assertEqual(self.ask()[0], 200)
        self.assertLessEqual(len(list(descriptors.iterdir())), before + 65)

    def test_an_address_that_cannot_be_used_is_named(self):
        for address, status, words in ((f"127.0.0.1:{self.port}", 1, "in use"),
                                       ("9534", 1, "no port")):
            self.assert_fails(sleet("node", "--listen=127.0.0.1:0", "--metrics", address), status,
                              "--metrics", words)
