"""Poses as an endpoint, from the layout of version 1 alone, which must stay readable for good.

usage: poser.py MANNER      It prints a line when it is ready, and ends with its input.
"""

import ctypes
import os
import struct
import sys
import threading

PR_SET_NAME = 15
NAME = b'\x1b[2J"\n\xc2\x9b\xc3\xa9%s\xff'


def address(last: int, port: int) -> bytes:
    return bytes(10) + b"\xff\xff" + bytes([192, 0, 2, last]) + struct.pack("=H", port)


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("=HH", kind, len(body)) + body


def report(second: int) -> bytes:
    """Each second, the one path sends 1,000 packets of 1,000 bytes and loses 20."""
    at_ns, traffic = second * 10**9, (second * 10**6, second * 1000, second * 20)
    return b"".join([
        record(1, struct.pack("=QQ", at_ns, 4096)),
        record(2, struct.pack("=Q48s", traffic[0], b"wire_bytes_sent")),
        record(999, b"of a later release"),
        record(3, struct.pack("=11QIH18s6BH", 1 << 32 | 1, at_ns, 1, *traffic, second * 500_000,
                              70_000, 65536, 3000, 100, 5, 1472, address(2, 7), 2, 1, 0, 1, 1, 1,
                              0) + b"grown"),
        record(5, address(9, 7534)),
        record(4, struct.pack("=3Q3IHH18sBBI", *traffic, 80_000, 2000, 3000, 1300, 40000,
                              address(2, 7), 0, 1, 0)),
    ])


def answer(manner: str) -> None:
    file, (bell, knocker) = os.memfd_create("sleet-watch"), os.pipe()

    def publish(edition: int, records: bytes) -> None:
        os.pwrite(file, records, 4096)
        os.pwrite(file, struct.pack(
            "=8sIiQii18sHIQQ", b"SleetTop", 2 if manner == "newer" else 1, os.getpid(),
            os.fstat(bell).st_ino, knocker, 12, address(1, 9), 1, 1, edition,
            1 << 62 if manner == "huge" else len(records)), 0)

    publish(0, b"")
    print("ready", flush=True)
    second = 0
    while os.read(bell, 100):
        second += 1
        publish(2 * second, report(second)[:-1] if manner == "cut" else report(second))


ctypes.CDLL(None).prctl(PR_SET_NAME, NAME)
threading.Thread(target=answer, args=sys.argv[1:], daemon=True).start()
sys.stdin.read()
