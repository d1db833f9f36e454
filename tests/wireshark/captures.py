"""Makes captures, of real traffic or of given bytes, and has tshark read them."""

import contextlib
import re
import socket
import struct
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

from perf_tools import PATIENCE_S

DISSECTOR = Path(__file__).resolve().parents[2] / "wireshark/sleet.lua"
PORT = 7301  # of datagrams that were never sent


@contextlib.contextmanager
def capturing(path: Path):
    def await_marker(marker: bytes) -> None:
        deadline_s = time.monotonic() + PATIENCE_S
        while not path.exists() or marker not in path.read_bytes():
            assert time.monotonic() < deadline_s and dumpcap.poll() is None, "nothing is captured"
            own.sendto(marker, own.getsockname())
            time.sleep(0.05)

    command = ["dumpcap", "-q", "-i", "lo", "-f", "udp", "-B", "32", "-a", "duration:200", "-w"]
    with subprocess.Popen([*command, path]) as dumpcap, \
            socket.socket(type=socket.SOCK_DGRAM) as own:
        try:
            own.bind(("127.0.0.1", 0))
            await_marker(b"marker of the start")
            yield
            await_marker(b"marker of the end")
        finally:
            dumpcap.terminate()


def write_capture(path: Path, datagrams, one_flow: bool = False) -> None:
    """Each is its payload, and how much of that was captured."""
    with path.open("wb") as file:
        file.write(struct.pack("<IHHiIII", 0xa1b2c3d4, 2, 4, 0, 0, 1 << 18, 228))
        for index, (payload, captured) in enumerate(datagrams):
            source = 0x7f000001 + (0 if one_flow else index)
            head = struct.pack("!BxH4xBBxxIIHHHxx", 0x45, 28 + len(payload), 64, 17, source,
                               0x7f000001, PORT + 1, PORT, 8 + len(payload))
            file.write(struct.pack("<4I", index, 0, 28 + captured, 28 + len(payload)))
            file.write(head + payload[:captured])


def tshark(path: Path, *options: str) -> str:
    # A port that the kernel chose may be some other protocol's.
    done = subprocess.run(["tshark", "-n", "-r", path, "-X", f"lua_script:{DISSECTOR}", "-o",
                           "udp.try_heuristic_first:TRUE", *options], check=True, text=True,
                          capture_output=True, timeout=4 * PATIENCE_S)
    assert "Lua" not in done.stderr, done.stderr
    return done.stdout


class Packet(dict):
    """For each field of a packet, of its routing header and of UDP, the list of its values."""

    def add(self, layer):
        for field in layer.iter("field"):
            name = field.get("name").removeprefix("sleet.")
            value = field.get("show", "")
            if name in ("piece.payload", "udp.payload", "report.quote", "rest"):
                value = bytes.fromhex(field.get("value"))
            elif re.fullmatch(r"0|[1-9]\d*|0x\w+", value):
                value = int(value, 0)
            self.setdefault(name, []).append(value)

    def has(self, fields: dict) -> bool:
        """Each is one of the field's values, the list of them all, or None for no such field."""
        return all(value == self.get(name) or value in self.get(name, [])
                   for name, value in fields.items())


def dissect(path: Path, *options: str) -> list[Packet]:
    packets = []
    for datagram in ElementTree.fromstring(tshark(path, "-T", "pdml", *options)):
        udp, header = datagram.find("proto[@name='udp']"), []
        for layer in datagram:
            if layer.get("name") == "srou":
                header = [layer]
            elif layer.get("name") == "sleet":
                packets.append(Packet())
                for part in udp, *header, layer:
                    packets[-1].add(part)
    return packets
