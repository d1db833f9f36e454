"""`sleet node` on loopback, as its operator and its tenants meet it."""

import socket
import subprocess

from loopback import SLEET, FolderTest, sleet
from perf_tools import PATIENCE_S
from relay_tools import Minter, Node

CHAIN = """[blue]
key-file = blue.key
[function count]
type = meter
[function tap]
type = mirror
file = tap.pcap
max-size = 256KiB
[binding watched]
route = @count, @tap, {onward}
"""


class NodeTest(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.minter = Minter(self.keys.file("blue"))

    def relay(self, *arguments: str, listen: str = "127.0.0.1:0") -> Node:
        node = Node([SLEET], "--relay", f"--listen={listen}", *arguments)
        self.addCleanup(node.close)
        return node

    def config(self, text: str) -> str:
        (self.folder / "node.ini").write_text(text)
        return f"--config={self.folder / 'node.ini'}"

    def bound_socket(self, host: str) -> socket.socket:
        own = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
        self.addCleanup(own.close)
        own.settimeout(PATIENCE_S)
        own.bind((host, 0))
        return own

    def test_wrong_command_lines(self) -> None:
        here = "--listen=127.0.0.1:0"
        self.assert_fails(sleet("node", here), 2, "--relay")
        self.assert_fails(sleet("node", "--relay", here), 2, "needs a key")
        self.assert_fails(sleet("node", "--relay", here, "--insecure"), 2, "needs a key")
        self.assert_fails(sleet("node", "--forward", "--listen=192.0.2.1:0"), 2, "--insecure")
        self.assert_fails(sleet("node", "--relay", here, self.key, "--workers=65"), 2, "--workers")
        self.assert_fails(sleet("node", "--relay", here, self.config("[a]\nkey-file = none\n")), 1,
                          "node.ini: line 2: cannot find")
        self.assert_fails(sleet("node", "--relay", here, "--config=/dev/zero"), 1, "16 MiB")

    def test_a_second_node_cannot_share_the_port(self) -> None:
        first = self.relay(self.key, "--workers=2")
        self.assert_fails(sleet("node", "--relay", self.key, f"--listen={first.address}"), 1,
                          "in use")

    def test_workers_with_and_without_offload(self) -> None:
        relays = [self.relay(self.key, "--workers=3"), self.relay(self.key, "--offload=off")]
        summary = self.assert_serves(self.server(self.key), self.key, "--size=64k", "--depth=8",
                                     f"--via={relays[0].address},{relays[1].address}")
        for relay in relays:
            self.assertGreater(relay.count("output", "bytes"), summary["messages"] * 65536)
            relay.process.terminate()
            self.assertEqual(relay.finish(), (0, ""))
            self.assertEqual(relay.records[-1]["type"], "counters")

    def test_marks_are_kept(self) -> None:
        for host, listen, level, mark, ask in (
                ("127.0.0.1", "127.0.0.1:0", socket.IPPROTO_IP, socket.IP_TOS, socket.IP_RECVTOS),
                ("::1", "[::1]:0", socket.IPPROTO_IPV6, socket.IPV6_TCLASS,
                 socket.IPV6_RECVTCLASS)):
            relay, own = (host, self.relay(self.key, listen=listen).port), self.bound_socket(host)
            own.setsockopt(level, ask, 1)
            for value in (0, 0x02, 0xb9, 0x2b):
                own.setsockopt(level, mark, value)
                own.sendto(self.minter.header(relay, own.getsockname()[:2]) + b"cargo", relay)
                packet, notes, _, _ = own.recvmsg(2000, 100)
                self.assertEqual((packet[packet[1]:], notes[0][2][0]), (b"cargo", value))

    def test_the_port_is_shared_by_kind_of_packet(self) -> None:
        node, own = self.relay(self.key), self.bound_socket("127.0.0.1")
        relay = ("127.0.0.1", node.port)
        own.sendto(b"\x41 a hello that is cut short", relay)
        own.sendto(self.minter.header(relay) + b"\x41 and a routed one", relay)
        own.sendto(self.minter.header(relay, flags=1) + b"\x54" * 63, relay)
        report, sender = own.recvfrom(2000)
        self.assertEqual((report[report[1]:][:3], sender), (b"\x50\0\1", relay))
        self.assertEqual(node.count("input", "packets"), 1)

    def test_a_binding_chains_a_meter_and_a_mirror(self) -> None:
        onward = self.relay(self.key)
        node = self.relay(self.config(CHAIN.format(onward=onward.address)))
        self.assert_serves(self.server(self.key), self.key, "--depth=2",
                           f"--via={node.address},@Watched")
        node.reload()
        node.process.terminate()
        self.assertEqual(node.finish(), (0, ""))
        count, tap = (node.records[-1]["functions"][name] for name in ("count", "tap"))
        self.assertGreater(count["bytes"], 1 << 20)
        self.assertGreater(count["reply_packets"], 0)
        self.assertGreater(onward.count("output", "bytes"), 1 << 20)
        self.assertGreater(tap["missed_file_full"], 0)

        capture = (self.folder / "tap.pcap").read_bytes()
        self.assertLessEqual(len(capture), 256 * 1024)
        shown = subprocess.run(["tcpdump", "-nvr", "-"], input=capture, capture_output=True,
                               check=True).stdout.decode()
        self.assertEqual(shown.count(f"> 127.0.0.1.{node.port}: UDP"), tap["packets"])
        self.assertNotIn("bad cksum", shown)

    def test_a_mirror_spares_another_file(self) -> None:
        before = self.keys.file("blue").read_text()
        config = self.config("[function tap]\ntype = mirror\nfile = blue.key\n")
        self.assert_fails(sleet("node", "--relay", "--listen=127.0.0.1:0", config), 1, "line 1",
                          "other than")
        self.assertEqual(self.keys.file("blue").read_text(), before)

    def test_reload(self) -> None:
        blue = "[blue]\nkey-file = blue.key\n"
        node, server = self.relay(self.config(blue)), self.server(self.key)
        route = (self.key, f"--via={node.address}", "--size=64k", "--depth=2")
        flow = self.client(server.address, *route, "--seconds=100", "--verify")
        server.await_record("started")
        self.config(blue + "allow = 127.0.0.0/33\n")
        self.assertIn("line 3", node.reload("not_reloaded")["detail"])
        self.config(blue + "allow = 127.0.0.1\n[binding past]\nroute = direct\n")
        self.assertEqual(node.reload()["names"], 1)
        self.assert_ends_intact(flow)

        elsewhere = self.server(self.key, listen="127.0.0.2:0")
        self.assert_one_line(self.client(elsewhere.address, *route, "--timeout=2s").finish(), 1,
                             node.address, "may not go to", elsewhere.address)
        self.config("# nobody")
        node.reload()
        relay, own = ("127.0.0.1", node.port), self.bound_socket("127.0.0.1")
        own.sendto(self.minter.header(relay, own.getsockname()), relay)
        self.assertTrue(any(node.count("token", "dropped_unknown_key") for _ in range(10000)))

    def test_a_section_may_speak_for_the_nodes_own_key(self) -> None:
        node = self.relay(self.key, self.config("[blue]\nkey-file = blue.key\nweight = 2\n"))
        self.assertEqual(list(node.counters()["tenants"]), ["blue"])
        self.config("# nobody")
        node.reload()
        self.assertEqual(list(node.counters()["tenants"]), ["(key-file)"])

    def test_the_key_file_may_be_a_pipe(self) -> None:
        piped = ["bash", "-c", 'exec "$@" --key-file=<(cat "$0")', str(self.keys.file("blue"))]
        node = Node([*piped, SLEET], "--relay", "--listen=127.0.0.1:0")
        self.addCleanup(node.close)
        self.assert_serves(self.server(self.key), self.key, f"--via={node.address}")

    def test_a_failing_route_names_its_hop(self) -> None:
        first, second, server = self.relay(self.key), self.relay(self.key), self.server(self.key)
        client = self.client(server.address, self.key, "--timeout=2s",
                             f"--via={first.address},{second.address},@nowhere")
        self.assert_one_line(client.finish(), 1, second.address, "no binding or function")
