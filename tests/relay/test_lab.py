"""Relays between the lab's hosts: NAT, IPv6, ECN, spines and a relay's death. None judges speed."""

import os
import subprocess
import unittest
from contextlib import ExitStack

from bench import SPINES, Bench, await_condition
from fabric_tools import Fabric
from perf_tools import Keys, Server
from relay_tools import Node

for inherited in [name for name in os.environ if name.startswith("SLEET_")]:
    del os.environ[inherited]


@unittest.skipUnless(Fabric("relays").usable(), "network namespaces cannot be made here")
class RelayTest(unittest.TestCase):
    def setUp(self) -> None:
        cleanup = ExitStack()
        self.addCleanup(cleanup.close)
        self.fabric = Fabric("relays")
        cleanup.callback(self.fabric.run, "down")
        self.bench = Bench(self.fabric, cleanup, [os.environ["SLEET"]])
        self.key = Keys(self.bench.sleet, self.bench.new_folder()).flag("own")

    def relay(self, host: int) -> Node:
        """On every address of its host, and the default port."""
        node = Node(self.fabric.on(host, *self.bench.sleet), "--relay", self.key)
        self.addCleanup(node.close)
        return node

    def inside(self, node: str, *command: str) -> None:
        subprocess.run(["ip", "netns", "exec", f"{self.fabric.name}-{node}", *command], check=True)

    def hide_behind_nat(self, host: int) -> None:
        """Its leaf gives each flow a random port, and lets in nothing but that flow's replies."""
        self.inside(f"l{host % 2}", "nft", f"""add table ip nat
            add chain ip nat out {{ type nat hook postrouting priority 100; }}
            add rule ip nat out iifname h{host} snat to 198.18.{host % 2}.1 fully-random
            add chain ip nat in {{ type filter hook forward priority 0; }}
            add rule ip nat in oifname h{host} ct state new drop""")

    def transfer(self, via: str) -> dict[str, float]:
        return self.bench.transfer(self.key, f"--via={via}", "--seconds=0.2", "--depth=2")

    def test_behind_nat_at_a_relays_second_address(self) -> None:
        self.bench.up("clos hosts=3", flags=[self.key])
        self.inside("h2", "ip", "address", "add", "198.18.0.77/32", "dev", "eth0")
        self.inside("l0", "ip", "route", "add", "198.18.0.77", "dev", "h2")
        self.hide_behind_nat(0)
        self.relay(2)
        self.transfer("198.18.0.77")

    def test_two_hosts_behind_nat_meet(self) -> None:
        self.fabric.run("up clos hosts=3")
        self.hide_behind_nat(0)
        self.hide_behind_nat(1)
        relay, via = self.relay(2), self.fabric.address(2)
        self.bench.server = Server(self.fabric.on(1, *self.bench.sleet), self.key, f"--via={via}")
        self.addCleanup(self.bench.server.close)
        await_condition(lambda: relay.count("local", "registrations") > 0, "the server registered")
        self.transfer(via)
        self.assertGreater(relay.count("route", "to_registered"), 500)

    def test_ipv6(self) -> None:
        self.bench.up("pair family=ipv6", flags=[self.key])
        relay = self.relay(1)
        self.transfer(f"[{self.fabric.address(1)}]")
        self.assertGreater(relay.count("output", "bytes"), 1 << 20)

    def test_marks_from_before_the_relay_reach_the_receiver(self) -> None:
        self.bench.up("clos hosts=3", flags=[self.key])
        self.inside("l0", "nft", """add table ip marks
            add chain ip marks transit { type filter hook forward priority 0; }
            add rule ip marks transit iifname h0 numgen inc mod 20 0 ip ecn set ce""")
        self.relay(2)
        self.assertGreater(self.transfer(self.fabric.address(2))["packets_marked"], 0)

    def test_every_spine_is_used_and_a_relay_may_die(self) -> None:
        self.bench.up("clos hosts=5", flags=[self.key])
        relays = [self.relay(host) for host in (2, 4)]
        flow = self.bench.start_flow(self.key, f"--via={self.fabric.address(2)}",
                                     f"--via={self.fabric.address(4)}")
        self.bench.await_bulk([*SPINES, "leaf0>host2", "leaf0>host4"])
        relays[0].process.kill()
        self.bench.await_messages()
        self.bench.end_flow(flow)

    def test_a_host_with_no_route_says_so(self) -> None:
        self.bench.up("clos hosts=3", flags=[self.key])
        self.inside("h2", "ip", "route", "add", "unreachable", self.fabric.address(1))
        self.relay(2)
        client = self.bench.start(self.key, f"--via={self.fabric.address(2)}", "--timeout=1s")
        status, errors = client.finish()
        self.assertEqual(status, 1)
        self.assertRegex(errors, f"{self.fabric.address(2)}.*has no route to")
