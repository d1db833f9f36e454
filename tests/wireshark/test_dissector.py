"""The dissector under tshark: on a capture of real processes, and on damaged copies of it."""

import os
import random
import socket
import struct
import subprocess
import tempfile
import time
import unittest
from contextlib import ExitStack, closing
from pathlib import Path

from captures import PORT, capturing, dissect, tshark, write_capture
from loopback import SLEET, sleet
from perf_tools import PATIENCE_S, Keys
from relay_tools import Minter, Node

HELLO, CHALLENGE, WELCOME, REFUSAL, RESET = range(0x41, 0x46)
REPORT, REGISTRATION, LINK_QUERY, LINK_STATE, RELAY_PROBE = range(0x50, 0x55)
FRAMES, ENCRYPTED = 0x80, 0xb0
TAGGED, PULL, BODY, CREDIT, WANT, WRITE, READ, ATOMIC, RESULT = range(1, 10)

# The network is the test's own, so these are free.
DIRECT, ADMITTED, SEALED, SEALED_DIRECT = (f"127.0.0.1:{port}" for port in range(7101, 7105))
FIRST, OVER_IPV6 = ("127.0.0.1", 7201), ("::1", 7203)
RELAYS = ["127.0.0.1:7201", "127.0.0.1:7202", "[::1]:7203"]


def run_traffic(address, **variables):
    subprocess.run([os.environ["TRAFFIC"], address], check=True, timeout=PATIENCE_S,
                   env=os.environ | {"SLEET_MTU": "1500"} | variables)


def ask(relay, minter, payload, flags=0):
    with socket.socket(socket.AF_INET6 if ":" in relay[0] else socket.AF_INET,
                       socket.SOCK_DGRAM) as own:
        own.settimeout(PATIENCE_S)
        own.sendto(minter.header(relay, flags=flags) + payload, relay)
        answer = own.recv(2000)
    return answer[answer[1]:]


def make_traffic(folder):
    keys = Keys([SLEET], folder)
    key, minter = keys.flag("blue"), Minter(keys.file("blue"))
    (folder / "nodes").write_text("\n".join(RELAYS[:2]))
    with ExitStack() as cleanup:
        for relay in RELAYS:
            cleanup.enter_context(closing(Node([SLEET], "--relay", key, f"--listen={relay}",
                                               "--workers=1", f"--nodes={folder / 'nodes'}")))
        run_traffic(DIRECT)
        routed = {"SLEET_KEY_FILE": str(keys.file("blue")), "SLEET_VIA": ",".join(RELAYS[:2])}
        run_traffic(ADMITTED, SLEET_PROTECTION="admit", **routed)
        run_traffic(SEALED, **routed)
        run_traffic(SEALED_DIRECT, SLEET_KEY_FILE=str(keys.file("blue")))
        once = ("--count=1", "--paths=1")
        sleet("ping", RELAYS[0], *once, "--wait=20s")
        # This waits in vain. The relay has reported by the time that it answers the query below.
        sleet("trace", RELAYS[1], key, f"--via={RELAYS[0]},@nowhere", *once, "--wait=100ms")
        ask(OVER_IPV6, minter, struct.pack("!B15xQ39x", RELAY_PROBE, 77), flags=1)
        query = struct.pack("!B15xQ884x", LINK_QUERY, 88)
        assert any(ask(FIRST, minter, query)[1] or time.sleep(0.1) for _ in range(10 * PATIENCE_S))
    return int.from_bytes(minter.key_id, "big")


def with_checksum(packet):
    crc = 0xffffffff
    for byte in packet:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82f63b78 * (crc & 1)
    return packet + struct.pack("!I", crc ^ 0xffffffff)


def frames_packet(frames):
    body = bytes.fromhex(frames)
    return with_checksum(struct.pack("!BBHIQH", 0x87, 3, 2, 1 << 31, 0xabc, 22 + len(body)) + body)


# What a network without faults need not bring about, as docs/wire.md lays it out.
RARE = [(frames_packet(frames), fields) for frames, fields in [
    ("04 00000063", {"probe.acknowledged": 99, "urgency": 3, "backlog": 1, "path": 3,
                     "floor_distance": 2, "number": 1 << 31, "id": 0xabc, "length": 27}),
    ("03 01 02 0000000000000009 00010000 0001 0002 0003 00000007 000003e8 00000001 0002 "
     "00000005 0003  80 0006 010000000000",
     {"ack.sent_ns": 9, "flight_credit": 65536, "ack.marked": 1, "ack.duplicates": 2,
      "ack.drops": 3, "ack.sample": 7, "ack.held_ns": 1000, "ack.first": [1, 5],
      "ack.count": [2, 3], "pace.rate": 1 << 40}),
    ("01 0a 0000 000000000001 04 10 0000000000100000",
     {"message.kind": CREDIT, "message.scarce": 1, "message.total": 1 << 20}),
    ("01 0b 0000 000000000002 05 10 0000000000000400 ee",
     {"message.kind": WANT, "message.for_atomic": 1, "message.total": 1024, "rest": b"\xee"}),
    ("9f 0002 abcd  05 000000000008", {"rest": b"\xab\xcd", "close.sequence": 8}),
]]


class DissectorTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.real, cls.made = Path(folder.name) / "real.pcapng", Path(folder.name) / "made.pcap"
        with capturing(cls.real):
            cls.key_id = make_traffic(Path(folder.name))
        cls.packets = dissect(cls.real)

    def find(self, fields, packets=None):
        found = [packet for packet in packets or self.packets if packet.has(fields)]
        self.assertTrue(found, fields)
        return found

    def dissect_whole(self, payloads, *options, **layout):
        write_capture(self.made, [(payload, len(payload)) for payload in payloads], **layout)
        return dissect(self.made, *options)

    def samples(self):
        """The shortest real datagram of each shape, and the rare ones."""
        shapes = {}
        for packet in sorted(self.packets, key=lambda packet: -len(packet["udp.payload"][0])):
            names = ("type", "frame", "message.kind", "extension", "srou.family")
            shapes[tuple(frozenset(packet.get(name, [])) for name in names)] = packet
        return [packet["udp.payload"][0] for packet in shapes.values()] + [raw for raw, _ in RARE]

    def test_all_real_packets_are_recognized_and_understood(self):
        wrong = ('udp && !sleet && !(udp contains "marker of the") || sleet.malformed || '
                 'sleet.bad_checksum || sleet.cut || sleet.rest || srou.options || _ws.lua.error')
        self.assertEqual(tshark(self.real, "-Y", wrong), "")

    def test_a_connection_from_hello_to_reset(self):
        hello = self.find({"type": HELLO, "udp.dstport": 7101, "version": 1, "receiver_id": 0,
                           "cookie.issued_ns": 0, "packet_limit": 1472})[0]
        [caller] = hello["sender_id"]
        answer = {"receiver_id": caller, "port": 7101}
        repeated = self.find({"type": HELLO, "sender_id": caller})[-1]
        self.find({"type": CHALLENGE, "cookie.proof": repeated["cookie.proof"], **answer})
        welcome = self.find({"type": WELCOME, "host": ["127.0.0.1"], "features": 3, **answer})[0]
        joined = welcome["sender_id"][0] >> 24 << 24 | caller >> 40
        self.find({"type": FRAMES, "id": joined, "number": 0})
        self.find({"id": joined, "frame": 5})
        self.find({"type": RESET, "id": joined})
        self.find({"frame": 3, "ack.first": 0})

    def test_operations_directly_and_through_relays(self):
        for way in {"srou.length": None}, {"srou.segments_left": 0}:
            packets = self.find(way)
            for fields in (
                    {"message.kind": TAGGED, "message.tag": 0x1122334455667788,
                     "message.data": 0xda7a, "message.channel": 2, "message.ordered": 1,
                     "piece.payload": b"over every path"},
                    {"message.tag": 9, "message.length": 100000, "message.eager_length": 65536},
                    {"message.kind": PULL, "message.length": 100000},
                    {"message.kind": WRITE, "message.key": 0x5eed, "message.offset": 40,
                     "message.length": 7, "piece.payload": b"written"},
                    {"message.kind": READ, "message.offset": 41, "message.length": 4},
                    {"message.kind": RESULT, "message.outcome": 0, "piece.payload": b"ritt"},
                    {"message.kind": RESULT, "message.outcome": 3},
                    {"message.kind": ATOMIC, "message.function": 3, "message.type": 8,
                     "message.fetches": 1, "piece.payload": struct.pack("<Q", 5)}):
                self.find(fields, packets)
            self.assert_long_message_is_whole(packets)

    def assert_long_message_is_whole(self, packets):
        rebuilt = bytearray(100000)
        for packet in packets:
            offsets, payloads = (iter(packet.get(name, []))
                                 for name in ("piece.offset", "piece.payload"))
            pieces = [frame for frame in packet.get("frame", []) if frame in (1, 2)]
            for index, frame in enumerate(pieces):
                kind, length = packet["message.kind"][index], packet["piece.length"][index]
                start = (next(offsets) if frame == 2 else 0) + 65536 * (kind == BODY)
                payload = next(payloads) if length else b""
                if kind == BODY or kind == TAGGED and payload != b"over every path":
                    rebuilt[start:start + length] = payload
        self.assertTrue(rebuilt == bytes(index % 251 for index in range(100000)))

    def test_routing_headers_hop_by_hop(self):
        route = {"srou.key_id": self.key_id, "srou.segment": [ADMITTED, RELAYS[1], RELAYS[0]],
                 "srou.length": 49, "srou.retraced": 0}
        first = self.find({**route, "srou.segments_left": 2, "srou.next": RELAYS[0], "type": HELLO,
                           "srou.source": "0.0.0.0:0", "udp.dstport": FIRST[1]})[0]
        source = f"127.0.0.1:{first['udp.srcport'][0]}"
        self.find({**route, "srou.next": RELAYS[1], "srou.source": source, "udp.dstport": 7202})
        self.find({**route, "srou.next": ADMITTED, "srou.source": source, "udp.dstport": 7102})
        self.find({"srou.segment": [source, *RELAYS[:2]], "srou.retraced": 1, "type": CHALLENGE})

    def test_keys(self):
        for port, mode in (7102, 1), (7103, 0):
            self.find({"type": WELCOME, "port": port, "noise.mode": mode, "extension": 3,
                       "seal.key_id": self.key_id})
        self.find({"type": REFUSAL, "refusal": 4, "port": FIRST[1]})
        for way in {"srou.next": SEALED}, {"udp.dstport": 7104}:
            sealed = self.find({"type": ENCRYPTED, **way})
            self.find({"number": 0}, sealed)
            self.assertGreater(sum(packet["length"][0] for packet in sealed), 100000)
            self.assertTrue(all("tag" in packet and "frame" not in packet for packet in sealed))

    def test_what_relays_speak(self):
        name = "@c4101d"  # the hash of "nowhere"
        self.find({"type": HELLO, "srou.segment": [RELAYS[1], name, RELAYS[0]]})
        self.find({"type": REPORT, "report.reason": 2, "report.hop": 1, "report.relay": RELAYS[0],
                   "report.subject": name})
        self.find({"type": REGISTRATION, "srou.segment": [RELAYS[0]]})
        self.find({"type": RELAY_PROBE, "query.id": 77, "srou.family": 2, "srou.report_after": 1,
                   "srou.segment": [RELAYS[2]]})
        self.find({"type": REPORT, "report.reason": 0, "report.relay": RELAYS[2],
                   "report.quote": struct.pack("!B15xQ", RELAY_PROBE, 77)})
        self.find({"type": LINK_QUERY, "query.id": 88, "query.page": 0})
        self.find({"type": LINK_STATE, "query.id": 88, "links": 1, "link": [RELAYS[1]]})

    def test_rare_frames_and_a_wrong_checksum(self):
        damaged = RARE[0][0][:-1] + b"\0"
        packets = self.dissect_whole([raw for raw, _ in RARE] + [damaged], one_flow=True)
        self.assertEqual(["bad_checksum" in packet for packet in packets], [False] * 5 + [True])
        for packet, (_, fields) in zip(packets, RARE):
            self.find(fields, [packet])

    def test_a_run_is_split_whatever_it_holds(self):
        samples = [raw for raw in self.samples() if len(raw) < 1000]
        twice = [packet["type"] for packet in self.dissect_whole(raw * 2 for raw in samples)]
        once = [packet["type"] for packet in self.dissect_whole(samples)]
        self.assertEqual(sorted(twice), sorted(2 * once))
        self.assertLessEqual({HELLO, RESET, REPORT, LINK_STATE, ENCRYPTED}, set(sum(once, [])))

    def test_other_traffic_is_left_alone(self):
        draw = random.Random(1)
        strangers = [bytes([first]) + draw.randbytes(length) for first in range(256)
                     for length in (0, 12, 62, 99, 1199)]
        write_capture(self.made, [(payload, len(payload)) for payload in strangers])
        self.assertEqual(tshark(self.made, "-Y", "sleet || srou || _ws.lua.error"), "")

    def test_a_short_snapshot_is_enough(self):
        payloads = {packet["udp.payload"][0] for packet in self.packets
                    if not 100 < packet.get("length", [0])[0] < 1200}
        write_capture(self.made, [(raw, min(len(raw), 128)) for raw in payloads])
        self.assertEqual(tshark(self.made, "-Y", "!sleet.type || sleet.malformed"), "")

    def test_no_cut_or_hostile_packet_makes_it_throw(self):
        draw, datagrams = random.Random(2), []
        for raw in (sample[:3000] for sample in self.samples()):
            for length in range(1, min(len(raw), 200), 3):
                datagrams += [(raw, length), (raw[:length], length)]
            for _ in range(40):
                changed = bytearray(raw)
                for _ in range(draw.randint(1, 4)):
                    changed[draw.randrange(min(len(raw), 120))] = draw.choice(
                        [0, 1, 2, 0x80, 0xff, draw.randrange(256)])
                datagrams.append((bytes(changed), len(raw)))
        write_capture(self.made, datagrams)
        thrown = "_ws.lua.error || _ws.short || _ws.unreassembled || _ws.malformed.expert"
        fields = ["-T", "fields", "-e", "_ws.col.Protocol", "-e", "_ws.col.Info"]
        self.assertEqual(tshark(self.made, "-Y", f"({thrown}) && (sleet || srou || _ws.lua)"), "")
        # Told that all of it is Sleet's, it gets to see what the heuristic turns away.
        lines = tshark(self.made, "-o", "udp.try_heuristic_first:FALSE", "-d",
                       f"udp.port=={PORT},sleet", "-Y", f"!({thrown})", *fields).splitlines()
        self.assertEqual([line.split("\t")[0] for line in lines], ["Sleet"] * len(datagrams))
        for finding in "[Malformed]", "[Cut short]", "[Wrong CRC]":
            self.assertTrue(any(finding in line for line in lines), finding)
