"""The short runs that lab/soak repeats. Each returns the bytes that it checked, or raises."""

import json
import random
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from soak_site import (CLIENT_HOST, ECHO_PORT, KEYED_HOST, LONGEST_WAIT_S, METRICS_PORT, PLAIN_HOST,
                       RANKS, RELAY_HOST, Site)

Work = Callable[[Site, random.Random], int]

MOST_FAILURES = 10
# Longer than any run of faults that hides one port.
PATIENT = "--timeout=60s"


def run(site: Site, host: int, *program: str, given: bytes = b"") -> bytes:
    try:
        done = subprocess.run(site.fabric.on(host, *program), input=given, capture_output=True,
                              timeout=LONGEST_WAIT_S, start_new_session=True)
    except subprocess.TimeoutExpired as error:
        raise RuntimeError(f"'{' '.join(program)}' did not end") from error
    if done.returncode:
        raise RuntimeError(f"'{' '.join(program)}' ended with status {done.returncode}: "
                           f"{done.stderr.decode(errors='replace').strip()[-400:]}")
    return done.stdout


def any_size(draw: random.Random, most_bits: int) -> int:
    """As likely to be small as large."""
    return draw.randint(1, 1 << draw.randint(0, most_bits))


def perf(site: Site, draw: random.Random, tests: list[str], host: int, server_host: int,
         *flags: str) -> int:
    test = draw.choice(tests)
    size = 8 * any_size(draw, 9) if test == "atomic" else any_size(draw, 21)
    depths = [1, 2, 4 if size > 65536 else 64]
    depth = [] if test == "latency" else [f"--depth={draw.choice(depths)}"]
    output = run(site, host, site.sleet, "perf", site.addresses[server_host], "--json", "--verify",
                 PATIENT, f"--test={test}", f"--size={size}", f"--seconds={draw.randint(1, 4)}",
                 *depth, *flags)
    summary = json.loads(output.splitlines()[-1])
    if not summary["verified"] or summary["encrypted"] != (site.key in flags):
        raise RuntimeError(f"it did not travel as it should: {summary}")
    return int(summary["messages"]) * size


MESSAGES = ["bandwidth", "bandwidth", "latency", "rate"]
REMOTE = ["read", "write", "atomic"]


def plain(tests: list[str], site: Site, draw: random.Random) -> int:
    return perf(site, draw, tests, CLIENT_HOST, PLAIN_HOST)


def keyed(site: Site, draw: random.Random) -> int:
    return perf(site, draw, MESSAGES + REMOTE, 5, KEYED_HOST, site.key)


def relayed(site: Site, draw: random.Random) -> int:
    return perf(site, draw, MESSAGES + REMOTE, CLIENT_HOST, KEYED_HOST, site.key,
                f"--via={site.addresses[RELAY_HOST]}")


def require_same(sent: bytes, returned: bytes) -> int:
    if returned != sent:
        raise RuntimeError(f"{len(sent)} bytes came back as {len(returned)} other ones")
    return len(sent)


def forwarded(site: Site, draw: random.Random) -> int:
    sent = draw.randbytes(any_size(draw, 23))
    return require_same(sent, run(site, CLIENT_HOST, "socat", f"-t{LONGEST_WAIT_S}", "-",
                                  f"TCP:127.0.0.1:{ECHO_PORT}", given=sent))


def pooled(site: Site, draw: random.Random) -> int:
    """One host puts a value, in place of an older one, and another gets it."""
    value, name = draw.randbytes(any_size(draw, 23)), f"value{draw.randrange(3)}"
    flags = [f"--pool={','.join(site.memory_nodes)}", site.key, PATIENT]
    run(site, CLIENT_HOST, site.sleet, "memory", "put", name, "-", *flags, given=value)
    returned = run(site, RELAY_HOST, site.sleet, "memory", "get", name, "-", *flags)
    return require_same(value, returned)


def allreduce(site: Site, draw: random.Random) -> int:
    size, calls = 4 * any_size(draw, 18), 3
    command = [site.sleet, "perf", "--test=allreduce", f"{site.addresses[0]}:7700", site.key,
               PATIENT, f"--members={RANKS}", f"--size={size}", f"--iterations={calls}"]
    with ThreadPoolExecutor(RANKS) as members:
        list(members.map(lambda rank: run(site, rank, *command, f"--rank={rank}"), range(RANKS)))
    return RANKS * size


def watched(site: Site, _: random.Random) -> int:
    """Every resident must answer a viewer in the thick of it, and the relay a scraper."""
    pids = {resident.pid for resident in site.residents}
    output = run(site, CLIENT_HOST, site.sleet, "stat", "--json", *map(str, pids))
    lines = [json.loads(line) for line in output.splitlines()]
    if missing := pids - {line["pid"] for line in lines if line["state"] == "running"}:
        raise RuntimeError(f"the processes {missing} did not answer sleet stat")
    page = run(site, RELAY_HOST, "curl", "-qsSf", "--noproxy", "*",
               f"http://127.0.0.1:{METRICS_PORT}/metrics")
    if b"\nsleet_relay_output_bytes_total " not in page:
        raise RuntimeError("the relay's metrics lack its bytes")
    return 0


WORKS: dict[str, Work] = {
    "messages": partial(plain, MESSAGES),
    "remote-memory": partial(plain, REMOTE),
    "keyed": keyed,
    "relayed": relayed,
    "forwarded": forwarded,
    "pool": pooled,
    "allreduce": allreduce,
    "monitoring": watched,
}


class Worker(threading.Thread):
    """Does one kind of work again and again, from the moment that it is made."""

    def __init__(self, site: Site, name: str, work: Work, draw: random.Random,
                 ending: threading.Event) -> None:
        super().__init__(name=name, daemon=True)
        self.site, self.work, self.draw, self.ending = site, work, draw, ending
        self.runs = self.checked_bytes = 0
        self.start()

    def run(self) -> None:
        # The pauses let connections go idle, and leave the processors some room.
        while not self.ending.wait(self.draw.uniform(0, 2)):
            try:
                self.checked_bytes += self.work(self.site, self.draw)
                self.runs += 1
            except Exception as error:  # whatever it is, the soak must not pass
                self.site.fail(f"{self.name}: {error}")
                if len(self.site.failures) >= MOST_FAILURES:
                    self.ending.set()
        if not self.runs:
            self.site.fail(f"{self.name}: no run succeeded")
