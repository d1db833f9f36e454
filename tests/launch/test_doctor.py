"""`sleet doctor` on loopback."""

import os
import shutil
import unittest
from pathlib import Path

from doctors import DoctorServer, Report
from loopback import SLEET, FolderTest, sleet

PROVIDER_FOLDER = Path(SLEET).parent.parent / "lib"
PATIENT = ("--wait", "60")


class DoctorTest(FolderTest):
    def doctor_server(self, *arguments):
        server = DoctorServer([SLEET], "--listen", "127.0.0.1:0", *arguments)
        self.addCleanup(server.close)
        return server

    def test_sound_host_and_peer(self):
        server = self.doctor_server("--paths", "5")
        report = Report([SLEET], server.address, *PATIENT, PATH=os.environ["PATH"])
        self.assertIn(str(PROVIDER_FOLDER), report.one("provider", level="ok")["finding"])
        self.assertIn("Open MPI", str(report.all("mpi", level="ok")))
        report.one("udp", direction="to_listening_port", ports_passed=32, level="ok")
        report.one("udp", direction="to_rank_port", ports_passed=32, level="ok")
        report.one("udp", direction="from_peer", ports_passed=5, level="ok")
        self.assertEqual(len(report.all("path-mtu", level="ok", mtu_bytes=65535)), 2)
        self.assertEqual(server.await_record("heard")["address"], "127.0.0.1")
        self.assert_stops_cleanly(server)

    def test_any_endpoint_shows_round_trips(self):
        report = Report([SLEET], self.server().address, *PATIENT)
        self.assertGreater(report.one("udp", direction="round_trip")["ports_passed"], 0)

    def test_server_with_a_key_answers_only_its_holders(self):
        server = self.doctor_server(self.key)
        stranger = Report([SLEET], server.address, "--wait", "10ms")
        self.assertIn("doctor --server", stranger.one("udp", level="problem")["remedy"])
        holder = Report([SLEET], server.address, self.key, *PATIENT)
        self.assertEqual(len(holder.all("udp", level="ok")), 3)

    def test_server_with_a_key_says_that_its_caller_needs_one(self):
        run = sleet("doctor", "--server", "--listen=127.0.0.1:0", "--seconds=1ms", self.key)
        self.assertRegex(run.stdout, r"run: sleet doctor --key-file FILE 127\.0\.0\.1:\d+\n")

    def test_checks_work_under_a_parent_that_ignores_its_children(self):
        Report([shutil.which("env"), "--ignore-signal=CHLD", SLEET]).one("provider", level="ok")

    def test_settings_that_hurt(self):
        report = Report(["prlimit", "--nofile=200", SLEET], "--offload", "off", "--socket-buffer",
                        "512MiB", "--key-file", "absent\x1b.key", FI_PROVIDER_PATH=PROVIDER_FOLDER)
        remedies = " ".join(each["remedy"] or "" for each in report.findings)
        for words in ("SLEET_OFFLOAD", "ulimit -n 256", "FI_PROVIDER_PATH", "openmpi", "keygen"):
            self.assertIn(words, remedies)
        self.assertIn("absent?.key", report.one("key", level="problem")["finding"])

    def test_broken_installation_and_mpis(self):
        scripts = {"bin/mpichversion": "echo 'MPICH Version: 4.0\nMPICH Device: ch4:ucx\nofi'",
                   "bin/ompi_info": "exit 1", "lib/sleet/sleet-rank": "",
                   "lib/sleet/libsleet-fi.so": ""}
        for name, text in scripts.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"#!/bin/sh\n{text}\n")
            path.chmod(0o755)
        commands = self.folder / "bin"
        report = Report([shutil.copy(SLEET, commands)], PATH=f"{commands}:{commands}/",
                        SLEET_INTERFACE="absent0")
        self.assertIn("absent0", report.one("interface", level="problem")["finding"])
        self.assertIn("too short", report.one("provider", level="problem")["finding"])
        broken, limited = report.all("mpi", level="warning")
        self.assertIn("does not run", broken["finding"])
        self.assertRegex(limited["finding"], "MPICH 4.0 .* without libfabric")

    def test_mistakes(self):
        for line, words in {"a b": "'b'", "--server a": "'a'", "--seconds 1": "--server",
                            "--wait 0": "--wait",
                            "--server --listen :0 --interface=": "--insecure"}.items():
            self.assert_fails(sleet("doctor", *line.split()), 2, words)


if __name__ == "__main__":
    unittest.main()
