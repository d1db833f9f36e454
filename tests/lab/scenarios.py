"""Sleet delivers every byte across the lab's fabrics and faults. Nothing here judges speed.

usage: scenarios.py SLEET NAME      (as root, with lab/ on PYTHONPATH)
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from bench import BULK_BYTES, RAILS, SPINES, Bench, run_in_lab
from perf_tools import Keys


def reach_every_spine(bench: Bench) -> None:
    """32 ports leave one of four spines unused once in 2,500 runs, and 60 once in 8 million."""
    bench.sleet = ["env", "SLEET_PATHS=60", *bench.sleet]


def test_every_spine_carries_bytes(bench: Bench) -> None:
    reach_every_spine(bench)
    bench.up("clos")
    flow = bench.start_flow()
    bench.await_bulk(SPINES)
    assert bench.end_flow(flow)["paths_in_use"] >= len(SPINES)


def survives_loss(bench: Bench, percent: int) -> None:
    bench.up("clos", f"loss {percent}")
    summary = bench.transfer_every_way()
    assert summary["packets_resent"] > 0 and summary["network_loss_most"] > 0


def test_loss_of_1_percent(bench: Bench) -> None:
    survives_loss(bench, 1)


def test_loss_of_10_percent(bench: Bench) -> None:
    survives_loss(bench, 10)


def survives_on_each_spine(bench: Bench, fault: str) -> None:
    """Every spine in turn, as handshakes and acknowledgements may keep to just one."""
    bench.up("clos")
    struck = 0
    for spine in list(range(len(SPINES))) * 2:
        bench.fabric.run(fault.format(spine=spine))
        bench.transfer("--seconds=0.1")
        struck += int(bench.fabric.run("struck"))
        bench.fabric.run("heal")
    assert struck > 0, "no packet met the fault"


def test_dead_spine_from_a_cold_start(bench: Bench) -> None:
    survives_on_each_spine(bench, "blackhole {spine}")


def test_black_hole_for_data_only(bench: Bench) -> None:
    survives_on_each_spine(bench, "blackhole {spine} 0")


def test_black_hole_for_acknowledgements_only(bench: Bench) -> None:
    reach_every_spine(bench)
    bench.up("clos", *(f"blackhole {spine} 1" for spine in (0, 2, 3)))
    for _ in range(3):
        bench.transfer("--test=latency", "--seconds=0.1")
        bench.transfer("--seconds=0.2")
    bench.assert_struck()


def test_one_spine_left(bench: Bench) -> None:
    reach_every_spine(bench)
    bench.up("clos", "blackhole 0", "blackhole 1", "blackhole 3")
    bench.transfer_every_way()


def test_dead_spine_is_left_and_taken_back(bench: Bench) -> None:
    reach_every_spine(bench)
    bench.up("clos")
    flow = bench.start_flow()
    bench.await_bulk(SPINES)
    bench.fabric.run("blackhole 1")
    bench.await_messages()
    bench.assert_struck()
    bench.fabric.run("heal")
    bench.await_bulk(SPINES)
    counters = bench.end_flow(flow)["counters"]
    assert counters["paths_failed"] > 0 and counters["paths_recovered"] > 0


def test_whole_fabric_dies_and_heals(bench: Bench) -> None:
    reach_every_spine(bench)
    bench.up("clos")
    flow = bench.start_flow()
    bench.await_bulk(SPINES)
    bench.fabric.run("loss 99.9999")
    while flow.await_record("interval")["messages"] > 0:
        pass
    bench.fabric.run("heal")
    bench.await_bulk(SPINES)
    bench.end_flow(flow)


def test_blocked_ports(bench: Bench) -> None:
    """Half of the ports that the kernel hands out, in stripes. The listening ports stay open."""
    stripes = ",".join(f"{port}-{port + 99}" for port in range(32768, 61000, 200))
    bench.up("clos", f"block {stripes}")
    for test in ("latency", "bandwidth"):
        bench.transfer("--listen=:4000", f"--test={test}")
    bench.assert_struck()


def test_mtu_hole_on_one_spine(bench: Bench) -> None:
    bench.up("clos", "mtu 1 1300")
    bench.transfer_every_way()
    bench.assert_struck()


def test_mtu_hole_on_every_spine(bench: Bench) -> None:
    bench.up("clos", *(f"mtu {spine} 1300" for spine in range(len(SPINES))))
    assert bench.transfer_every_way()["packet_bytes"] <= 1300 - 28


def test_mtu_shrinks_in_mid_run(bench: Bench) -> None:
    reach_every_spine(bench)
    bench.up("clos")
    flow = bench.start_flow()
    bench.await_bulk(SPINES)
    for spine in range(len(SPINES)):
        bench.fabric.run(f"mtu {spine} 1300")
    bench.await_messages()
    assert bench.end_flow(flow)["packet_bytes"] <= 1300 - 28


def test_jumbo_frames_are_used(bench: Bench) -> None:
    bench.up("pair mtu=9000")
    assert 1500 < bench.transfer()["packet_bytes"] <= 9000 - 28


def test_device_without_offloads(bench: Bench) -> None:
    bench.up("pair", "offload 0 off", "offload 1 off")
    bench.transfer_every_way()


def test_ipv6_only(bench: Bench) -> None:
    bench.up("pair family=ipv6")
    assert bench.server.address == f"[{bench.fabric.address(1)}]:7533", bench.server.address
    assert bench.transfer_every_way()["packet_bytes"] <= 1500 - 48


def survives_on_each_rail(bench: Bench, fault: str) -> None:
    bench.sleet = ["env", "SLEET_INTERFACE=eth0,eth1", *bench.sleet]
    bench.up("rails")
    flow = bench.start_flow()
    for rail in range(len(RAILS)):
        bench.await_bulk(RAILS)
        bench.fabric.run(f"{fault} {rail}")
        for _ in range(12):  # more than the client has under way, so messages are completing
            bench.await_bulk([RAILS[1 - rail]])
        bench.fabric.run("heal")
    bench.await_bulk(RAILS)
    bench.end_flow(flow)


def test_two_rails_survive_a_silent_cut(bench: Bench) -> None:
    survives_on_each_rail(bench, "cut")


def test_two_rails_survive_unplugging(bench: Bench) -> None:
    survives_on_each_rail(bench, "unplug")


def test_interface_option_keeps_to_one_rail(bench: Bench) -> None:
    bench.sleet = ["env", "SLEET_INTERFACE=eth1", *bench.sleet]
    bench.up("rails")
    bench.transfer()
    sent = bench.fabric.bytes_sent()
    assert sent["host0>rail0"] == sent["host1>rail0"] == 0 and sent["host0>rail1"] >= BULK_BYTES


def test_default_address_passes_over_decoys(bench: Bench) -> None:
    bench.up("pair decoys=on")
    assert bench.server.address == f"{bench.fabric.address(1)}:7533", bench.server.address
    bench.transfer()
    assert bench.server.await_record("started")["client"].startswith(f"{bench.fabric.address(0)}:")


def test_ecn_marks_are_seen(bench: Bench) -> None:
    bench.up("clos")
    assert bench.transfer()["packets_marked"] == 0
    bench.fabric.run("ecn 5")
    for congestion in ("delay", "dcqcn"):
        bench.transfer_until_marked(f"--congestion={congestion}", "--size=64k", "--depth=2")


def test_needs_no_root(bench: Bench) -> None:
    folder = bench.new_folder()
    folder.chmod(0o755)  # the build folder may be closed to other users
    copy = shutil.copy(bench.sleet[0], folder)
    bench.sleet = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", copy]
    bench.up("pair")
    assert Path(f"/proc/{bench.server.process.pid}").stat().st_uid == 65534
    bench.transfer_every_way()


def test_no_route_is_named(bench: Bench) -> None:
    bench.up("pair")
    subprocess.run(bench.fabric.on(0, "ip", "route", "flush", "dev", "eth0"), check=True)
    status, errors = bench.start("--timeout=500ms").finish()
    assert status == 1 and bench.server.address in errors and errors.count("\n") == 1, errors


def test_remote_memory_with_a_key_and_loss(bench: Bench) -> None:
    key = Keys(bench.sleet, bench.new_folder()).flag("tenant")
    bench.up("clos", "loss 5", flags=[key])
    for flags in ("--test=read", "--test=write", "--test=atomic --size=4k --depth=32"):
        assert bench.transfer(key, "--seconds=0.2", *flags.split())["encrypted"]
    bench.assert_struck()


def holdings(pid: int) -> tuple[int, int]:
    """A process's kibibytes of private memory, and its descriptors."""
    memory = re.search(r"RssAnon:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    assert memory
    return int(memory[1]), len(os.listdir(f"/proc/{pid}/fd"))


def test_flood_changes_nothing(bench: Bench) -> None:
    keys = Keys(bench.sleet, bench.new_folder())
    bench.up("clos hosts=3", flags=[keys.tenants_flag(old="", new="")])
    flow = bench.start_flow(keys.flag("old"))
    bench.transfer(keys.flag("new"), "--test=latency", "--seconds=0.1")
    bench.await_messages()
    memory_kib, descriptors = holdings(bench.server.process.pid)

    command = bench.fabric.on(2, sys.executable, str(Path(__file__).with_name("flood.py")),
                              bench.server.address, *bench.sleet, keys.flag("old"),
                              keys.flag("stranger"), "--key-file=")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as flood:
        assert flood.stdout and flood.stdout.readline() == b"flooding\n"
        bench.transfer(keys.flag("new"), "--test=latency", "--seconds=0.1")
        assert flood.poll() is None, "the flood ended before the new client did"
        tally = json.loads(flood.communicate()[0])

    memory_after_kib, descriptors_after = holdings(bench.server.process.pid)
    print(f"{tally}; the server went from {memory_kib} to {memory_after_kib} KiB")
    # A record of only 16 bytes for each packet would break this.
    assert (memory_after_kib - memory_kib) * 1024 < 16 * tally["packets"]
    assert descriptors_after - descriptors <= 32  # each path may come to have a connected socket
    assert 0 < tally["bytes_answered"] and tally["largest_excess"] <= 0
    bench.end_flow(flow)


if __name__ == "__main__":
    sys.exit(run_in_lab("test", sys.argv[1], globals()[f"test_{sys.argv[2]}"]))
