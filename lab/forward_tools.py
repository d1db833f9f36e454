"""Runs `sleet forward` and `sleet node` from Python, for lab/compare and for the tests."""

import json
import queue
import subprocess
import threading
from collections.abc import Sequence
from typing import Any

from perf_tools import PATIENCE_S, Record


class Daemon:
    """A process that prints JSON lines until it is stopped."""

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        self._lines: queue.Queue[str] = queue.Queue()
        self.errors: queue.Queue[str] = queue.Queue()
        self.process = subprocess.Popen([*command, "--json"], text=True, stdin=subprocess.DEVNULL,
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        for stream, lines in (self.process.stdout, self._lines), (self.process.stderr, self.errors):
            threading.Thread(target=self._read, args=(stream, lines), daemon=True).start()

    @staticmethod
    def _read(stream: Any, lines: queue.Queue[str]) -> None:
        with stream:
            for line in stream:
                lines.put(line)
        lines.put("")

    def await_record(self, key: str) -> Record:
        """The next line that has this key."""
        try:
            while line := self._lines.get(timeout=PATIENCE_S):
                record: Record = json.loads(line)
                if key in record:
                    return record
        except queue.Empty:
            self.process.kill()
        raise RuntimeError(f"no {key} from {self.process.args!r}: {self.finish()}")

    def finish(self) -> tuple[int, str]:
        """Waits for the end, and returns the exit status and the standard error."""
        return self.process.wait(PATIENCE_S), "".join(iter(self.errors.get, ""))

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
