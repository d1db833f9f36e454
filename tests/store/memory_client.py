"""Real nodes on loopback, and clients of the public API for them."""

import os
import signal
import struct
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from loopback import SLEET, FolderTest
from perf_tools import PATIENCE_S
from relay_tools import Node

INVALID, NOT_FOUND, NO_REGION, DENIED, QUOTA, INSTRUCTION = -1, -8, -19, -20, -27, -28


class Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(status, reason)
        self.status, self.reason = status, reason


class Status(NamedTuple):
    size: int
    store_id: int
    quota_bytes: int
    used_bytes: int
    regions: int
    has_file: int
    start_id: int


class Client:
    """Call it with a command of client.c."""

    def __init__(self, key_file: Path | None) -> None:
        key = {"SLEET_KEY_FILE": str(key_file)} if key_file else {}
        self.process = subprocess.Popen([os.environ["CLIENT"]], text=True, stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE,
                                        env=os.environ | key | {"SLEET_LINGER": "10ms"})

    def __call__(self, *words: str | int | bytes) -> bytes:
        assert self.process.stdin and self.process.stdout
        print(*(word.hex() if isinstance(word, bytes) else word for word in words),
              file=self.process.stdin, flush=True)
        status, _, text = self.process.stdout.readline().partition(" ")
        if int(status):
            raise Refusal(int(status), text)
        return bytes.fromhex(text)

    def put(self, node: Node, name: str, content: bytes) -> bytes:
        handle = self("allocate", node.address, name, len(content))
        self("write", handle, content)
        return handle

    def status(self, node: Node) -> Status:
        return Status(*struct.unpack("7Q", self("query", node.address)))

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self.process.communicate(timeout=PATIENCE_S)
        assert self.process.wait() in (0, -signal.SIGKILL)


class MemoryTest(FolderTest):
    def node(self, *arguments: str, listen: str = "127.0.0.1:0") -> Node:
        node = Node([SLEET], f"--listen={listen}", "--linger=10ms", *arguments)
        self.addCleanup(node.close)
        return node

    def tenant(self, name: str | None = "blue") -> Client:
        client = Client(self.keys.file(name) if name else None)
        self.addCleanup(client.close)
        return client

    def config(self, text: str) -> str:
        (self.folder / "node.ini").write_text(text)
        return f"--config={self.folder / 'node.ini'}"

    def stop(self, node: Node) -> str:
        """Returns its standard error."""
        node.process.terminate()
        status, errors = node.finish()
        self.assertEqual(status, 0, errors)
        return errors

    @contextmanager
    def refused(self, status: int, *words: str) -> Iterator[None]:
        with self.assertRaises(Refusal) as caught:
            yield
        self.assertEqual(caught.exception.status, status, caught.exception.reason)
        for word in words:
            self.assertIn(word, caught.exception.reason)
