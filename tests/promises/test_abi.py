"""Programs built against any release still link and run, and the check would notice if not."""

import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from abi import Interface, symbols
from releases import RELEASES, ROOT

HEADER, SCRIPT = "include/sleet/sleet.h", "src/libsleet.map"

# What is changed where, and the word that the report must have.
BREAKS = [
    (HEADER, r"(int sleet_wait\([^;]*)int timeout_ms", r"\1long timeout_ms", "sleet_wait"),
    (HEADER, r"int sleet_cancel\(.*;", "", "sleet_cancel"),
    (SCRIPT, r"(?s)sleet_poll;(.*global:)", r"\1 sleet_poll;", "sleet_poll"),
    (HEADER, r"(uint8_t operation;)", r"\1 uint64_t more;", "sleet_completion"),
    (HEADER, r"(?s)uint64_t ignore;(.*?)\n};", r"double ignore;\1\nuint64_t more; };", "ignore"),
    (HEADER, r"uint32_t paths_in_use", "uint32_t busy_paths", "paths_in_use"),
    (HEADER, r"SLEET_ERROR_AGAIN = -6", "SLEET_ERROR_AGAIN = -99", "SLEET_ERROR_AGAIN"),
    (HEADER, r"<< 47", "<< 46", "SLEET_MAX_MESSAGE_BYTES"),
]


class Abi(unittest.TestCase):
    def interface(self, tree):
        interface = Interface(tree)
        self.addCleanup(interface.close)
        return interface

    def changed(self, file, pattern, replacement):
        tree = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, tree)
        shutil.copytree(ROOT / "include", tree / "include")
        (tree / "src").mkdir()
        shutil.copy(ROOT / SCRIPT, tree / SCRIPT)
        text, count = re.subn(pattern, replacement, (tree / file).read_text(), count=1)
        self.assertEqual(count, 1, pattern)
        (tree / file).write_text(text)
        return self.interface(tree)

    def test_every_release_is_still_served(self):
        interface = self.interface(ROOT)
        self.assertEqual(symbols(interface.library),
                         symbols(Path(os.environ["BUILD"]) / "lib/libsleet.so"))
        for release in RELEASES:
            if report := interface.breaks(release):
                self.fail(f"programs built against {release.name} would break:\n{report}")

    def test_planted_breaks_are_caught(self):
        for *change, word in BREAKS:
            with self.subTest(word):
                self.assertIn(word, self.changed(*change).breaks(RELEASES[0]))

    def test_a_struct_with_a_size_may_grow(self):
        grown = self.changed(HEADER, r"(?s)(struct sleet_send_request \{.*?)\n};",
                             r"\1 uint64_t more; };")
        self.assertEqual(grown.breaks(RELEASES[-1]), "")
