"""Whatever a release named, a script can still ask for by that name."""

import os
import unittest
from pathlib import Path

from names import survey
from releases import RELEASES


class Names(unittest.TestCase):
    def test_no_name_is_gone(self):
        present = survey(Path(os.environ["BUILD"]))
        for release in RELEASES:
            promised = (release / "names").read_text().splitlines()
            self.assertGreaterEqual({name.split()[0] for name in promised},
                                    {"command", "flag", "variable", "counter", "json"})
            self.assertEqual([name for name in promised if name not in present], [], release.name)
