"""What the tests of forwarding share. Every socket that they open or call is on loopback."""

import signal
import socket
import struct
import time
from collections.abc import Callable

from forward_tools import Daemon
from loopback import SLEET, FolderTest
from perf_tools import PATIENCE_S, Record

socket.setdefaulttimeout(PATIENCE_S)


def read_to_end(connection: socket.socket) -> bytes:
    return b"".join(iter(lambda: connection.recv(1 << 20), b""))


def read_exactly(connection: socket.socket, length: int) -> bytes:
    received = bytearray()
    while len(received) < length and (part := connection.recv(length - len(received))):
        received += part
    return bytes(received)


def abort(connection: socket.socket) -> None:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def fill(connection: socket.socket, most_bytes: int) -> int:
    """Sends zeros until nothing more is taken, and returns how many were."""
    sent = 0
    connection.settimeout(0.2)
    try:
        while sent < most_bytes:
            sent += connection.send(bytes(1 << 18))
    except TimeoutError:
        pass
    connection.settimeout(PATIENCE_S)
    return sent


def port_of(bound: socket.socket) -> int:
    return int(bound.getsockname()[1])


class TunnelTest(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.target = self.listener()

    def listener(self, host: str = "127.0.0.1", port: int = 0) -> socket.socket:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=512)
        self.addCleanup(listener.close)
        return listener

    def daemon(self, *command: str) -> Daemon:
        daemon = Daemon(command)
        self.addCleanup(daemon.close)
        return daemon

    def start_node(self, *flags: str, listen: str = "127.0.0.1:0", program: str = SLEET,
                   prefix: tuple[str, ...] = ()) -> None:
        self.node = self.daemon(*prefix, program, "node", "--forward", f"--listen={listen}",
                                self.keys.flag("own"), *flags)
        self.node_address: str = self.node.await_record("address")["address"]

    def start_forwarder(self, *flags: str, target: str = "", tenant: str = "own",
                        prefix: tuple[str, ...] = ()) -> int:
        """Returns its port."""
        target = target or f"127.0.0.1:{port_of(self.target)}"
        self.forwarder = self.daemon(*prefix, SLEET, "forward", "-L", f"127.0.0.1:0:{target}",
                                     self.node_address, self.keys.flag(tenant), *flags)
        self.port = int(self.forwarder.await_record("address")["address"].rsplit(":", 1)[1])
        return self.port

    def start_both(self, *flags: str) -> None:
        self.start_node(*flags)
        self.start_forwarder(*flags)

    def connect(self, port: int = 0, host: str = "127.0.0.1") -> socket.socket:
        client = socket.create_connection((host, port or self.port))
        self.addCleanup(client.close)
        return client

    def accept(self, target: socket.socket | None = None) -> socket.socket:
        server = (target or self.target).accept()[0]
        self.addCleanup(server.close)
        return server

    def stream(self, port: int = 0) -> tuple[socket.socket, socket.socket]:
        """The two ends of a connection that has carried a byte each way."""
        client, server = self.connect(port), self.accept()
        self.assert_carries(client, server)
        return client, server

    def assert_carries(self, one: socket.socket, other: socket.socket) -> None:
        for sender, receiver in (one, other), (other, one):
            sender.sendall(b"x")
            self.assertEqual(receiver.recv(2), b"x")

    def assert_reset(self, connection: socket.socket) -> None:
        self.assertRaises(ConnectionResetError, read_to_end, connection)

    def assert_refused(self, cause: int, words: str) -> None:
        with self.assertRaises(ConnectionResetError):
            self.connect().recv(1)
        self.assert_reported(cause, words)

    def assert_reported(self, cause: int, words: str) -> None:
        report = self.forwarder.await_record("reason")
        self.assertIn(words, report["reason"])
        self.assertEqual(report["cause"], cause)

    def assert_soon(self, condition: Callable[[], object]) -> None:
        deadline_s = time.monotonic() + PATIENCE_S
        while not condition():
            self.assertLess(time.monotonic(), deadline_s)
            time.sleep(0.01)

    def counters(self) -> Record:
        self.node.process.send_signal(signal.SIGUSR1)
        counters: Record = self.node.await_record("services")["services"]["forward"]
        return counters

    def assert_all_freed(self) -> None:
        self.assert_soon(lambda: self.counters()["streams_open"] == 0)

    def assert_ends_cleanly(self, *daemons: Daemon) -> None:
        """Under a sanitizer, this finds leaks too."""
        for daemon in daemons:
            daemon.process.terminate()
            self.assertEqual(daemon.finish(), (0, ""))
