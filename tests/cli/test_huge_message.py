"""One message whose length does not fit in 32 bits."""

import re
from pathlib import Path

from loopback import LoopbackTest

SIZE = 2**32 + 12345


def available_bytes() -> int:
    match = re.search(r"MemAvailable: +(\d+) kB", Path("/proc/meminfo").read_text())
    return int(match[1]) * 1024 if match else 0


class HugeMessageTest(LoopbackTest):
    def test_arrives_intact(self) -> None:
        if available_bytes() < 3 * SIZE:
            self.skipTest("needs 12 GiB of free memory")
        client = self.client(self.server().address, f"--size={SIZE}", "--seconds=1ms", "--verify")
        summary = client.summary(patience_s=280)
        self.assertEqual((summary["size"], summary["messages"]), (SIZE, 1))
        self.assertGreater(summary["wire_bytes_sent"], SIZE)
