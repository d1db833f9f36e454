"""The tests of remote memory, and several clients at once."""

import signal

from loopback import LoopbackTest, sleet
from scripted import REQUEST, idle_client


class RemoteMemoryTest(LoopbackTest):
    def test_every_test_at_every_kind_of_size(self) -> None:
        server = self.server()
        depths = {0: 1, 1: 1, 4096: 1, 4097: 1024, 65537: 127, 9_000_001: 2}
        cases = [(test, *pair) for test in ("read", "write") for pair in depths.items()]
        for test, size, depth in [*cases, ("atomic", 8, 1), ("atomic", 16384, 1)]:
            with self.subTest(test=test, size=size):
                summary = self.assert_serves(server, f"--test={test}", f"--size={size}",
                                             "--seconds=20ms")
                self.assertEqual((summary["test"], summary["size"], summary["depth"]),
                                 (test, size, depth))
                counters = summary["counters"]
                self.assertEqual((counters["remote_operations"], counters["remote_bytes"]),
                                 (summary["messages"], summary["messages"] * size))
                self.assertRegex(server.await_record("finished")["detail"],
                                 rf"^{summary['messages']} operations .*, 0 of them wrong")
        self.assert_stops_cleanly(server)

    def test_depth_with_and_without_verifying_and_shared_memory(self) -> None:
        server = self.server("--shared-memory=on")
        for test in ("read", "write", "atomic", "rate"):
            for flags in ("--verify", "--verify --shared-memory=on", ""):
                with self.subTest(test=test, flags=flags):
                    summary = self.client(server.address, f"--test={test}", "--size=64",
                                          "--depth=50", "--seconds=50ms", *flags.split()).summary()
                    self.assertEqual(summary["depth"], 50)
                    self.assertGreaterEqual(summary["messages"], 50)
                    self.assertEqual(summary["shared_memory"], "shared" in flags)

    def test_text_summary(self) -> None:
        run = sleet("perf", self.server().address, "--test=atomic", "--seconds=50ms")
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        for line in (r"Testing atomic to \S+ with operations of 8 B", r"  operations +[1-9]\d*, ",
                     r"  latency +p50 .*whole round trips, 1 at a time"):
            self.assertRegex(run.stdout, f"(?m)^{line}")

    def test_killed_reader_is_given_up(self) -> None:
        server = self.server("--timeout=1s")
        client = self.client(server.address, "--test=read", "--seconds=100")
        server.await_record("started")
        client.process.kill()
        server.await_record("failed")
        self.assert_serves(server, "--test=read")

    def test_client_that_loses_its_region_is_told_why(self) -> None:
        server = self.server()
        client = self.client(server.address, "--test=write", "--seconds=100")
        server.await_record("started")
        server.process.send_signal(signal.SIGTERM)
        self.assertEqual(server.finish(), (0, ""))
        self.assert_one_line(client.finish(), 1, server.address, "stopping")


class SeveralClientsTest(LoopbackTest):
    def test_tests_run_side_by_side_up_to_the_limit(self) -> None:
        server = self.server("--max-clients=3")
        # So little is under way that signs of life do not queue behind it on a slow machine.
        clients = [self.client(server.address, f"--test={test}", "--size=8k", "--depth=2",
                               "--verify", "--seconds=100")
                   for test in ("bandwidth", "read", "write")]
        for _ in clients:
            server.await_record("started")
        self.assert_fails(sleet("perf", server.address), 1, "busy", "try again in")
        for client in clients:
            self.assert_ends_intact(client)
        self.assert_serves(server)

    def test_their_memory_is_bounded_in_total(self) -> None:
        server = self.server("--max-clients=3", "--max-size=1MiB")
        with idle_client(server, REQUEST | dict(test="write", size=1 << 20, depth=512)):
            self.assert_fails(sleet("perf", server.address), 1, "busy", "memory")
            self.assert_serves(server, "--depth=1")
