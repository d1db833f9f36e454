"""Plug-ins, and the example that searches stored vectors."""

import math
import os
import random
import shutil
import struct
import subprocess

from loopback import sleet
from memory_client import INSTRUCTION, INVALID, MemoryTest
from perf_tools import PATIENCE_S

TOP_K = f"--plugin={os.environ['TOP_K']}"
MATCH = struct.Struct("Qf4x")
NOTHING = (2**64 - 1, -math.inf)


def floats(values) -> bytes:
    return struct.pack(f"{len(values)}f", *values)


def question(query, k: int) -> bytes:
    return struct.pack("II", len(query), k) + MATCH.pack(*NOTHING) * k + floats(query)


class PluginTest(MemoryTest):
    def setUp(self) -> None:
        super().setUp()
        self.blue = self.tenant()

    def search(self, regions, payload: bytes, name: str = "top_k") -> bytes:
        steps = [word for region in regions for word in region]
        return self.blue("plugin", name, len(regions), *steps, payload)

    def test_what_cannot_be_loaded_is_named(self) -> None:
        text = self.folder / "text.so"
        text.write_text("not a library " * 10)
        for flags, words in [([f"--plugin={self.folder}/absent.so"], "cannot find the plug-in"),
                             ([f"--plugin={text}"], f"cannot load a plug-in: {text}"),
                             ([f"--plugin={os.environ['LIBRARY']}"], "is not a plug-in"),
                             ([TOP_K, TOP_K], "'top_k': another has that name")]:
            run = sleet("node", "--memory=1M", "--listen=127.0.0.1:0", *flags)
            self.assert_fails(run, 1, words)

    def test_top_k_agrees_with_brute_force(self) -> None:
        """Small whole numbers give exact scores, and many ties."""
        draw = random.Random(1)
        nodes = [self.node("--memory=1M", TOP_K, self.key) for _ in range(3)]
        for dimensions, count, k in (1, 50, 7), (8, 100, 1), (21, 200, 64), (5, 2, 10):
            vectors = [[draw.randint(-9, 9) for _ in range(dimensions)] for _ in range(3 * count)]
            regions = [(self.blue.put(node, f"d{dimensions}", b"".join(
                map(floats, vectors[index * count:][:count]))), index * count)
                for index, node in enumerate(nodes)]
            query = [draw.randint(1, 9) for _ in range(dimensions)]
            scores = [sum(a * b for a, b in zip(query, vector)) for vector in vectors]
            best = sorted(enumerate(scores), key=lambda match: -match[1]) + [NOTHING] * k
            answer = self.search(regions[::-1], question(query, k))
            found = list(MATCH.iter_unpack(answer[8:][:k * MATCH.size]))
            self.assertEqual(found[::-1], best[:k])
        self.assertGreaterEqual(nodes[1].counters()["services"]["memory"]["chains_forwarded"], 4)

        run = subprocess.run([os.environ["TOP_K_CLIENT"], *(node.address for node in nodes)],
                             env=os.environ | {"SLEET_KEY_FILE": str(self.keys.file("blue"))},
                             capture_output=True, text=True, timeout=PATIENCE_S, check=True)
        self.assertRegex(run.stdout, r"\A.* 1042:\nvector 1042 scores .*\n(vector .*\n){4}\Z")

    def test_a_bad_step_fails_by_name(self) -> None:
        shutil.copy(os.environ["TOP_K"], self.folder / "copy.so")
        able = self.node(self.key, self.config("[service memory]\nmemory = 1M\nplugin = copy.so"))
        plain = self.node("--memory=1M", self.key)
        first, second = ((self.blue.put(node, "vectors", floats([1, 2, math.nan, 4])), 0)
                         for node in (able, plain))
        sound = question([1, 1], 2)
        self.assertEqual(list(MATCH.iter_unpack(self.search([first], sound)[8:40])),
                         [NOTHING, (0, 3)])
        with self.refused(INSTRUCTION, plain.address):
            self.search([first, second], sound)
        with self.refused(INSTRUCTION, able.address):
            self.search([first], sound, "bottom_k")
        for payload in (b"x", sound[:-1], question([], 1), question([1], 0), question([1] * 3, 1),
                        struct.pack("II", 2**30, 2**28)):
            with self.refused(INVALID, able.address):
                self.search([first], payload)
        self.assertEqual(self.stop(able), "")
