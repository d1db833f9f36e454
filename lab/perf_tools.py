"""Runs `sleet perf` from Python, for lab/compare and for the tests."""

import json
import queue
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PATIENCE_S = 30

Record = dict[str, Any]


def cpu_seconds(pid: int) -> float:
    """The time that all of a process's threads have spent on a core."""
    return time.clock_gettime(~pid << 3 | 2)  # what clock_getcpuclockid() gives on Linux


@dataclass(frozen=True)
class Keys:
    """A folder of tenants' keys, which `sleet keygen` makes as they are asked for."""

    sleet: Sequence[str]
    folder: Path

    def file(self, tenant: str) -> Path:
        path = self.folder / f"{tenant}.key"
        if not path.exists():
            subprocess.run([*self.sleet, "keygen", path], check=True, stdout=subprocess.DEVNULL)
        return path

    def flag(self, tenant: str) -> str:
        return f"--key-file={self.file(tenant)}"

    def tenants_flag(self, **settings: str) -> str:
        """Writes the server's file of tenants, each with its key and any further lines."""
        path = self.folder / "tenants.ini"
        path.write_text("".join(f"[{tenant}]\nkey-file = {self.file(tenant).name}\n{lines}\n"
                                for tenant, lines in settings.items()))
        return f"--tenants={path}"


class Perf:
    """One `sleet perf --json` process, whose lines can be awaited while it runs.

    `sleet` is the command up to the word perf, so it may enter a host or set variables first.
    """

    subcommand = "perf"

    def __init__(self, sleet: Sequence[str], *arguments: str) -> None:
        self.records: list[Record] = []
        self._lines: queue.Queue[str] = queue.Queue()
        self.process = subprocess.Popen([*sleet, self.subcommand, "--json", *arguments],
                                        text=True, stdin=subprocess.DEVNULL,
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self._reader = threading.Thread(target=self._read_lines, daemon=True)
        self._reader.start()

    def _read_lines(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put("")

    def await_record(self, kind: str, patience_s: float = PATIENCE_S) -> Record:
        """The next line of this type."""
        try:
            while line := self._lines.get(timeout=patience_s):
                self.records.append(json.loads(line))
                if self.records[-1]["type"] == kind:
                    return self.records[-1]
        except queue.Empty:
            self.process.kill()
        status, errors = self.finish()
        raise RuntimeError(f"no {kind} line from {self.process.args!r}, which ended with status "
                           f"{status}: {errors}")

    def finish(self, patience_s: float = PATIENCE_S) -> tuple[int, str]:
        """Waits for the end, and returns the exit status and the standard error."""
        assert self.process.stderr
        status = self.process.wait(patience_s)
        self._reader.join()
        while not self._lines.empty():
            if line := self._lines.get():
                self.records.append(json.loads(line))
        return status, self.process.stderr.read()

    def summary(self, patience_s: float = PATIENCE_S) -> Record:
        """The last line of a client that must succeed."""
        status, errors = self.finish(patience_s)
        if status != 0 or errors or self.records[-1]["type"] != "summary":
            raise RuntimeError(f"{self.process.args!r} ended with status {status}: {errors}")
        return self.records[-1]

    def close(self) -> None:
        assert self.process.stderr
        self.process.kill()
        self.process.wait()
        self.process.stderr.close()


class Server(Perf):
    """A server that is listening by the time it has been made."""

    def __init__(self, sleet: Sequence[str], *arguments: str) -> None:
        super().__init__(sleet, "--server", *arguments)
        self.address: str = self.await_record("listening")["address"]
