"""What the tests of probes and measured routes share. Everything is on loopback."""

import json

from loopback import SLEET, FolderTest, sleet
from perf_tools import Perf, Record
from relay_tools import Node


class Ping(Perf):
    subcommand = "ping"


class OverlayTest(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.listing = self.folder / "nodes"
        self.listing.touch()

    def node(self, *flags: str) -> Node:
        node = Node([SLEET], "--relay", "--listen=127.0.0.1:0", self.key,
                    f"--nodes={self.listing}", *flags)
        self.addCleanup(node.close)
        return node

    def follow(self, address: str, *flags: str) -> Ping:
        """A ping that goes on, and prints each choice of routes."""
        ping = Ping([SLEET], address, self.key, "--via=auto", "--count=1000", "--paths=1", *flags)
        self.addCleanup(ping.close)
        return ping

    def probe(self, command: str, address: str, *flags: str) -> list[Record]:
        """The paths of a run that must succeed."""
        run = sleet(command, address, "--json", "--count=3", "--interval=10ms", "--wait=20", *flags)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        *paths, summary = map(json.loads, run.stdout.splitlines())
        self.assertTrue(all(route["works"] for route in summary["routes"]))
        return paths
