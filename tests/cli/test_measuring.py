"""Each test at awkward sizes, and reports whose figures agree with each other."""

import signal
import socket

from loopback import LoopbackTest, sleet


class MeasuringTest(LoopbackTest):
    def test_every_test_at_every_kind_of_size(self) -> None:
        server = self.server()
        for test in ("bandwidth", "latency", "rate"):
            for size in (0, 1, 1499, 65536, 65537, 9_000_001):
                with self.subTest(test=test, size=size):
                    summary = self.assert_serves(server, "--test", test, "--size", str(size))
                    self.assertEqual((summary["test"], summary["size"], summary["verified"]),
                                     (test, size, True))
                    self.assertRegex(server.await_record("finished")["detail"],
                                     rf"^{summary['messages']} messages .*, 0 of them wrong")
        self.assert_stops_cleanly(server)

    def test_json_rows_and_summary(self) -> None:
        client = self.client(self.server().address, "--seconds", "2.2", "--size", "64k")
        summary = client.summary()
        rows = client.records[:-1]
        self.assertGreaterEqual(len(rows), 2)
        self.assertEqual({row["type"] for row in rows}, {"interval"})
        self.assertLessEqual(sum(row["messages"] for row in rows), summary["messages"])
        self.assertGreaterEqual(summary["seconds"], 2.2)
        for record in client.records:
            megabits = record["messages"] * 65536 * 8 / 1e6
            self.assertAlmostEqual(record["goodput_mbit_s"] * record["seconds"] / megabits, 1, 5)
        self.assertGreater(summary["wire_mbit_s"], summary["goodput_mbit_s"])
        times = [summary[key] for key in ("p50_us", "p90_us", "p99_us", "p999_us", "max_us")]
        self.assertEqual(times, sorted(times))
        self.assertGreater(times[0], 0)
        self.assertGreater(summary["paths_in_use"], 0)
        self.assertEqual(summary["counters"]["connections_opened"], 1)
        self.assertFalse(summary["verified"])

    def test_latency_is_half_a_round_trip(self) -> None:
        summary = self.assert_serves(self.server(), "--test", "latency")
        self.assertEqual(summary["size"], 8)
        # Half of the round trips took at least twice the median, and they ran one after another.
        self.assertLess(summary["p50_us"] * summary["messages"], summary["seconds"] * 1e6)

    def test_text_rows_and_summary(self) -> None:
        run = sleet("perf", self.server().address, "--seconds", "1.1", "--verify")
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        for line in (r"Testing bandwidth to 127.0.0.1:\d+ with messages of 1.00 MiB",
                     r" +1 +[\d.]+ .?bit/s +[\d.]+ .?bit/s +\d+ ",
                     r"  goodput +[\d.]+ .bit/s", r"  wire rate +[\d.]+ .bit/s",
                     r"  messages +\d+, .*every byte verified", r"  send time +p50 .* p99 ",
                     r"  paths +[1-9]\d* in use", r"  resent +\d+ of [1-9]",
                     r"  network loss +\d+", r"  socket drops +\d+ at the server"):
            self.assertRegex(run.stdout, f"(?m)^{line}")

    def test_library_options_take_effect(self) -> None:
        summary = self.assert_serves(self.server(), "--paths", "2", "--mtu", "1300")
        self.assertLessEqual(summary["paths_in_use"], 2)
        self.assertLessEqual(summary["packet_bytes"], 1300 - 28)

    def test_ipv6(self) -> None:
        try:
            with socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as probe:
                probe.bind(("::1", 0))
        except OSError:
            self.skipTest("loopback has no IPv6 address")
        server = self.server(listen="[::1]:0")
        self.assertRegex(server.address, r"^\[::1\]:[1-9]\d*$")
        self.assertEqual(self.assert_serves(server, "--interface=::1")["server"], server.address)

    def test_interrupted_client_still_reports(self) -> None:
        server = self.server()
        client = self.client(server.address, "--seconds", "60")
        client.await_record("interval")
        client.process.send_signal(signal.SIGINT)
        self.assert_one_line(client.finish(), 1, "interrupted")
        self.assertTrue(client.records[-1]["interrupted"])
        self.assert_serves(server)
