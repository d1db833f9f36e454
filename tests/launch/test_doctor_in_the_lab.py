"""`sleet doctor` finds each fault that the lab can make."""

import os
import subprocess
import sys
import unittest

from doctors import DoctorServer, Report
from fabric_tools import Fabric

SLEET = os.environ["SLEET"]
LAB = Fabric("doctor")


def examine(*arguments):
    return Report(LAB.on(0, SLEET), *arguments)


class LabTest(unittest.TestCase):
    def build(self, shape):
        self.addCleanup(LAB.run, "down")
        LAB.run(f"up {shape}")
        self.server = DoctorServer(LAB.on(1, SLEET), "--insecure", "--paths", "60")
        self.addCleanup(self.server.close)

    def examine_after(self, *faults, wait="60"):
        for words in ("heal", *faults):
            LAB.run(words)
        return examine(self.server.address, "--paths", "60", "--wait", wait)

    def test_faults_between_the_hosts(self):
        # With two spines and 60 ports, the chance that all take the same one is 2 in 10^18.
        self.build("clos spines=2")
        report = self.examine_after("blackhole 0 1")
        report.one("udp", direction="to_listening_port", level="ok")
        report.one("udp", direction="from_peer", level="warning")

        report = self.examine_after("mtu 1 1371")
        self.assertEqual(len(report.all("udp", level="ok")), 3)
        self.assertEqual(len(report.all("path-mtu", level="warning", mtu_bytes=1371)), 2)

        report = self.examine_after("block 7533", wait="10ms")
        self.assertIn("Nothing answers", report.one("udp", level="problem")["finding"])

        LAB.run("heal")
        subprocess.run(LAB.on(1, "nft", """add table ip wall
            add chain ip wall input { type filter hook input priority 0; }
            add rule ip wall input udp dport != 7533 drop"""), check=True)
        report = examine(self.server.address, "--wait", "60")
        report.one("udp", direction="to_listening_port", level="ok")
        report.one("udp", direction="to_rank_port", level="problem")
        report.one("udp", direction="from_peer", level="ok")

    def test_decoys_and_offloads(self):
        self.build("pair decoys=on")
        LAB.run("offload 0 off")
        report = examine(self.server.address, "--wait", "60")
        self.assertIn("docker0", report.one("interface", interface="eth0", level="ok")["finding"])
        self.assertIn("ethtool -K eth0 tx on", report.one("offload")["remedy"])
        self.assertEqual(report.all("address"), [])
        examine("--interface", "tun0").one("interface", level="problem")


if __name__ == "__main__":
    if not LAB.usable():
        print("skipped: network namespaces cannot be made here")
        sys.exit(77)
    for inherited in [name for name in os.environ if name.startswith("SLEET_")]:
        del os.environ[inherited]
    unittest.main()
