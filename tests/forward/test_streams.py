"""A forwarded connection behaves as a direct one would."""

import random
import select
import socket
from concurrent.futures import ThreadPoolExecutor

from loopback import SLEET
from perf_tools import PATIENCE_S
from tunnels import TunnelTest, abort, fill, read_exactly, read_to_end

# The largest window, what may be under way, and generous room for four socket buffers.
MOST_HELD_BYTES = 96 << 20


def send_in_pieces(connection: socket.socket, data: bytes, seed: int) -> None:
    sizes = random.Random(seed)
    rest = memoryview(data)
    while rest:
        rest = rest[connection.send(rest[:sizes.choice((1, 100, 5000, 300000))]):]
    connection.shutdown(socket.SHUT_WR)


class StreamTest(TunnelTest):
    def tearDown(self) -> None:
        self.assert_ends_cleanly(self.forwarder, self.node)

    def assert_exchanges(self, lengths: tuple[int, ...]) -> None:
        ends = [(end, other, random.Random(length + end.fileno()).randbytes(length))
                for length in lengths for pair in [self.stream()]
                for end, other in (pair, pair[::-1])]
        with ThreadPoolExecutor(2 * len(ends)) as threads:
            readers = [threads.submit(read_to_end, other) for _, other, _ in ends]
            for seed, (end, _, data) in enumerate(ends):
                threads.submit(send_in_pieces, end, data, seed)
        for reader, (_, _, data) in zip(readers, ends):
            self.assertTrue(reader.result() == data)
        self.assert_all_freed()
        self.assertEqual(self.counters()["streams_ended"], len(lengths))

    def test_streams_carry_their_own_bytes_both_ways_at_once(self) -> None:
        self.start_both()
        self.assert_exchanges((0, 1, 65536, 65537, 1 << 20, 6 << 20))

    def test_the_same_through_shared_memory(self) -> None:
        self.start_both("--shared-memory=on")
        self.assert_exchanges((1, 4 << 20))

    def test_the_same_through_a_relay(self) -> None:
        relay = self.daemon(SLEET, "node", "--relay", "--listen=127.0.0.1:0", self.keys.flag("own"))
        self.start_node()
        self.start_forwarder(f"--via={relay.await_record('address')['address']}")
        self.assert_exchanges((1, 2 << 20))

    def test_either_end_may_close_its_half_first(self) -> None:
        self.start_both()
        for first, second in self.stream(), self.stream()[::-1]:
            first.sendall(b"question")
            first.shutdown(socket.SHUT_WR)
            self.assertEqual(read_to_end(second), b"question")
            second.sendall(b"answer")
            second.close()
            self.assertEqual(read_to_end(first), b"answer")

    def test_a_reset_arrives_after_the_bytes_before_it(self) -> None:
        self.start_both()
        for first, second in self.stream(), self.stream()[::-1]:
            first.sendall(b"last words")
            abort(first)
            self.assertEqual(read_exactly(second, 10), b"last words")
            self.assert_reset(second)
        self.assert_all_freed()

    def assert_hangs_up(self, connection: socket.socket) -> None:
        poller = select.poll()
        poller.register(connection, select.POLLERR)
        self.assertTrue(poller.poll(PATIENCE_S * 1000))

    def test_a_reset_passes_a_closed_half_and_a_stalled_reader(self) -> None:
        self.start_both()
        client, server = self.stream()
        client.shutdown(socket.SHUT_WR)
        self.assertEqual(server.recv(1), b"")
        abort(client)
        self.assert_hangs_up(server)
        client, server = self.stream()
        fill(server, MOST_HELD_BYTES)
        abort(server)
        self.assert_hangs_up(client)
        self.assert_reset(client)

    def test_a_stalled_reader_stops_its_sender_and_nobody_else(self) -> None:
        self.start_both()
        stalled = [self.stream(), self.stream()[::-1]]
        held = [fill(sender, MOST_HELD_BYTES) for sender, _ in stalled]
        self.assertLess(max(held), MOST_HELD_BYTES)
        self.stream()
        for (sender, reader), length in zip(stalled, held):
            sender.close()
            self.assertEqual(len(read_to_end(reader)), length)

    def test_many_connections_at_once(self) -> None:
        self.start_both()
        clients = [self.connect() for _ in range(300)]
        for number, client in enumerate(clients):
            client.sendall(b"%03d" % number)
        for _ in clients:
            with self.accept() as server:
                server.sendall(read_exactly(server, 3))
        for number, client in enumerate(clients):
            self.assertEqual(read_to_end(client), b"%03d" % number)
