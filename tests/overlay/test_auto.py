"""`--via auto` with a file of nodes."""

import socket

from auto_scenarios import await_routes
from bench import await_condition
from forward_tools import Daemon
from loopback import SLEET, sleet
from overlay import OverlayTest
from perf_tools import PATIENCE_S


class AutoTest(OverlayTest):
    def test_a_transfer_follows_the_file_and_outlives_a_relay(self) -> None:
        server, first, second = self.server(self.key), self.node(), self.node()
        self.listing.write_text(f"{first.address}\n")
        client = self.client(server.address, self.key, "--via=auto", f"--nodes={self.listing}",
                             "--seconds=100", "--verify", "--size=1k", "--depth=1")
        await_routes(client, lambda routes: first.address in routes)
        self.listing.write_text(f"{second.address}\n")
        await_routes(client, lambda routes: second.address in routes)
        self.assertNotIn(first.address, str(client.records[-1]))
        second.process.kill()
        await_routes(client, lambda routes: routes == {"direct"})
        self.assert_ends_intact(client)
        await_condition(lambda: first.counters()["services"]["links"]["nodes"] == 1,
                        "the relay followed the file")

    def test_a_forwarder_chooses_routes_to_a_node_that_is_on_the_list(self) -> None:
        node, relay = self.node("--forward"), self.node()
        self.listing.write_text(f"{node.address}\n{relay.address}\n")
        with socket.create_server(("127.0.0.1", 0)) as target:
            target.settimeout(PATIENCE_S)
            forwarder = Daemon([SLEET, "forward", node.address, self.key, "--via=auto", "-L",
                                f"127.0.0.1:0:127.0.0.1:{target.getsockname()[1]}",
                                f"--nodes={self.listing}"])
            self.addCleanup(forwarder.close)
            self.assertNotIn(node.address, str(forwarder.await_record("routes")["routes"]))
            port = int(forwarder.await_record("target")["address"].split(":")[1])
            with socket.create_connection(("127.0.0.1", port), PATIENCE_S) as near:
                near.sendall(b"!")
                with target.accept()[0] as far:
                    self.assertEqual(far.recv(1), b"!")

    def test_a_wrong_file_is_named_and_the_old_list_stands(self) -> None:
        server, relay = self.server(self.key), self.node()
        own = self.folder / "own"
        own.write_text(relay.address)
        ping = self.follow(server.address, f"--nodes={own}")
        await_routes(ping, lambda routes: relay.address in routes)
        own.write_text("# two on a line\n127.0.0.1:1 127.0.0.1:2\n")
        assert ping.process.stderr
        self.assertRegex(ping.process.stderr.readline(), "line 2: write one HOST.*nodes .1.$")
        ping.process.terminate()
        self.assertIn(relay.address, str(ping.summary()["routes"]))

    def test_an_empty_file_is_remarked_on(self) -> None:
        run = sleet("ping", self.server(self.key).address, self.key, "--via=auto", "--count=1",
                    "--wait=20", f"--nodes={self.listing}")
        self.assert_one_line((run.returncode, run.stderr), 0, "lists no nodes")
        self.assertRegex(run.stdout, r"\ARoutes to \S+: direct \(")

    def test_a_file_that_cannot_be_used_fails_at_the_start(self) -> None:
        address = self.silent_socket()[1]
        self.listing.write_text("#" * 70000)
        for place, words in ((self.listing, "longer than 64 KiB"), (self.folder, "plain file"),
                             (self.folder / "none", "No such file"),
                             (self.keys.file("blue"), "this is a key")):
            self.assert_fails(sleet("ping", address, self.key, "--via=auto",
                                    SLEET_NODES=str(place)), 1, words)
