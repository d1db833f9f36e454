"""The names that scripts use: subcommands, flags, variables, counters, metrics and JSON keys.

They are taken from a build by running it, on loopback. Each is one line of words.
"""

import ctypes
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from forward_tools import Daemon
from perf_tools import PATIENCE_S, Keys, Perf, Server
from relay_tools import Node

LOOPBACK = "--listen=127.0.0.1:0"


def keys_of(value: Any, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from keys_of(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from keys_of(inner, f"{path}[]")


class Survey:
    """Each method json_NAME yields records of that subcommand, and runs if the build has it."""

    def __init__(self, build: Path, cleanup: ExitStack) -> None:
        self.build, self.cleanup = build, cleanup
        self.sleet = [str(build / "bin/sleet")]
        self.keys = Keys(self.sleet, Path(cleanup.enter_context(tempfile.TemporaryDirectory())))

    def output(self, *arguments: str) -> str:
        return subprocess.run([*self.sleet, *arguments], check=True, text=True, timeout=PATIENCE_S,
                              stdout=subprocess.PIPE).stdout

    def records(self, *arguments: str) -> list[Any]:
        return [json.loads(line) for line in self.output(*arguments, "--json").splitlines()]

    def kept(self, process: Any) -> Any:
        self.cleanup.callback(process.close)
        return process

    def node(self, *flags: str) -> Any:
        return self.kept(Node(self.sleet, LOOPBACK, self.keys.flag("own"), *flags))

    def json_perf(self) -> Iterator[Any]:
        for test in ("bandwidth", "latency"):
            server = self.kept(Server(self.sleet, LOOPBACK))
            yield self.records("perf", server.address, f"--test={test}", "--seconds=0.05")[-1]
            client = self.kept(Perf(self.sleet, server.address, f"--test={test}", "--seconds=60"))
            yield client.await_record("interval")
            client.close()
            server.await_record("finished")
            yield from server.records
        if "allreduce" in self.output("perf", "--help"):
            yield from self.records("perf", "--test=allreduce", "--members=2", "--size=1k",
                                    "--max-size=1k", "--iterations=1")

    def json_doctor(self) -> Iterator[Any]:
        """Its exit status depends on the machine."""
        done = subprocess.run([*self.sleet, "doctor", "--json"], timeout=PATIENCE_S,
                              stdout=subprocess.PIPE)
        yield from map(json.loads, done.stdout.splitlines())

    def json_memory(self) -> Iterator[Any]:
        pool = [f"--pool={self.node('--memory=16MiB').address}", self.keys.flag("own")]
        for words in (["put", "a", __file__], ["get", "a", str(self.keys.folder / "copy")],
                      ["list"], ["free", "a"]):
            yield from self.records("memory", *words, *pool)

    def json_sim(self) -> Iterator[Any]:
        for workload in ("incast", "mixed"):
            yield from self.records("sim", workload, "--hosts=8", "--flows=7", "--size=64k")
        yield from self.records("sim", "allreduce", "--size=64k")

    def full_node(self) -> Any:
        config = self.keys.folder / "node.conf"
        (self.keys.folder / "tap.pcap").unlink(missing_ok=True)
        config.write_text(f"[own]\nkey-file = {self.keys.file('own').name}\n"
                          "[function count]\ntype = meter\n"
                          "[function tap]\ntype = mirror\nfile = tap.pcap\n")
        return self.node("--relay", "--forward", "--memory=1MiB", "--metrics=127.0.0.1:0",
                         f"--config={config}")

    def metrics(self) -> Iterator[str]:
        [port] = (line["port"] for line in self.full_node().records if line["type"] == "metrics")
        with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)) as connection:
            connection.request("GET", "/metrics")
            page = connection.getresponse().read().decode()
        yield from (f"metric {words}" for words in re.findall(r"^# TYPE (.*)", page, re.MULTILINE))

    def json_node(self) -> Iterator[Any]:
        node = self.full_node()
        node.counters()
        node.reload()
        (self.keys.folder / "node.conf").write_text("nonsense")
        node.reload("not_reloaded")
        yield from node.records

    def json_forward(self) -> Iterator[Any]:
        node = self.node("--forward")
        forwarder = self.kept(Daemon([*self.sleet, "forward", f"-L0:{node.address}", node.address,
                                      self.keys.flag("own")]))
        yield forwarder.await_record("address")

    def json_ping(self, command: str = "ping") -> Iterator[Any]:
        yield from self.records(command, self.node("--relay").address, self.keys.flag("own"),
                                f"--via={self.node('--relay').address}", "--count=2",
                                "--interval=10ms", "--wait=20")

    def json_trace(self) -> Iterator[Any]:
        yield from self.json_ping("trace")

    def json_stat(self) -> Iterator[Any]:
        server = self.kept(Server(self.sleet, LOOPBACK, "--shared-memory=off"))
        self.kept(Perf(self.sleet, server.address, "--seconds=60", "--size=1k", "--depth=1"))
        server.await_record("started")
        # On a busy machine, a process may miss its turn to report.
        for _ in range(100):
            records = self.records("stat", str(server.process.pid), "--interval=100ms")
            if any(record["type"] == "peer" and record.get("paths") for record in records):
                break
        yield from records

    def of_command(self, command: str) -> Iterator[str]:
        yield f"command {command}"
        text = self.output(command, "--help")
        for flag, argument in re.findall(r"^  (--[\w-]+) ?(\S*)", text, re.MULTILINE):
            yield f"flag {command} {flag}{'=' if argument else ''}"
            yield from (f"flag {command} {flag}={choice}" for choice in argument.split("|")
                        if choice.islower())
        yield from (f"variable {name}" for name in re.findall(r"\bSLEET_\w+", text))
        for record in getattr(self, f"json_{command}", list)():
            yield from (f"json {command} {record.get('type', '')}{key}" for key in keys_of(record))

    def counters(self) -> Iterator[str]:
        describe = ctypes.CDLL(str(self.build / "lib/libsleet.so")).sleet_counter_describe
        describe.argtypes, describe.restype = [ctypes.c_size_t], ctypes.POINTER(ctypes.c_char_p)
        for description in takewhile(bool, map(describe, count())):
            yield f"counter {description[0].decode()}"


def survey(build: Path) -> set[str]:
    for inherited in [name for name in os.environ if name.startswith("SLEET_")]:
        del os.environ[inherited]
    os.environ["SLEET_INTERFACE"] = "lo"
    with ExitStack() as cleanup:
        asked = Survey(build, cleanup)
        commands = re.findall(r"^  ([a-z]+) ", asked.output("--help"), re.MULTILINE)
        return {*asked.counters(), *(asked.metrics() if "node" in commands else ()),
                *(name for command in commands for name in asked.of_command(command))}
