"""What the tests of the command share. Every endpoint that they open or call is on loopback."""

import os
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from perf_tools import PATIENCE_S, Keys, Perf, Record, Server

SLEET = os.environ["SLEET"]

for inherited in [name for name in os.environ if name.startswith("SLEET_")]:
    del os.environ[inherited]
os.environ["SLEET_INTERFACE"] = "lo"
os.environ["SLEET_SHARED_MEMORY"] = "off"


def sleet(*arguments: str, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([SLEET, *arguments], capture_output=True, text=True, errors="replace",
                          timeout=PATIENCE_S, env=os.environ | variables)


class LoopbackTest(unittest.TestCase):
    def server(self, *arguments: str, listen: str = "127.0.0.1:0") -> Server:
        server = Server([SLEET], "--listen", listen, *arguments)
        self.addCleanup(server.close)
        return server

    def client(self, *arguments: str) -> Perf:
        client = Perf([SLEET], *arguments)
        self.addCleanup(client.close)
        return client

    def silent_socket(self) -> tuple[socket.socket, str]:
        """A socket of our own that answers nothing, and its address."""
        silent = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.addCleanup(silent.close)
        silent.bind(("127.0.0.1", 0))
        return silent, f"127.0.0.1:{silent.getsockname()[1]}"

    def reserved_address(self) -> str:
        """Stays free while nobody listens on it: we hold its port on 127.0.0.1, which keeps off
        those who bind to any address, and its host is made from that port, so no other has it."""
        port = self.silent_socket()[0].getsockname()[1]
        return f"127.77.{port >> 8}.{port & 255}:{port}"

    def reserved_tcp_port(self) -> int:
        """A port of 127.0.0.1 that the kernel hands to nobody else. It refuses connections until a
        server that sets SO_REUSEADDR listens there."""
        reserved = socket.socket()
        self.addCleanup(reserved.close)
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        return int(reserved.getsockname()[1])

    def assert_serves(self, server: Server, *arguments: str) -> Record:
        summary = self.client(server.address, "--seconds", "0.1", "--verify", *arguments).summary()
        self.assertGreater(summary["messages"], 0)
        return summary

    def assert_ends_intact(self, client: Perf) -> None:
        """Ends a long test, whose client reports only if all that it sent was right."""
        client.process.terminate()
        self.assertEqual(client.finish(), (1, "sleet: interrupted\n"))
        self.assertGreater(client.records[-1]["messages"], 0)

    def assert_stops_cleanly(self, server: Server) -> None:
        server.process.terminate()
        self.assertEqual(server.finish(), (0, ""))

    def assert_one_line(self, ending: tuple[int, str], status: int, *words: str) -> None:
        self.assertRegex(ending[1], r"\Asleet: [^\n]+\n\Z")
        for word in words:
            self.assertIn(word, ending[1])
        self.assertEqual(ending[0], status, ending[1])

    def assert_fails(self, run: subprocess.CompletedProcess[str], status: int, *words: str) -> None:
        self.assert_one_line((run.returncode, run.stderr), status, *words)
        self.assertEqual(run.stdout, "")


class FolderTest(LoopbackTest):
    """Has a scratch folder, with the key of a tenant "blue"."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.keys = Keys([SLEET], self.folder)
        self.key = self.keys.flag("blue")
