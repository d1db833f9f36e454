"""Servers and clients that come late, crowd each other, stop and die."""

import signal
import socket
import time

from loopback import SLEET, LoopbackTest, sleet
from perf_tools import Perf, Server, cpu_seconds


class ServingTest(LoopbackTest):
    def long_test(self, server: Server, *arguments: str) -> Perf:
        """A client in mid-test, with so few bytes under way that it leaves others some time."""
        client = self.client(server.address, "--seconds", "100", "--test", "latency", *arguments)
        server.await_record("started")
        return client

    def test_default_port(self) -> None:
        server = Server([SLEET])
        self.addCleanup(server.close)
        self.assertEqual(server.address, "127.0.0.1:7533")
        summary = self.client("127.0.0.1", "--seconds", "0.1").summary()
        self.assertEqual(summary["server"], server.address)

    def test_server_that_starts_late_is_reached(self) -> None:
        address = self.reserved_address()
        host, port = address.split(":")
        placeholder = self.enterContext(socket.socket(type=socket.SOCK_DGRAM))
        placeholder.bind((host, int(port)))
        client = self.client(address, "--seconds", "0.1", "--verify")
        placeholder.settimeout(20)
        placeholder.recv(1)
        placeholder.close()
        time.sleep(0.5)
        self.server(listen=address)
        self.assertGreater(client.summary()["messages"], 0)

    def test_unreachable_server_is_named(self) -> None:
        _, address = self.silent_socket()
        self.assert_fails(sleet("perf", address, "--timeout", "300ms"), 1, address)

    def test_variable_overrides_the_shorter_timeout(self) -> None:
        _, address = self.silent_socket()
        start = time.monotonic()
        self.assert_fails(sleet("perf", address, SLEET_TIMEOUT="300ms"), 1, address)
        self.assertLess(time.monotonic() - start, 9)

    def test_busy_server_says_so_and_carries_on(self) -> None:
        server = self.server()
        first = self.long_test(server)
        self.assert_fails(sleet("perf", server.address), 1, server.address, "busy", "try again in")
        self.assertGreater(first.await_record("interval")["messages"], 0)
        self.assertIsNone(first.process.poll())

    def test_killed_clients_give_way_long_before_the_timeout(self) -> None:
        server = self.server("--timeout", "10m")
        for test in ("bandwidth", "rate"):
            client = self.long_test(server, "--test", test)
            time.sleep(0.2)
            client.process.kill()
        self.assert_serves(server)
        self.assert_stops_cleanly(server)

    def test_killed_client_is_given_up_with_nobody_waiting(self) -> None:
        server = self.server("--timeout", "1s")
        self.long_test(server, "--test", "bandwidth").process.kill()
        failure = server.await_record("failed")
        self.assertIn(failure["client"], failure["detail"])
        self.assert_serves(server)

    def test_stopped_client_is_not_dead(self) -> None:
        server = self.server()
        client = self.client(server.address, "--seconds", "0.5", "--verify")
        server.await_record("started")
        client.process.send_signal(signal.SIGSTOP)
        time.sleep(2.5)
        client.process.send_signal(signal.SIGCONT)
        self.assertGreater(client.summary()["messages"], 0)

    def test_stopped_client_learns_that_it_lost_its_place(self) -> None:
        server = self.server()
        client = self.long_test(server)
        client.process.send_signal(signal.SIGSTOP)
        self.assert_serves(server)
        client.process.send_signal(signal.SIGCONT)
        self.assert_one_line(client.finish(), 1, "another was waiting")

    def test_killed_server_is_named(self) -> None:
        server = self.server()
        client = self.long_test(server, "--timeout", "1s")
        server.process.kill()
        self.assert_one_line(client.finish(), 1, server.address)

    def test_restarted_server_fails_the_old_test_and_serves_a_new_one(self) -> None:
        server = self.server(listen=self.reserved_address())
        client = self.long_test(server, "--timeout", "10m")
        client.await_record("interval")
        server.process.kill()
        server.finish()
        successor = self.server(listen=server.address)
        self.assert_one_line(client.finish(), 1, server.address)
        self.assert_serves(successor)

    def test_signals_stop_the_server_and_its_client_is_told(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            with self.subTest(number):
                server = self.server()
                client = self.long_test(server, "--timeout", "10m")
                server.process.send_signal(number)
                self.assertEqual(server.finish(), (0, ""))
                self.assert_one_line(client.finish(), 1, server.address, "stopping")

    def test_limits_are_stated_and_kept(self) -> None:
        server = self.server("--max-size", "1k", "--max-seconds", "2")
        [stated] = server.records
        self.assertEqual((stated["max_size"], stated["max_seconds"]), (1024, 2))
        self.assert_fails(sleet("perf", server.address, "--size=1025", "--seconds=1"), 1,
                          "--max-size", "1024 bytes")
        self.assert_fails(sleet("perf", server.address, "--size=1", "--seconds=3"), 1,
                          "--max-seconds", "2.00 s")
        self.assert_serves(server, "--size", "1k")

    def test_idle_server_sleeps(self) -> None:
        server = self.server()
        self.assert_serves(server, "--test", "latency")
        before = cpu_seconds(server.process.pid)
        time.sleep(1)
        self.assertLess(cpu_seconds(server.process.pid) - before, 0.1)
