"""Runs `sleet node` from Python, and makes packets for it by the documented formats alone."""

import hmac
import ipaddress
import signal
import struct
from collections.abc import Sequence
from pathlib import Path

from perf_tools import Perf, Record

Address = tuple[str, int]


class Node(Perf):
    """A node that is listening by the time it has been made."""

    subcommand = "node"

    def __init__(self, sleet: Sequence[str], *arguments: str) -> None:
        super().__init__(sleet, *arguments)
        listening = self.await_record("listening")
        self.address: str = listening["address"]
        self.port: int = listening["port"]

    def counters(self) -> Record:
        self.process.send_signal(signal.SIGUSR1)
        return self.await_record("counters")

    def count(self, stage: str, name: str) -> int:
        return int(self.counters()["stages"][stage][name])

    def reload(self, outcome: str = "reloaded") -> Record:
        self.process.send_signal(signal.SIGHUP)
        return self.await_record(outcome)


def wide(address: Address) -> bytes:
    host = ipaddress.ip_address(address[0]).packed
    return (bytes(10) + b"\xff\xff" + host)[-16:] + struct.pack("!H", address[1])


class Minter:
    """Makes the headers that a tenant's packets start out with."""

    def __init__(self, key_file: Path) -> None:
        key = bytes.fromhex(key_file.read_text().strip()[-72:-8])
        secret = hmac.digest(b"Sleet tenant keys, version 1".ljust(32, b"\0"), key, "sha256")
        outputs = [b""]
        for number in (1, 2, 3):
            outputs.append(hmac.digest(secret, outputs[-1] + bytes([number]), "sha256"))
        self.seal, self.key_id = outputs[2], outputs[3][:8]

    def header(self, *segments: Address, flags: int = 0) -> bytes:
        family, width = (2, 18) if any(":" in host for host, _ in segments) else (1, 6)
        covered = b"\1" + bytes(18) + b"".join(map(wide, segments))
        listed = b"".join(wide(segment)[-width:] for segment in reversed(segments))
        last = len(segments) - 1
        fields = (bytes([17, family, flags]) + self.key_id
                  + hmac.digest(self.seal, covered, "sha256")[:8] + bytes(width)
                  + bytes([family, 4 + len(listed), last, last]) + listed)
        return bytes([0, 2 + len(fields)]) + fields
