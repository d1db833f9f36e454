"""Drives lab/fabric from Python, for lab/compare and for the tests."""

import os
import subprocess
from pathlib import Path

SCRIPT = Path(__file__).resolve().parent / "fabric"


class Fabric:
    """A fabric with a name of its own, so that several can be up at once."""

    def __init__(self, purpose: str) -> None:
        self.name = f"{purpose}{os.getpid()}"

    def command(self, words: str) -> list[str]:
        return ["env", f"FABRIC={self.name}", str(SCRIPT), *words.split()]

    def run(self, words: str) -> str:
        return subprocess.run(self.command(words), check=True, text=True,
                              stdout=subprocess.PIPE).stdout.strip()

    def on(self, host: int, *program: str) -> list[str]:
        """The command that runs a program on a host, as the same process."""
        return [*self.command(f"exec {host}"), *program]

    def address(self, host: int) -> str:
        return self.run(f"addr {host}")

    def bytes_sent(self) -> dict[str, int]:
        """By port, as in "leaf0>spine2"."""
        rows = (line.split() for line in self.run("stats").splitlines())
        return {row[0]: int(row[2]) for row in rows}

    def usable(self) -> bool:
        return subprocess.run(self.command("usable"), capture_output=True).returncode == 0
