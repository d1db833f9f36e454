"""`--via auto` where hosts cannot all reach one another."""

import os
import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path

from auto_scenarios import CLIENT, SERVER, await_routes, drop, start_overlay
from fabric_tools import Fabric
from perf_scenarios import Run
from perf_tools import Keys

FABRIC = Fabric("auto")


@unittest.skipUnless(FABRIC.usable(), "no fabric can be built here")
class LabTest(unittest.TestCase):
    def test_a_transfer_starts_where_only_two_relays_in_a_row_work(self) -> None:
        sleet = os.environ["SLEET"]
        with tempfile.TemporaryDirectory() as folder, ExitStack() as cleanup:
            cleanup.callback(FABRIC.run, "down")
            run = Run(FABRIC, Path(sleet), Keys([sleet], Path(folder)), cleanup)
            server, flags = start_overlay(run, relays=2)
            for sender, receiver in ((CLIENT, SERVER), (CLIENT, 3), (2, SERVER)):
                drop(run, sender, receiver, 100)
            client = run.client(server, 0.3, *flags, "--size=64k", "--depth=2")
            self.assertEqual(await_routes(client, bool),
                             {f"{FABRIC.address(2)}:7534,{FABRIC.address(3)}:7534"})
            self.assertGreater(client.summary()["messages"], 0)
