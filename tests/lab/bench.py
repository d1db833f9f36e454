"""A fabric with `sleet perf` on it: the server on host 1 and clients on host 0."""

import json
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from fabric_tools import Fabric
from perf_tools import PATIENCE_S, Perf, Record, Server

SKIPPED = 77
SPINES = [f"leaf0>spine{spine}" for spine in range(4)]
RAILS = ["host0>rail0", "host0>rail1"]

# Far more than probes and acknowledgements add up to, and a moment's work for any port in the lab.
BULK_BYTES = 1 << 20


def await_condition(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)


@dataclass
class Bench:
    fabric: Fabric
    cleanup: ExitStack
    sleet: list[str]  # the command, with whatever must come before it
    server: Server = field(init=False)

    def up(self, topology: str, *faults: str, flags: Sequence[str] = ()) -> None:
        for words in (f"up {topology}", *faults):
            self.fabric.run(words)
        self.server = Server(self.fabric.on(1, *self.sleet), *flags)
        self.cleanup.callback(self.server.close)

    def new_folder(self) -> Path:
        return Path(self.cleanup.enter_context(tempfile.TemporaryDirectory()))

    def start(self, *arguments: str) -> Perf:
        client = Perf(self.fabric.on(0, *self.sleet), self.server.address, "--verify", *arguments)
        self.cleanup.callback(client.close)
        return client

    def transfer(self, *arguments: str) -> Record:
        """A short test, which must deliver every byte."""
        summary = self.start("--seconds=0.5", *arguments).summary()
        print(json.dumps(summary))
        assert summary["verified"] and summary["messages"] > 0
        return summary

    def transfer_every_way(self) -> Record:
        """Small messages one at a time and in floods, then bulk, whose summary this returns."""
        self.transfer("--test=latency")
        self.transfer("--test=rate")
        return self.transfer()

    def start_flow(self, *arguments: str) -> Perf:
        """Bulk that goes on until end_flow()."""
        return self.start("--seconds=100", *arguments)

    def end_flow(self, client: Perf) -> Record:
        """Has the client finish, which it reports only if every message arrived intact."""
        client.process.terminate()
        ending = client.finish()
        print(*map(json.dumps, client.records), sep="\n")
        assert ending == (1, "sleet: interrupted\n"), ending
        return client.records[-1]

    def transfer_until_marked(self, *arguments: str) -> Record:
        """The lab marks only after a second's worth of its rate, which a slow sender takes long to
        get ahead by."""
        flow = self.start_flow(*arguments)
        while flow.await_record("interval")["packets_marked"] == 0:
            pass
        return self.end_flow(flow)

    def await_bulk(self, ports: list[str]) -> None:
        """Returns once each of these ports has carried data, counting from now."""
        before = self.fabric.bytes_sent()

        def carried() -> bool:
            now = self.fabric.bytes_sent()
            return all(now[port] - before[port] > BULK_BYTES for port in ports)

        await_condition(carried, f"{', '.join(ports)} carried data")

    def await_messages(self) -> None:
        """Returns once far more has reached host 1 than can have been under way until now."""
        def arrived() -> int:
            return self.fabric.bytes_sent()["leaf1>host1"]

        before = arrived()
        await_condition(lambda: arrived() - before > 24 * BULK_BYTES, "messages went on arriving")

    def assert_struck(self) -> None:
        assert int(self.fabric.run("struck")) > 0, "no packet met the fault"


def run_in_lab(fabric_name: str, sleet: str, test: Callable[[Bench], None]) -> int:
    fabric = Fabric(fabric_name)
    if not fabric.usable():
        print("skipped: network namespaces cannot be made here")
        return SKIPPED
    for inherited in [variable for variable in os.environ if variable.startswith("SLEET_")]:
        del os.environ[inherited]
    with ExitStack() as cleanup:
        cleanup.callback(fabric.run, "down")
        test(Bench(fabric, cleanup, [sleet]))
    return 0
