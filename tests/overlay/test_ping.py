"""`sleet ping` and `sleet trace`."""

import os
import pty
import select
import signal
import socket
import subprocess
import termios
import threading
import time

from loopback import SLEET, sleet
from overlay import OverlayTest
from perf_tools import PATIENCE_S


class PingTest(OverlayTest):
    def assert_ends(self, address: str, route: str, reason: str, key: str = "") -> None:
        """Waits longer only if the machine was too busy for the answers to come."""
        for wait in ("100ms", "5s"):
            run = sleet("ping", address, key or self.key, f"--via={route}", "--count=1",
                        f"--wait={wait}")
            if reason in run.stderr:
                break
        self.assertEqual((run.returncode, run.stderr), (1, f"sleet: route {route} {reason}\n"))

    def test_each_route_and_source_port_has_a_row(self) -> None:
        server, relay = self.server(self.key), self.node().address
        paths = self.probe("ping", server.address, self.key, "--via=direct", f"--via={relay}")
        self.assertEqual([path["route"] for path in paths], 4 * ["direct"] + 4 * [relay])
        self.assertEqual(len({path["source_port"] for path in paths}), 4)
        for path in paths:
            self.assertEqual((path["sent"], path["answered"], path["loss_percent"]), (3, 3, 0))
            self.assertTrue(0 < path["min_us"] <= path["mean_us"] <= path["max_us"])
        self.assert_serves(server, self.key)

    def test_no_key_is_needed_on_the_direct_route(self) -> None:
        for target in (self.server(), self.server(self.key), self.node()):
            self.assertEqual(self.probe("ping", target.address)[0]["answered"], 3)

    def test_trace_times_each_hop_to_an_endpoint_or_a_node(self) -> None:
        relays = [self.node().address, self.node().address]
        for target in (self.server(self.key), self.node()):
            [path] = self.probe("trace", target.address, self.key, f"--via={','.join(relays)}")
            self.assertEqual([(hop["address"], hop["answered"]) for hop in path["hops"]],
                             [(address, 3) for address in [*relays, target.address]])

    def test_trace_shows_the_relays_inside_a_binding_and_a_refusal(self) -> None:
        server, inner, config = self.server(self.key), self.node(), self.folder / "node.ini"
        config.write_text(f"[blue]\nkey-file = blue.key\nallow = 127.0.0.1/32\n"
                          f"[binding west]\nroute = {inner.address}\n")
        outer = self.node(f"--config={config}").address
        [path] = self.probe("trace", server.address, self.key, f"--via={outer},@West")
        self.assertEqual(path["route"], f"{outer},@West")
        self.assertEqual([hop["address"] for hop in path["hops"]],
                         [outer, inner.address, server.address])
        barred = self.server(self.key, listen="127.0.0.2:0").address
        self.assert_ends(barred, outer, f"ends at hop 1: {outer} may not go to {barred}")

    def test_loss_and_delay_are_those_of_the_path(self) -> None:
        host, port = self.server().address.split(":")
        front, address = self.silent_socket()
        front.settimeout(PATIENCE_S)

        def pass_every_other() -> None:
            with socket.socket(type=socket.SOCK_DGRAM) as back:
                for number in range(4):
                    hello, source = front.recvfrom(2000)
                    if number % 2 == 0:
                        time.sleep(0.02)
                        back.sendto(hello, (host, int(port)))
                        front.sendto(back.recv(2000), source)

        threading.Thread(target=pass_every_other, daemon=True).start()
        [path] = self.probe("ping", address, "--count=4", "--paths=1", "--wait=1")
        self.assertEqual(path["loss_percent"], 50)
        self.assertGreater(path["min_us"], 20000)

    def test_a_route_that_cannot_work_names_its_hop(self) -> None:
        server, relay, silent = self.server(self.key).address, self.node().address, \
            self.silent_socket()[1]
        self.assert_ends(silent, "direct", f"ends before hop 1: {silent} does not answer")
        self.assert_ends(server, silent, f"ends before hop 1: {silent} does not answer")
        self.assert_ends(server, f"{relay},{silent}",
                         f"ends after hop 1, {relay}: {silent} does not answer")
        self.assert_ends(server, f"{relay},@Nowhere",
                         f"ends at hop 1: {relay} has no binding or function @Nowhere")

    def test_a_wrong_key_is_named_with_its_hop(self) -> None:
        red = self.keys.flag("red")
        server, relay, other = self.server(red).address, self.node().address, self.node(red).address
        self.assert_ends(server, "direct", f"ends at hop 1: {server} does not hold this key")
        self.assert_ends(server, relay, f"ends at hop 2: {server} does not hold this key")
        self.assert_ends(server, relay, f"ends at hop 1: {relay} does not hold this key", red)
        self.assert_ends(server, f"{relay},{other}",
                         f"ends at hop 2: {other} does not hold this key")

    def test_a_pipe_gets_one_plain_table(self) -> None:
        run = sleet("ping", self.server().address, "--count=1", "--paths=2", "--wait=20")
        self.assertRegex(run.stdout, r"\A Port Route +Sent +Lost +Least +Mean +Most +Jitter\n"
                                     r"( *\d+ direct +1 +0\.0%( +[\d.]+ [num]?s){3} +-\n){2}\Z")

    def test_a_terminal_is_redrawn_until_an_interrupt(self) -> None:
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        termios.tcsetwinsize(terminal, (24, 80))
        with subprocess.Popen([SLEET, "ping", self.server().address, "--count=100", "--wait=20"],
                              stdout=terminal) as ping:
            shown = b""
            while shown.count(b"\033[6A") < 2 and select.select([screen], [], [], PATIENCE_S)[0]:
                shown += os.read(screen, 4096)
            ping.send_signal(signal.SIGINT)
        self.assertGreaterEqual(shown.count(b"Jitter"), 2)
        self.assertEqual(ping.returncode, 0)

    def test_wrong_command_lines(self) -> None:
        silent = self.silent_socket()[1]
        for flags, words in ((["--count=0"], "--count"), (["--interval=1ms"], "from 10ms"),
                             (["--paths=33"], "1 to 32"), (["more"], "one too many"),
                             (["--via=127.0.0.1:1"], "needs --key-file"),
                             (["--via=auto"], "needs --key-file"),
                             ([self.key, f"--via={silent}"], "cannot also be a relay"),
                             ([self.key, "--via=auto", "--via=direct"], "auto alone"),
                             ([f"--nodes={self.listing}"], "for --via auto")):
            self.assert_fails(sleet("trace", silent, *flags), 2, words)
        self.assert_fails(sleet("ping"), 2, "HOST[:PORT]")
        self.assert_fails(sleet("ping", silent, f"--key-file={self.listing}"), 1, "key file")
