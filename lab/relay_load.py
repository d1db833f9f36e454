"""usage: relay_load.py KEY_FILE RELAY_HOST RELAY_PORT OWN_HOST OWN_PORT SECONDS

Sends packets of 1,400 bytes as fast as it can, in bursts of 32 as Sleet does, through a relay and
back to a socket that it never reads."""

import socket
import sys
import time
from pathlib import Path

from relay_tools import Minter

PACKET_BYTES = 1400
UDP_SEGMENT, UDP_GRO = 103, 104


def main(key_file: str, relay_host: str, relay_port: str, own_host: str, own_port: str,
         seconds: str) -> None:
    relay, sink = (relay_host, int(relay_port)), (own_host, int(own_port))
    burst = Minter(Path(key_file)).header(relay, sink).ljust(PACKET_BYTES, b"\x80") * 32
    with socket.socket(type=socket.SOCK_DGRAM) as sender, \
            socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.setsockopt(socket.SOL_UDP, UDP_GRO, 1)
        receiver.bind(sink)
        sender.setsockopt(socket.SOL_UDP, UDP_SEGMENT, PACKET_BYTES)
        end = time.monotonic() + float(seconds)
        while time.monotonic() < end:
            sender.sendto(burst, relay)
        time.sleep(0.2)  # for what the relay still holds


if __name__ == "__main__":
    main(*sys.argv[1:])
