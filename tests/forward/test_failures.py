"""Whatever fails, the TCP program sees a reset, the user a reason, and the rest goes on."""

import os
import resource
import signal
import time

from forward_tools import Daemon
from loopback import sleet
from tunnels import TunnelTest, port_of

NOT_ALLOWED, LOOKUP, CONNECT, STOPPING, CONNECTION = 4, 5, 6, 7, 8
IDLE_S = 5
MOCK_NODE = os.environ["MOCK_NODE"]


def leave_descriptors(daemon: Daemon, count: int) -> None:
    used = {int(name) for name in os.listdir(f"/proc/{daemon.process.pid}/fd")}
    limit = sorted(set(range(max(used) + count + 2)) - used)[count]
    hard = resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE)[1]
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (limit, hard))


class RefusalTest(TunnelTest):
    def test_a_closed_port(self) -> None:
        self.start_node()
        self.start_forwarder(target=f"127.0.0.1:{self.reserved_tcp_port()}")
        self.assert_refused(CONNECT, "Connection refused")
        self.assert_ends_cleanly(self.forwarder, self.node)

    def test_a_wrong_key(self) -> None:
        self.start_node()
        self.start_forwarder(tenant="stranger")
        self.assert_refused(CONNECTION, "key")

    def test_each_tenant_has_its_own_prefixes_and_can_be_revoked(self) -> None:
        def configure(**allowed: str) -> str:
            settings = {tenant: f"allow = {prefix}" for tenant, prefix in allowed.items()}
            return self.keys.tenants_flag(**settings).replace("--tenants", "--config")

        self.start_node(configure(blue="127.0.0.1/32", red="127.0.0.2/32"), program=MOCK_NODE)
        port = port_of(self.target)
        for host in "127.0.0.1", "[::ffff:127.0.0.1]", "one.test", "2130706433":
            self.start_forwarder(tenant="red", target=f"{host}:{port}")
            self.assert_refused(NOT_ALLOWED, "does not allow")
        self.assertEqual(self.counters()["streams_refused"], 4)
        self.start_forwarder(tenant="blue")
        blue = self.stream()
        other = self.listener("127.0.0.2")
        self.start_forwarder(tenant="red", target=f"both.test:{port_of(other)}")
        red = self.connect(), self.accept(other)
        self.assert_carries(*red)
        configure(blue="127.0.0.1/32")
        self.node.process.send_signal(signal.SIGHUP)
        self.assert_reset(red[1])
        self.assert_carries(*blue)


class NameTest(TunnelTest):
    def setUp(self) -> None:
        super().setUp()
        self.start_node(program=MOCK_NODE)

    def test_an_unknown_name(self) -> None:
        self.start_forwarder(target="nobody.test:1")
        self.assert_refused(LOOKUP, "cannot resolve 'nobody.test'")

    def test_the_next_address_is_tried(self) -> None:
        second = self.listener("127.0.0.2", self.reserved_tcp_port())
        self.start_forwarder(target=f"both.test:{port_of(second)}")
        self.assert_carries(self.connect(), self.accept(second))

    def test_a_lookup_that_hangs_holds_up_nothing(self) -> None:
        self.start_forwarder(target="slow.test:1")
        for _ in range(100):
            self.connect()
        self.assert_soon(lambda: self.counters()["streams_open"] == 100)
        self.start_forwarder(target=f"one.test:{port_of(self.target)}")
        self.stream()
        self.assert_ends_cleanly(self.node)


class EndingTest(TunnelTest):
    def start_node(self, *flags, listen=None, **more) -> None:
        super().start_node(*flags, listen=listen or self.reserved_address(), **more)

    def test_a_killed_node_resets_both_ends_and_its_successor_serves(self) -> None:
        self.start_both()
        client, server = self.stream()
        self.node.close()
        self.assert_reset(server)
        self.start_node(listen=self.node_address)
        self.stream()
        self.assert_reset(client)
        self.assert_reported(CONNECTION, self.node_address)
        self.assert_ends_cleanly(self.forwarder, self.node)

    def test_a_stopped_node_says_so_and_its_successor_serves(self) -> None:
        self.start_both()
        client, server = self.stream()
        self.assert_ends_cleanly(self.node)
        self.assert_reset(client)
        self.assert_reset(server)
        self.assert_reported(STOPPING, "the node is stopping")
        self.start_node(listen=self.node_address)
        self.stream()

    def test_a_forwarder_that_was_idle_finds_its_node_or_a_successor(self) -> None:
        self.start_both()
        steady_port = self.port
        self.start_both()
        for port in steady_port, self.port:
            for end in self.stream(port):
                end.close()
        time.sleep(IDLE_S + 0.3)
        self.node.close()
        self.start_node(listen=self.node_address)
        for port in steady_port, self.port:
            self.stream(port)
        self.assert_ends_cleanly(self.forwarder)

    def test_a_killed_forwarder_resets_both_ends_and_is_forgotten(self) -> None:
        self.start_node("--timeout=1s")
        self.start_forwarder()
        client, server = self.stream()
        self.forwarder.close()
        self.assert_reset(client)
        self.assert_reset(server)
        self.assert_all_freed()
        self.assert_ends_cleanly(self.node)

    def test_a_node_that_stands_still_resets_its_streams_when_it_wakes(self) -> None:
        self.start_node()
        self.start_forwarder("--timeout=1s")
        client, server = self.stream()
        self.node.process.send_signal(signal.SIGSTOP)
        self.assert_reset(client)
        self.node.process.send_signal(signal.SIGCONT)
        self.stream()
        self.assert_reset(server)


class DescriptorTest(TunnelTest):
    def test_a_forwarder_lets_connections_wait(self) -> None:
        self.start_both()
        leave_descriptors(self.forwarder, 1)
        first = self.stream()
        waiting = self.connect()
        self.assertIn("Too many open files", self.forwarder.errors.get(timeout=30))
        time.sleep(0.15)
        self.assert_carries(*first)
        for end in first:
            end.close()
        self.assert_carries(waiting, self.accept())

    def test_a_node_refuses_with_the_reason(self) -> None:
        self.start_both()
        self.counters()
        leave_descriptors(self.node, 1)
        first = self.stream()
        self.assert_refused(CONNECT, "Too many open files")
        for end in first:
            end.close()
        self.assert_all_freed()
        self.stream()


class CommandLineTest(TunnelTest):
    def test_faults_are_named(self) -> None:
        rule = "-L0:127.0.0.1:1"
        for arguments, words in ((["127.0.0.1:1"], "say what to forward"), ([rule], "one node"),
                                 (["-L"], "needs a value"), (["-L", "1:::1:2"], "brackets"),
                                 ([rule] * 257, "at most 256")):
            self.assert_fails(sleet("forward", *arguments), 2, words)
        taken = f"-L{port_of(self.target)}:127.0.0.1:1"
        self.assert_fails(sleet("forward", taken, "127.0.0.1:1"), 1, "already in use")

    def test_several_rules_on_loopback_of_both_families(self) -> None:
        try:
            second = self.listener("::1", self.reserved_tcp_port())
        except OSError:
            self.skipTest("no IPv6")
        self.start_node(listen="[::1]:0")
        self.start_forwarder("--interface=::1", "-L", f"0:[::1]:{port_of(second)}")
        ipv4, ipv6 = (self.forwarder.await_record("address")["address"] for _ in range(2))
        port = int(ipv4.removeprefix("127.0.0.1:"))
        self.assertEqual(ipv6, f"[::1]:{port}")
        for host in "127.0.0.1", "::1":
            self.assert_carries(self.connect(port, host), self.accept(second))
        self.stream()
