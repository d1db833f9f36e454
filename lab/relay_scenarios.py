"""Scenarios that measure relays: what one costs, how fast it forwards, and what two give."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from fabric_tools import Fabric
from perf_scenarios import Figures, Run, repeat
from perf_tools import Server, cpu_seconds
from relay_load import PACKET_BYTES
from relay_tools import Node
from verdict import judge, listed

SINK_PORT, SOCAT_PORT = 7600, 7601


def start_relay(run: Run, host: int) -> Node:
    node = Node(run.on(host, str(run.sleet)), "--relay", run.keys.flag("own"),
                f"--listen={run.fabric.address(host)}:0")
    run.cleanup.callback(node.close)
    return node


def goodput(run: Run, server: Server, *relays: Node) -> float:
    routes = [f"--via={relay.address}" for relay in relays]
    return float(run.client(server, 2, run.keys.flag("own"), *routes).summary()["goodput_mbit_s"])


def one_relay(run: Run) -> Figures:
    run.fabric.run("up clos hosts=3 edge=400mbit")
    server, relay = run.server(run.keys.flag("own")), start_relay(run, 2)
    direct, relayed = goodput(run, server), goodput(run, server, relay)
    return {"ratio": relayed / direct, "relayed_mbit_s": relayed, "direct_mbit_s": direct}


def up_with_two_narrow_hosts(fabric: Fabric) -> None:
    """Hosts 2 and 3 have links of 200 Mbit/s, and nothing else is as slow."""
    fabric.run("up clos hosts=4")
    for node, port, limit in (("l0", "h2", "128kb"), ("l1", "h3", "128kb"), ("h2", "eth0", "16mb"),
                              ("h3", "eth0", "16mb")):
        subprocess.run(["tc", "-n", f"{fabric.name}-{node}", "qdisc", "replace", "dev", port,
                        "root", "tbf", "rate", "200mbit", "burst", "32kb", "limit", limit],
                       check=True)


def two_relays(run: Run) -> Figures:
    up_with_two_narrow_hosts(run.fabric)
    server, relays = run.server(run.keys.flag("own")), [start_relay(run, host) for host in (2, 3)]
    one, two = goodput(run, server, relays[0]), goodput(run, server, *relays)
    return {"ratio": two / one, "two_mbit_s": two, "one_mbit_s": one}


def killed_relay(run: Run) -> Figures:
    """Messages are short and few, so the longest that one took bounds the stall."""
    up_with_two_narrow_hosts(run.fabric)
    server = run.server(run.keys.flag("own"))
    stalls = {}
    for victim, name in enumerate(("first_killed_ms", "second_killed_ms")):
        relays = [start_relay(run, host) for host in (2, 3)]
        client = run.client(server, 2, run.keys.flag("own"), "--verify", "--size=32k", "--depth=8",
                            *(f"--via={relay.address}" for relay in relays))
        client.await_record("interval")
        time.sleep(0.2)
        if not relays[victim].count("output", "packets") > 1000:
            raise RuntimeError("a relay carried next to nothing")
        relays[victim].process.kill()
        stalls[name] = client.summary()["max_us"] / 1000
    return {"longest_ms": max(stalls.values()), **stalls}


def packets_per_core_second(run: Run, pid: int, port: int) -> float:
    """Counts in bytes, since a burst may arrive whole."""
    fabric = run.fabric
    subprocess.run(fabric.on(0, "nft", "-f", "-"), check=True, text=True, input=f"""
        flush ruleset
        add table ip sink
        add counter ip sink arrived
        add chain ip sink input {{ type filter hook input priority 0; }}
        add rule ip sink input udp dport {SINK_PORT} counter name arrived""")
    before = cpu_seconds(pid)
    subprocess.run(run.on(0, sys.executable, "-B", str(Path(__file__).with_name("relay_load.py")),
                          str(run.keys.file("own")), fabric.address(1), str(port),
                          fabric.address(0), str(SINK_PORT), "1"), check=True)
    seconds = cpu_seconds(pid) - before
    listing = subprocess.check_output(fabric.on(0, "nft", "--json", "list", "counters"))
    arrived = json.loads(listing)["nftables"][-1]["counter"]
    if not arrived["packets"]:
        raise RuntimeError("nothing was forwarded")
    return float(arrived["bytes"] - 28 * arrived["packets"]) / PACKET_BYTES / seconds


def packet_rate(run: Run, merged: bool) -> Figures:
    """Unless `merged`, the sender's bursts are split before they reach the relay's host."""
    run = replace(run, pinned=True)
    fabric = run.fabric
    fabric.run("up pair")
    fabric.run(f"offload 0 {'on' if merged else 'off'}")
    relay = start_relay(run, 1)
    # On connected sockets, where it is quickest.
    socat = run.background(run.on(1, "socat", "-u", f"UDP4-LISTEN:{SOCAT_PORT},rcvbuf=4194304",
                                  f"UDP4-CONNECT:{fabric.address(0)}:{SINK_PORT}"))
    own = packets_per_core_second(run, relay.process.pid, relay.port)
    theirs = packets_per_core_second(run, socat.pid, SOCAT_PORT)
    return {"ratio": own / theirs, "sleet_kpackets_s": own / 1000,
            "socat_kpackets_s": theirs / 1000}


SCENARIOS: dict[str, tuple[Callable[[Run], Figures], str, float | None]] = {
    "relay": (one_relay, "x", 0.75),
    "relay-packets": (partial(packet_rate, merged=True), "x", 5),
    "relay-packets-unmerged": (partial(packet_rate, merged=False), "x", None),
    "two-relays": (two_relays, "x", 1.7),
    "killed-relay": (killed_relay, " ms", 100),
}


def compare(new_run: Callable[[ExitStack], Run], rounds: int, name: str) -> bool:
    measure, unit, target = SCENARIOS[name]
    runs = repeat(measure, new_run, rounds)
    medians = [(key, statistics.median(figures[key] for figures in runs)) for key in runs[0]]
    return judge(name, medians[0][1], unit, ">=" if unit == "x" else "<=", target,
                 listed(dict(medians[1:])))
