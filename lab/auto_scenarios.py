"""Scenarios in which `--via auto` must find a way round a fault."""

import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from perf_scenarios import Run, repeat
from perf_tools import Perf, Record, Server
from relay_tools import Node
from verdict import judge

TARGET_S = 3
CLIENT, SERVER = 0, 1


def routes_of(record: Record) -> set[str]:
    return {entry["route"] for entry in record["routes"]}


def await_routes(client: Perf, condition: Callable[[set[str]], bool]) -> set[str]:
    """The next choice of routes that meets the condition."""
    while not condition(routes := routes_of(client.await_record("routes"))):
        pass
    return routes


def drop(run: Run, sender: int, receiver: int, percent: int) -> None:
    """Loses packets from one host to another, and spares those that come through a relay."""
    rules = ("add table ip loss; add chain ip loss in { type filter hook input priority 0; }; "
             f"add rule ip loss in ip saddr {run.fabric.address(sender)} "
             f"numgen random mod 100 <= {percent - 1} drop")
    subprocess.run(run.on(receiver, "nft", rules), check=True)


def start_overlay(run: Run, relays: int) -> tuple[Server, list[str]]:
    """Hosts 2 and up relay. Returns the server, and the flags for its client."""
    run.fabric.run(f"up clos hosts={2 + relays} edge=400mbit")
    hosts = range(2, 2 + relays)
    listing = run.keys.folder / "nodes"
    listing.write_text("".join(f"{run.fabric.address(host)}\n" for host in hosts))
    flags = [run.keys.flag("job"), f"--nodes={listing}"]
    for host in hosts:
        run.cleanup.callback(Node(run.on(host, str(run.sleet)), "--relay", *flags).close)
    return run.server(run.keys.flag("job")), [*flags, "--via=auto", "--verify"]


def seconds_to_move(run: Run, both_ways: bool) -> float:
    """From when the direct route starts to lose 20% until a transfer has left it."""
    server, flags = start_overlay(run, relays=1)
    client = run.client(server, 9, *flags)
    await_routes(client, lambda routes: "direct" in routes)
    time.sleep(3)
    drop(run, CLIENT, SERVER, 20)
    start = time.monotonic()
    if both_ways:
        drop(run, SERVER, CLIENT, 20)
    await_routes(client, lambda routes: bool(routes) and "direct" not in routes)
    seconds = time.monotonic() - start
    seen = len(client.records)
    client.summary()
    if any(record["type"] == "routes" for record in client.records[seen:]):
        raise RuntimeError("the routes changed again")
    return seconds


SCENARIOS = {"auto-loss": partial(seconds_to_move, both_ways=True),
             "auto-loss-one-way": partial(seconds_to_move, both_ways=False)}


def compare(new_run: Callable[[ExitStack], Run], rounds: int, name: str) -> bool:
    times = repeat(SCENARIOS[name], new_run, rounds)
    return judge(name, statistics.median(times), " s", "<=", TARGET_S,
                 f"each round: {', '.join(f'{seconds:.2f}' for seconds in times)}")
