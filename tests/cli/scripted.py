"""Runs scripted_peer as a client."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from perf_tools import PATIENCE_S, Record, Server

SCRIPTED_PEER = os.environ["SCRIPTED_PEER"]
REQUEST = dict(type="request", version=1, test="rate", size=100, nanoseconds=10**9, verify=True)


def say(message: Record) -> str:
    return f"say={json.dumps(message)}"


def answers(server: Server, *steps: str) -> list[Record]:
    run = subprocess.run([SCRIPTED_PEER, f"to={server.address}", *steps], check=True, text=True,
                         stdout=subprocess.PIPE, timeout=PATIENCE_S)
    return [json.loads(line) for line in run.stdout.splitlines()]


@contextmanager
def idle_client(server: Server, request: Record) -> Iterator[None]:
    """A client whose request is accepted, and that then only waits."""
    with subprocess.Popen([SCRIPTED_PEER, f"to={server.address}", say(request), "hear", "hear"],
                          stdout=subprocess.PIPE) as client:
        assert client.stdout
        try:
            assert json.loads(client.stdout.readline())["type"] == "accept"
            yield
        finally:
            client.kill()
