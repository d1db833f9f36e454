"""What the tests of `sleet memory` share. Every node is their own, on loopback."""

import json
import os
import random
import subprocess
from collections.abc import Sequence
from typing import Any

from loopback import SLEET, FolderTest
from perf_tools import PATIENCE_S, Record
from relay_tools import Node

MIB = 1 << 20
NOISE = random.Random(1).randbytes(12 * MIB)
OLD = NOISE[7:300_007]  # has a stripe on each node


def listing(nodes: Sequence[Node]) -> str:
    return ",".join(node.address for node in nodes)


class PoolTest(FolderTest):
    def start_node(self, *flags: str, listen: str = "127.0.0.1:0", size: str = "16MiB") -> Node:
        node = Node([SLEET], f"--memory={size}", f"--listen={listen}", self.key, *flags)
        self.addCleanup(node.close)
        return node

    def start_pool(self, count: int = 3, size: str = "16MiB") -> None:
        self.nodes = [self.start_node(size=size) for _ in range(count)]

    def variables(self) -> dict[str, str]:
        return os.environ | {"SLEET_POOL": listing(self.nodes),
                             "SLEET_KEY_FILE": str(self.keys.file("blue"))}

    def start(self, *arguments: str, **streams: Any) -> subprocess.Popen[bytes]:
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen([SLEET, "memory", "--timeout=30s", *arguments],
                                   env=self.variables(), cwd=self.folder, **(pipes | streams))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def succeed(self, process: subprocess.Popen[bytes], data: bytes = b"") -> bytes:
        output, errors = process.communicate(data, PATIENCE_S)
        self.assertEqual((process.returncode, errors or b""), (0, b""))
        return output

    def assert_refused(self, process: subprocess.Popen[bytes], *words: str, data: bytes = b"",
                       status: int = 1) -> bytes:
        output, errors = process.communicate(data, PATIENCE_S)
        self.assert_one_line((process.returncode, errors.decode()), status, *words)
        return output

    def put(self, name: str, data: bytes, *flags: str) -> None:
        (self.folder / "source").write_bytes(data)
        self.assertEqual(self.succeed(self.start(*flags, "put", "--", name, "source")), b"")

    def begin_put(self, name: str, data: bytes, *flags: str) -> subprocess.Popen[bytes]:
        """It has taken in all but a pipe's worth of the data, and waits for more."""
        process = self.start("put", name, "-", *flags)
        assert process.stdin
        process.stdin.write(data)
        process.stdin.flush()
        return process

    def assert_holds(self, name: str, data: bytes, *flags: str) -> None:
        self.assertTrue(self.succeed(self.start(*flags, "get", "--", name, "-")) == data, name)

    def values(self) -> list[Record]:
        return list(map(json.loads, self.succeed(self.start("list", "--json")).splitlines()))

    def used_bytes(self) -> int:
        return int(subprocess.check_output([os.environ["POOL_TEST"], "used"],
                                           env=self.variables(), timeout=PATIENCE_S))
