"""Real programs, through a forwarder, to servers of our own."""

import csv
import json
import random
import shutil
import subprocess
import sys
import unittest

from perf_tools import PATIENCE_S
from tunnels import TunnelTest


def needs(*programs: str) -> bool:
    return all(shutil.which(program) for program in programs)


def output_of(*command: str) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=PATIENCE_S).stdout


class ClientTest(TunnelTest):
    def serve(self, ready: str, *command: str) -> None:
        """Starts a server, with a free port in place of {port}, and a tunnel to it."""
        self.start_node()
        port = self.reserved_tcp_port()
        server = subprocess.Popen([word.format(port=port) for word in command], text=True,
                                  cwd=self.keys.folder, stdout=subprocess.PIPE,
                                  stderr=subprocess.DEVNULL)
        self.addCleanup(server.communicate)
        self.addCleanup(server.kill)
        assert server.stdout
        self.assertTrue(any(ready in line for line in server.stdout))
        self.start_forwarder(target=f"127.0.0.1:{port}")

    @unittest.skipUnless(needs("curl"), "no curl")
    def test_curl(self) -> None:
        content = random.Random(1).randbytes(3 << 20)
        (self.keys.folder / "file").write_bytes(content)
        self.serve("Serving", sys.executable, "-um", "http.server", "--bind=127.0.0.1", "{port}")
        urls = [f"http://127.0.0.1:{self.port}/file"] * 3
        self.assertTrue(output_of("curl", "-qsSf", "--noproxy", "*", *urls) == content * 3)

    @unittest.skipUnless(needs("iperf3"), "no iperf3")
    def test_iperf3(self) -> None:
        self.serve("listening", *"iperf3 --server --forceflush --bind=127.0.0.1 -p {port}".split())
        end = json.loads(output_of("iperf3", "--json", "--client=127.0.0.1", f"--port={self.port}",
                                   "--parallel=2", "--reverse", "--bytes=16M"))["end"]
        self.assertGreaterEqual(end["sum_received"]["bytes"], 16 << 20)

    @unittest.skipUnless(needs("redis-server", "redis-benchmark", "redis-cli"), "no Redis")
    def test_redis_benchmark(self) -> None:
        self.serve("Ready", "redis-server", "--bind", "127.0.0.1", "--port", "{port}", "--save", "")
        address = ["-h", "127.0.0.1", "-p", str(self.port)]
        table = output_of("redis-benchmark", *address, "--csv", "-t", "incr,get", "-n", "2000")
        self.assertEqual([row[0] for row in csv.reader(table.decode().splitlines())][1:],
                         ["GET", "INCR"])
        self.assertEqual(output_of("redis-cli", *address, "get", "counter:__rand_int__"), b"2000\n")
