"""Sends junk and copies of real first packets to a server on the lab's own network.

usage: flood.py SERVER SLEET KEY_FLAG...

It ends once it has sent LEAST_PACKETS and its standard input has closed, and at the latest after
LONGEST_S.
"""

import ipaddress
import json
import random
import select
import socket
import subprocess
import sys
import time

LAB = ipaddress.ip_network("198.18.0.0/15")
LEAST_PACKETS = 50_000
LONGEST_S = 40
PACKETS_PER_PORT = 48


def first_packet(sleet: str, key_flag: str) -> bytes:
    """What a real client opens with."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(LONGEST_S)
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        with subprocess.Popen([sleet, "perf", address, "--interface=lo", key_flag]) as client:
            try:
                return listener.recv(65536)
            finally:
                client.kill()


def vary(packet: bytes, kind: int, chance: random.Random) -> bytes:
    at = chance.randrange(len(packet))
    if kind == 0:
        return packet
    if kind == 1:
        return packet[:at]
    if kind == 2:
        return packet[:at] + bytes([packet[at] ^ 1 << chance.randrange(8)]) + packet[at + 1:]
    return packet[:chance.randrange(4)] + chance.randbytes(chance.randrange(200))


def bytes_waiting(port: socket.socket) -> int:
    total = 0
    while select.select([port], [], [], 0)[0]:
        total += len(port.recv(65536))
    return total


def flood(server: tuple[str, int], firsts: list[bytes]) -> dict[str, int]:
    """Keeps taking new ports. Each stays open for a while, to count what it is sent."""
    chance = random.Random(1)
    open_ports: list[tuple[socket.socket, int]] = []
    tally = dict(packets=0, bytes_answered=0, largest_excess=-sys.maxsize)
    deadline = time.monotonic() + LONGEST_S
    while time.monotonic() < deadline and (tally["packets"] < LEAST_PACKETS
                                           or not select.select([sys.stdin], [], [], 0)[0]):
        port = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        first, kind = chance.choice(firsts), chance.randrange(4)
        open_ports.append((port, sum(port.sendto(vary(first, kind, chance), server)
                                     for _ in range(PACKETS_PER_PORT))))
        tally["packets"] += PACKETS_PER_PORT
        if len(open_ports) > 200:
            port, sent = open_ports.pop(0)
            with port:
                answered = bytes_waiting(port)
            tally["bytes_answered"] += answered
            tally["largest_excess"] = max(tally["largest_excess"], answered - sent)
        if tally["packets"] == 100 * PACKETS_PER_PORT:
            print("flooding", flush=True)
    return tally


def main(server: str, sleet: str, *key_flags: str) -> None:
    host, port = server.split(":")
    if ipaddress.ip_address(host) not in LAB:
        sys.exit(f"flood: {host} is not a host of the lab")
    firsts = [first_packet(sleet, flag) for flag in key_flags]
    print(json.dumps(flood((host, int(port)), firsts)))


if __name__ == "__main__":
    main(*sys.argv[1:])
