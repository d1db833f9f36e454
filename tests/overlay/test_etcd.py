"""Nodes found through a real etcd, over TLS with client certificates."""

import base64
import http.client
import json
import shutil
import ssl
import subprocess
import time
import unittest
from collections.abc import Callable
from typing import Any

from auto_scenarios import await_routes
from loopback import SLEET, sleet
from overlay import OverlayTest
from perf_tools import PATIENCE_S
from relay_tools import Node

PREFIX = "/sleet/nodes/"


def encode(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


@unittest.skipUnless(shutil.which("etcd"), "no etcd; see scripts/install-packages servers")
class EtcdTest(OverlayTest):
    def setUp(self) -> None:
        super().setUp()
        self.certify("ca")
        self.certify("member", "-CA", "ca.pem", "-CAkey", "ca.key",
                     "-addext", "subjectAltName=IP:127.0.0.1")
        self.port = self.reserved_tcp_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.flags = [f"--nodes={self.url}", f"--etcd-ca={self.folder}/ca.pem",
                      f"--etcd-cert={self.folder}/member.pem",
                      f"--etcd-key={self.folder}/member.key"]

    def certify(self, name: str, *flags: str) -> None:
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/O={name}", "-days", "1",
                        "-keyout", f"{name}.key", "-out", f"{name}.pem", *flags],
                       cwd=self.folder, check=True, capture_output=True)

    def start_etcd(self, data: str) -> subprocess.Popen[bytes]:
        peer = f"http://127.0.0.1:{self.reserved_tcp_port()}"
        etcd = subprocess.Popen(
            ["etcd", f"--data-dir={data}", f"--listen-client-urls={self.url}",
             f"--advertise-client-urls={self.url}", f"--listen-peer-urls={peer}",
             f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}",
             "--heartbeat-interval=10", "--election-timeout=100", "--client-cert-auth",
             "--trusted-ca-file=ca.pem", "--cert-file=member.pem", "--key-file=member.key"],
            cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(etcd.wait)
        self.addCleanup(etcd.kill)
        self.await_entries(lambda entries: True)
        return etcd

    def call(self, path: str, **request: str) -> Any:
        context = ssl.create_default_context(cafile=self.folder / "ca.pem")
        context.load_cert_chain(self.folder / "member.pem", self.folder / "member.key")
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=context,
                                                 timeout=PATIENCE_S)
        try:
            connection.request("POST", f"/v3/{path}", json.dumps(request))
            answer = connection.getresponse()
            if answer.status != 200:
                raise ConnectionError(answer.read())
            return json.load(answer)
        finally:
            connection.close()

    def await_entries(self, condition: Callable[[set[str]], bool]) -> None:
        deadline, found = time.monotonic() + PATIENCE_S, ""
        while time.monotonic() < deadline:
            try:
                answer = self.call("kv/range", key=encode(PREFIX), range_end=encode("/sleet/o"))
                entries = {base64.b64decode(entry["key"]).decode().removeprefix(PREFIX)
                           for entry in answer.get("kvs", [])}
                if condition(entries):
                    return
                found = str(entries)
            except OSError as error:
                found = str(error)
            time.sleep(0.05)
        self.fail(f"etcd gave {found}")

    def test_routes_adapt_through_an_outage_and_entries_come_and_go(self) -> None:
        etcd = self.start_etcd("first")
        server = self.server(self.key)
        lasting, leaving, dying = (self.node(*self.flags) for _ in range(3))
        everyone = {lasting.address, leaving.address, dying.address}
        self.await_entries(lambda entries: entries == everyone)
        self.assert_stops_cleanly(leaving)
        self.call("kv/deleterange", key=encode(PREFIX + lasting.address))
        self.await_entries(lambda entries: entries == everyone - {leaving.address})
        client = self.client(server.address, self.key, "--via=auto", *self.flags, "--seconds=100",
                             "--verify", "--size=1k", "--depth=1")
        await_routes(client, lambda routes: {lasting.address, dying.address} <= routes)

        etcd.kill()
        etcd.wait()
        assert client.process.stderr
        self.assertRegex(client.process.stderr.readline(), "etcd at .*the known nodes .2.$")
        dying.process.kill()
        self.assertIn(lasting.address, await_routes(client, lambda r: dying.address not in r))

        self.start_etcd("second, and empty")
        self.await_entries(lambda entries: entries == {lasting.address})
        self.assertIn("can be read again", client.process.stderr.readline())
        self.assert_ends_intact(client)
        choices = [record for record in client.records if record["type"] == "routes"]
        self.assertIn(lasting.address, str(choices[-1]))

    def test_strangers_wrong_entries_and_a_dead_node_leave_the_direct_route(self) -> None:
        self.start_etcd("data")
        dead = self.node(*self.flags)
        self.await_entries(lambda entries: entries == {dead.address})
        dead.process.kill()
        self.certify("stranger")
        self.call("kv/put", key=encode(PREFIX + "nonsense"))
        address = self.server(self.key).address
        two_members = f"--nodes=https://127.0.0.1:{self.reserved_tcp_port()},{self.url}"
        pings = [(self.follow(address, *flags), words) for flags, words in (
            ([*self.flags, f"--etcd-ca={self.folder}/stranger.pem"], "certificate problem"),
            (self.flags[:2], f"etcd at {self.url}: "),
            ([*self.flags, two_members], "1 of etcd's entries name no usable address"))]
        for ping, words in pings:
            assert ping.process.stderr
            self.assertTrue(any(words in line for line in ping.process.stderr), words)
            await_routes(ping, lambda routes: routes == {"direct"})
        self.await_entries(lambda entries: entries == {"nonsense"})

    def test_a_relay_takes_its_directory_from_its_configuration(self) -> None:
        self.start_etcd("data")
        config = self.folder / "node.ini"
        config.write_text(f"[service links]\nnodes = {self.url}\netcd-ca = ca.pem\n"
                          "etcd-cert = member.pem\netcd-key = member.key\nadvertise = 127.0.0.2\n")
        node = Node([SLEET], "--relay", "--listen=127.0.0.1:0", self.key, f"--config={config}")
        self.addCleanup(node.close)
        self.await_entries(lambda entries: entries == {f"127.0.0.2:{node.port}"})

    def test_wrong_settings(self) -> None:
        ping = ["ping", self.silent_socket()[1], self.key, "--via=auto", *self.flags]
        self.assert_fails(sleet(*ping, f"--nodes=http://127.0.0.1:{self.port}"), 2, "https://")
        self.assert_fails(sleet(*ping, f"--nodes=etcd://127.0.0.1:{self.port}"), 2, "HOST:PORT")
        self.assert_fails(sleet(*ping, f"--etcd-ca={self.folder}/none"), 1, "cannot read")
