"""The long-lived processes of lab/soak, and what they hold as time goes on.

Even hosts are on one leaf and odd hosts on the other, so that all traffic crosses the spines.
"""

import os
import re
import signal
import subprocess
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from fabric_tools import Fabric
from mpi_scenarios import SLEET
from perf_tools import Keys

HERE = Path(__file__).resolve().parent

HOSTS = 6
RANKS = 4
CLIENT_HOST, RELAY_HOST, KEYED_HOST, PLAIN_HOST = 0, 1, 2, 3
MEMORY_HOSTS = 3, 4, 5
ECHO_PORT, METRICS_PORT, MEMORY_PORT = 5000, 9534, 7600
LONGEST_WAIT_S = 120

# An endpoint keeps up to 8 MiB of freed blocks, and a connected socket for each of its 32 paths.
MEMORY_ALLOWANCE_KIB = 8192
DESCRIPTOR_ALLOWANCE = 32


@dataclass(frozen=True)
class Holdings:
    memory_kib: int  # private, and resident
    descriptors: int

    @staticmethod
    def of(pid: int) -> "Holdings":
        memory = re.search(r"RssAnon:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
        if not memory:
            raise ProcessLookupError(pid)
        return Holdings(int(memory[1]), len(os.listdir(f"/proc/{pid}/fd")))


@dataclass
class Resident:
    name: str
    pid: int
    samples: list[Holdings] = field(default_factory=list)

    def floors(self) -> tuple[Holdings, Holdings]:
        """The least that it held in the second quarter of the run, and in the last. Work under way
        comes and goes, and a leak raises the floor."""
        def floor(samples: list[Holdings]) -> Holdings:
            return Holdings(min((sample.memory_kib for sample in samples), default=0),
                            min((sample.descriptors for sample in samples), default=0))

        quarter = len(self.samples) // 4
        return floor(self.samples[quarter:2 * quarter]), floor(self.samples[3 * quarter:])


class Site:
    def __init__(self, fabric: Fabric, build: Path, folder: Path, seed: int) -> None:
        self.fabric, self.build, self.folder, self.seed = fabric, build, folder, seed
        self.sleet = str(build / "bin/sleet")
        self.key = Keys([self.sleet], folder).flag("team")
        self.addresses = [fabric.address(host) for host in range(HOSTS)]
        self.memory_nodes = [f"{self.addresses[host]}:{MEMORY_PORT}" for host in MEMORY_HOSTS]
        self.residents: list[Resident] = []
        self.failures: list[str] = []
        self.reports: list[str] = []  # the last words of the programs that run throughout
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._stop_file = folder / "stop"
        self._started_s = time.monotonic()

    def log(self, words: str) -> None:
        print(f"{time.monotonic() - self._started_s:6.0f} s  {words}\n", end="", flush=True)

    def fail(self, reason: str) -> None:
        self.log(reason)
        self.failures.append(reason)

    def _output(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text(errors="replace")

    def _start(self, name: str, command: list[str], ready: str, times: int = 1) -> list[str]:
        """Waits until its output has matched `ready` that many times, and returns the matches."""
        with open(self.folder / f"{name}.log", "wb") as log:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                       start_new_session=True)
        self._processes[name] = process
        give_up_s = time.monotonic() + LONGEST_WAIT_S
        while len(matches := re.findall(ready, self._output(name))) < times:
            if process.poll() is not None or time.monotonic() > give_up_s:
                raise RuntimeError(f"{name} did not start: {self._output(name)[-800:]}")
            time.sleep(0.05)
        return matches

    def _start_sleet(self, name: str, host: int, *arguments: str) -> None:
        self._start(name, self.fabric.on(host, self.sleet, *arguments, "--json"), '"listening"')
        self.residents.append(Resident(name, self._processes[name].pid))

    def _start_servers(self) -> None:
        serve = ["perf", "--server", "--max-clients=16"]
        self._start_sleet("plain server", PLAIN_HOST, *serve)
        self._start_sleet("keyed server", KEYED_HOST, *serve, self.key)
        self._start_sleet("relay", RELAY_HOST, "node", "--relay", "--forward", self.key,
                          f"--metrics=127.0.0.1:{METRICS_PORT}")
        for host, node in zip(MEMORY_HOSTS, self.memory_nodes):
            self._start_sleet(f"memory node {host}", host, "node", "--memory=32MiB", self.key,
                              f"--listen={node}")
        self._start("echo", self.fabric.on(PLAIN_HOST, "socat", "-d", "-d", "-t60",
                                           f"TCP-LISTEN:{ECHO_PORT},fork", "EXEC:cat"), "listening")
        self._start_sleet("forwarder", CLIENT_HOST, "forward", self.addresses[RELAY_HOST], self.key,
                          f"-L{ECHO_PORT}:{self.addresses[PLAIN_HOST]}:{ECHO_PORT}")

    def _start_programs(self) -> None:
        library = self.build / "lib"
        job, chains = str(self.folder / "soak_job"), str(self.folder / "soak_chains")
        subprocess.run(["mpicc", "-O2", "-o", job, HERE / "soak_job.c"], check=True)
        subprocess.run(["cc", "-O2", f"-I{HERE.parent / 'include'}", "-o", chains,
                        HERE / "soak_chains.c", f"-L{library}", f"-Wl,-rpath,{library}", "-lsleet"],
                       check=True)
        os.environ["FI_PROVIDER_PATH"] = str(library)
        key = f"SLEET_KEY_FILE={self.key.partition('=')[2]}"
        common = [str(self.seed), str(self._stop_file)]
        self._start("chains", self.fabric.on(CLIENT_HOST, "env", key, chains, *common,
                                             *self.memory_nodes), "ready")
        self.residents.append(Resident("chains", self._processes["chains"].pid))
        pids = self._start("MPI job", [*self.fabric.command(f"mpirun {RANKS}"), *SLEET.split(),
                                       "-x", key, job, *common],
                           r"ready as process (\d+)\n", RANKS)
        self.residents += [Resident(f"MPI process {index}", int(pid))
                           for index, pid in enumerate(pids)]

    def open(self) -> None:
        self.fabric.run(f"up clos hosts={HOSTS} uplink=100mbit")
        self._start_servers()
        self._start_programs()
        self._started_s = time.monotonic()

    def sample(self, ending: threading.Event) -> None:
        for resident in self.residents:
            try:
                resident.samples.append(Holdings.of(resident.pid))
            except (FileNotFoundError, ProcessLookupError):
                self.fail(f"{resident.name} has ended")
                ending.set()

    def judge_growth(self) -> None:
        for resident in self.residents:
            early, late = resident.floors()
            if (late.memory_kib - early.memory_kib > MEMORY_ALLOWANCE_KIB
                    or late.descriptors - early.descriptors > DESCRIPTOR_ALLOWANCE):
                self.fail(f"{resident.name} grew from {early} to {late}")

    def _await_end(self, name: str) -> None:
        process = self._processes.pop(name)
        try:
            if status := process.wait(LONGEST_WAIT_S):
                self.fail(f"{name} ended with status {status}: {self._output(name)[-800:]}")
        except subprocess.TimeoutExpired:
            self.fail(f"{name} did not end: {self._output(name)[-800:]}")

    def close(self) -> None:
        """Everything must end in order. Taking the fabric down ends what does not."""
        self._stop_file.touch()
        for name in "MPI job", "chains":
            self._await_end(name)
            self.reports += [f"{name}: {line}"
                             for line in re.findall(r"(?m)^checked .*", self._output(name))]
        self._processes.pop("echo").terminate()
        for name in reversed(list(self._processes)):
            self._processes[name].send_signal(signal.SIGTERM)
            self._await_end(name)
