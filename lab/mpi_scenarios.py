"""Scenarios that run one unmodified MPI program over Sleet and over its peers, in turn."""

import os
import select
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from fabric_tools import Fabric
from perf_tools import Keys
from verdict import judge, listed, miss

PATIENCE_S = 20

OB1 = "--mca pml ob1 --mca btl tcp,self --mca btl_tcp_if_include eth0"
OFI = "--mca pml cm --mca mtl ofi --mca btl self --mca mtl_ofi_provider_include"
SLEET = f"{OFI} sleet -x FI_PROVIDER_PATH"
# name: (mpirun's arguments, the kernel's TCP congestion control and minimum RTO)
TRANSPORTS = {
    "sleet": (SLEET, "cubic 200ms"),
    "sleet-encrypted": (f"{SLEET} -x SLEET_KEY_FILE={{key_file}}", "cubic 200ms"),
    "vader": ("--mca pml ob1 --mca btl vader,self", "cubic 200ms"),
    "tcp": (OB1, "cubic 200ms"),
    "tcp-tuned": (OB1, "cubic 5ms"),
    "tcp-bbr": (OB1, "bbr 5ms"),
    "tcp-x8": (f"{OB1} --mca btl_tcp_links 8", "cubic 5ms"),
    "ucx-tcp": ("--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any --mca btl self"
                " -x UCX_TLS=tcp,self -x UCX_NET_DEVICES=eth0", "cubic 200ms"),
    "ofi-tcp": (f"{OFI} net -x FI_NET_IFACE=eth0", "cubic 200ms"),
    "ofi-rxd": (f"{OFI} udp;ofi_rxd -x FI_UDP_IFACE=eth0", "cubic 200ms"),
}


@dataclass(frozen=True)
class Scenario:
    fabric: str
    work: str
    figure: str
    peers: str
    target: float | None  # Sleet / best peer: at most this for a time, at least this for a rate
    ranks: int = 2
    ranks_per_host: int = 1
    fault: str = ""
    # The fault strikes Sleet alone, in mid-run. A TCP flow meets it or not by the luck of its
    # hash, so the peer runs on the healthy fabric and stands for what one spine carries.
    strikes: bool = False
    setting: str = ""  # one of Sleet's variables, as NAME=VALUE
    subject: str = "sleet"  # the transport that is judged


BULK = "stream 1048576 2"
FLOW = "stream 262144 3"
RACKS = "clos hosts=8 edge=200mbit"
EVERY_TCP = "tcp ucx-tcp ofi-tcp"


def strike(fault: str) -> Scenario:
    return Scenario("clos", FLOW, "mbit_per_s", "tcp", 2.6, fault=fault, strikes=True)


SCENARIOS = {
    "latency": Scenario("pair", "pingpong 8 1", "p50_us", EVERY_TCP, 1.0),
    "bandwidth": Scenario("pair", BULK, "mbit_per_s", EVERY_TCP, 0.9),
    "small-buffer": Scenario("pair", BULK, "mbit_per_s", "tcp", None,
                             setting="SLEET_SOCKET_BUFFER=212992"),
    "no-offload": Scenario("pair", BULK, "mbit_per_s", "tcp", None, setting="SLEET_OFFLOAD=off"),
    "rate": Scenario("pair", "stream 8 1", "messages_per_s", EVERY_TCP, 5),
    "multipath": Scenario("clos", FLOW, "mbit_per_s", "tcp", 3.5),
    "lossy": Scenario("clos", FLOW, "mbit_per_s", "tcp-tuned tcp-bbr", 3.2, fault="loss 1"),
    "dead-spine": strike("blackhole 1"),
    "slow-spine": strike("slow 1 20mbit"),
    "mtu-hole": strike("mtu 1 1300"),
    "tail": Scenario("clos", "pingpong 64 2", "p99_us", "tcp-tuned ofi-rxd", 0.5, fault="loss 1"),
    "beside-bulk": Scenario("clos", "beside 262144 3", "p50_us", "tcp", 0.33),
    "incast": Scenario("clos hosts=17 edge=200mbit buffer=48kb", "incast 16384 3", "p95_us",
                       "tcp-tuned tcp-bbr", 0.6, ranks=17),
    "collisions": Scenario(RACKS, "pairs 65536 3", "slowest_mbit_per_s", "tcp-tuned", 1.7, ranks=8),
    "allreduce": Scenario(RACKS, "allreduce 1048576 3", "p50_us", "tcp-tuned", 0.6, ranks=8),
    "host-latency": Scenario("pair", "pingpong 8 0.5", "p50_us", "vader", 2, ranks_per_host=2),
    "host-bandwidth": Scenario("pair", "stream 1048576 1", "mbit_per_s", "vader", 0.8,
                               ranks_per_host=2),
    "encrypted-multipath": Scenario("clos", FLOW, "mbit_per_s", "tcp", 3.3,
                                    subject="sleet-encrypted"),
}


def await_start(job: subprocess.Popen[bytes]) -> bytes:
    assert job.stdout
    seen = b""
    while b"started\n" not in seen and select.select([job.stdout], [], [], PATIENCE_S)[0]:
        chunk = os.read(job.stdout.fileno(), 4096)
        if not chunk:
            break
        seen += chunk
    return seen


@dataclass(frozen=True)
class MpiComparison:
    fabric: Fabric
    program: Path
    keys: Keys
    rounds: int

    def launch(self, scenario: Scenario, transport: str) -> subprocess.Popen[bytes]:
        arguments, tcp = TRANSPORTS[transport]
        self.fabric.run(f"up {scenario.fabric}")
        self.fabric.run(f"tcp {tcp}")
        if scenario.fault and not scenario.strikes:
            self.fabric.run(scenario.fault)
        variables = [name for name in os.environ if name.startswith(("SLEET_", "LD_PRELOAD"))]
        passed_on = " ".join(f"-x {name}" for name in variables + scenario.setting.split())
        if "{key_file}" in arguments:
            arguments = arguments.format(key_file=self.keys.file("job"))
        layout = f"{scenario.ranks // scenario.ranks_per_host}x{scenario.ranks_per_host}"
        mpirun = self.fabric.command(f"mpirun {layout} {arguments} {passed_on}")
        return subprocess.Popen([*mpirun, str(self.program), *scenario.work.split()],
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT)

    def measure(self, scenario: Scenario, transport: str, struck: bool) -> float | None:
        """One run's figure, or None where the job failed or hung."""
        job = self.launch(scenario, transport)
        output = await_start(job)
        if struck:
            time.sleep(0.3)
            self.fabric.run(scenario.fault)
        try:
            output += job.communicate(timeout=PATIENCE_S)[0]
        except subprocess.TimeoutExpired:
            self.fabric.run("down")
            output += job.communicate()[0] + b"\nhung"
        fields = output.decode(errors="replace").split()
        if job.returncode == 0 and scenario.figure in fields:
            return float(fields[fields.index(scenario.figure) + 1])
        print(f"{transport} failed: {' '.join(fields)[-400:]}", file=sys.stderr)
        return None

    def run(self, name: str, scenario: Scenario) -> bool:
        own: list[float] = []
        theirs: dict[str, list[float]] = {peer: [] for peer in scenario.peers.split()}
        for _ in range(self.rounds):
            figure = self.measure(scenario, scenario.subject, struck=scenario.strikes)
            if figure is None:
                return miss(name, f"the job over {scenario.subject} failed")
            own.append(figure)
            for peer, runs in theirs.items():
                if (figure := self.measure(scenario, peer, struck=False)) is not None:
                    runs.append(figure)
        medians = {peer: statistics.median(runs) for peer, runs in theirs.items() if runs}
        if not medians:
            return miss(name, "no peer ran")
        is_time = scenario.figure.endswith("_us")
        best = min(medians.values()) if is_time else max(medians.values())
        figures = {scenario.subject: statistics.median(own), **medians}
        absent = "".join(f"; {peer} failed" for peer in theirs if peer not in medians)
        return judge(name, statistics.median(own) / best, "x", "<=" if is_time else ">=",
                     scenario.target, listed(figures, scenario.figure) + absent)
