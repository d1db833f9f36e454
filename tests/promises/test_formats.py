"""Today's code finds in each stored sample what its release meant by it."""

import os
import re
import unittest
from pathlib import Path

import samples
from releases import RELEASES

BUILD = Path(os.environ["BUILD"]).resolve()


class Formats(unittest.TestCase):
    maxDiff = None

    def test_every_sample_keeps_its_meaning(self):
        for release in RELEASES:
            self.assertTrue((release / "wire.samples").exists(), release)
            for path in release.glob("*.samples"):
                with self.subTest(path):
                    stored = path.read_text()
                    self.assertEqual(re.findall(".*(?:WRONG|UNKNOWN|DIFFERENTLY).*", stored), [])
                    self.assertEqual(samples.with_meanings(BUILD, release, stored).splitlines(),
                                     stored.splitlines())

    def test_a_changed_sample_is_noticed(self):
        lines = (RELEASES[0] / "wire.samples").read_text().splitlines()
        packet = next(line for line in lines if line.startswith("caller 8"))
        self.assertIn("'hello'", samples.with_meanings(BUILD, RELEASES[0], packet))
        changed = packet.replace(b"hello".hex(), b"jello".hex())
        self.assertRaises(RuntimeError, samples.with_meanings, BUILD, RELEASES[0], changed)
