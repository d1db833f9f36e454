"""`sleet perf --test allreduce`, `sleet sim allreduce` and the training example."""

import json
import os
import re
import subprocess

from loopback import SLEET, FolderTest, LoopbackTest, sleet
from perf_tools import PATIENCE_S, Perf

for launchers in [name for name in os.environ if name.startswith(("OMPI_", "PMI_", "SLURM_"))]:
    del os.environ[launchers]

ALLREDUCE = ("perf", "--test=allreduce")


class Measuring(FolderTest):
    def members(self, flags_by_rank, variables=lambda rank: []):
        leader = self.reserved_address()
        started = []
        for rank, flags in enumerate(flags_by_rank):
            listen = f"--listen={leader if rank == 0 else '127.0.0.1:0'}"
            started.append(Perf(["env", *variables(rank), SLEET], "--test=allreduce", listen,
                                leader, *flags))
            self.addCleanup(started[-1].close)
        return started

    def test_one_command_runs_a_range_of_sizes(self):
        run = sleet(*ALLREDUCE, "--members=3", "--size=16k", "--max-size=200k", "--iterations=2",
                    "--json")
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        *rows, summary = map(json.loads, run.stdout.splitlines())
        self.assertEqual([(row["size"], row["count"]) for row in rows],
                         [(16384 << shift, 4096 << shift) for shift in range(4)])
        for row in rows:
            for figures in (row["in_place"], row["out_of_place"]):
                self.assertEqual(figures["wrong"], 0)
                algorithm = row["size"] / figures["time_us"] / 1000
                self.assertAlmostEqual(figures["algbw_gbyte_s"] / algorithm, 1)
                self.assertAlmostEqual(figures["busbw_gbyte_s"] / algorithm, 4 / 3)
        self.assertEqual((summary["members"], summary["wrong"]), (3, 0))

    def test_table_with_a_key(self):
        run = sleet(*ALLREDUCE, "--members=2", "--size=0", "--max-size=4", "--iterations=1",
                    self.key)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        rows = [line.split() for line in run.stdout.splitlines() if not line.startswith("#")]
        self.assertEqual([(*row[:2], len(row)) for row in rows], [("0", "0", 10), ("4", "1", 10)])

    def test_ranks_from_launchers(self):
        names = [("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"), ("PMI_RANK", "PMI_SIZE"),
                 ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")]
        members = self.members([["--size=8", "--iterations=1"]] * 3,
                               lambda rank: [f"{names[rank][0]}={rank}", f"{names[rank][1]}=3"])
        self.assertEqual([member.finish() for member in members], [(0, "")] * 3)
        self.assertEqual([len(member.records) for member in members], [2, 0, 0])

    def test_members_with_different_flags(self):
        members = self.members([[f"--rank={rank}", "--members=2", f"--iterations={rank + 1}"]
                                for rank in range(2)])
        for member in members:
            self.assert_one_line(member.finish(), 1, "the same --size")

    def test_a_killed_member_is_named_by_all(self):
        flags = ["--members=4", "--max-size=256MiB", "--iterations=50", "--shared-memory=on"]
        members = self.members([[f"--rank={rank}", *flags] for rank in range(4)])
        members[0].await_record("size")
        members.pop(2).process.kill()
        for member in members:
            self.assert_one_line(member.finish(), 1, "rank 2 at 127.0.0.1:")

    def test_a_member_that_never_comes(self):
        run = sleet(*ALLREDUCE, "127.0.0.1:0", "--rank=0", "--members=2", "--wait=10ms")
        self.assert_fails(run, 1, "rank 1 did not join")

    def test_wrong_flags(self):
        for flags, words in [([], "needs --members"), (["--members=0"], "from 1 to 1024"),
                             (["--members=2", "--rank=2"], "from 0 to 1"),
                             (["--members=2", "--rank=1"], "address of rank 0"),
                             (["--members=2", "127.0.0.1"], "give --rank"),
                             (["--members=2", "--size=6"], "multiple of 4"),
                             (["--members=2", "--size=8k", "--max-size=4k"], "at least --size"),
                             (["--members=2", "--seconds=1"], "--iterations"),
                             (["--members=2", "--via=auto"], "list its relays"),
                             (["--members=2", "--server"], "no --server")]:
            with self.subTest(flags):
                self.assert_fails(sleet(*ALLREDUCE, *flags), 2, words)


class Simulating(LoopbackTest):
    def test_four_members_come_near_the_time_on_the_wire(self):
        for mtu in (9000, 1500):
            run = sleet("sim", "allreduce", "--size=8MiB", f"--mtu={mtu}", "--json", "--progress=0")
            self.assertEqual((run.returncode, run.stderr), (0, ""))
            result = json.loads(run.stdout)
            self.assertAlmostEqual(result["wire_us"], 1.5 * (8 << 20) * 8 / 100e3)
            self.assertTrue(1 < result["simulated_us"] / result["wire_us"] <= 1.15, result)
            self.assertEqual(result["wrong"], 0)

    def test_many_members_halve_a_vector_of_middling_length(self):
        """It is a little more than one round of the lanes. A ring takes twice the wire's time."""
        run = sleet("sim", "allreduce", "--hosts=32", "--size=1028KiB", "--mtu=9000", "--json",
                    "--progress=0")
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        result = json.loads(run.stdout)
        self.assertEqual(result["wrong"], 0)
        self.assertLess(result["slowdown"], 1.6)

    def test_failures(self):
        for flag, status, words in [("--faults=10us:dead:host2", 1, "has stopped answering"),
                                    ("--until=10us", 1, "0 of 4 members"),
                                    ("--memory-limit=32MiB", 1, "memory"),
                                    ("--size=6", 2, "multiple of 4"), ("--flows=3", 2, "--flows")]:
            with self.subTest(flag):
                run = sleet("sim", "allreduce", "--size=1MiB", "--json", "--progress=0", flag)
                self.assert_fails(run, status, words)


class Training(LoopbackTest):
    def test_four_processes_get_the_weights_of_one(self):
        run = subprocess.run([os.environ["TRAIN"]], capture_output=True, text=True,
                             timeout=4 * PATIENCE_S)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        runs = re.findall(r"(\d) process.*loss (\S+) to (\S+);.* (\w{16})\n", run.stdout)
        self.assertEqual([run[0] for run in runs], ["1", "4"])
        self.assertEqual(runs[0][1:], runs[1][1:])
        self.assertLess(float(runs[0][2]), float(runs[0][1]) / 10)
