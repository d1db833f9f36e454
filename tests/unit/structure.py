"""Holds the library to its shape: a core without I/O, layers that look down, a small ABI.

usage: structure.py NM SHARED_LIBRARY CORE_OBJECT...
"""
import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NM, SHARED_LIBRARY, *CORE_OBJECTS = sys.argv[1:]

LAYERS_FROM_THE_BOTTOM = ["base", "wire", "congestion", "transport", "ops", "io", "endpoint",
                          "overlay", "memory", "sim", "provider", "cli"]

# A list of what is allowed, since nobody could list every way to reach the system.
PURE = re.compile(r"""
    (__)?(mem|str|v?snprintf)\w* | malloc | calloc | free | inet_ntop
  | __ctype_\w+ | __(u?div|u?mod|u?divmod)ti\d | __popcount\w+ | __aarch64_\w+
  | SHA256_\w+ | CRYPTO_memcmp | OPENSSL_(cleanse|hexchar2int) | ERR_(set|pop_to)_mark
  | EVP_(CIPHER_\w+|Cipher\w*|EncryptInit_ex|aes_256_gcm)
  | EVP_PKEY_(CTX_new|CTX_free|derive\w*|free|(new|get)_raw_\w+)
  | __cpu_\w+ | getauxval
  | __stack_chk_\w+ | __(a|ub|t)san_\w+ | __gcov_\w+ | _GLOBAL_OFFSET_TABLE_
""", re.VERBOSE)


def symbols(*arguments):
    # Naming the format reads the machine code's symbols, and not the link-time optimizer's.
    command = [NM, "--target=elf64-little", "--format=just-symbols", *arguments]
    listing = subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout
    return {line.split("@")[0] for line in listing.splitlines() if line and line[-1] != ":"}


def included_folders(source):
    return set(re.findall(r'^#include "(\w+)/', source.read_text(), re.MULTILINE)) - {"sleet"}


class Structure(unittest.TestCase):
    def test_core_uses_no_socket_clock_thread_or_random_source(self):
        needed = symbols("--undefined-only", *CORE_OBJECTS)
        foreign = needed - symbols("--defined-only", *CORE_OBJECTS)
        self.assertIn("malloc", foreign)
        self.assertEqual([name for name in sorted(foreign) if not PURE.fullmatch(name)], [])

    def test_includes_point_only_downward(self):
        folders = [path.name for path in (ROOT / "src").iterdir() if path.is_dir()]
        self.assertCountEqual(folders, LAYERS_FROM_THE_BOTTOM)
        for height, layer in enumerate(LAYERS_FROM_THE_BOTTOM):
            sources = list((ROOT / "src" / layer).rglob("*.[ch]"))
            self.assertTrue(sources, layer)
            for source in sources:
                above = included_folders(source) - set(LAYERS_FROM_THE_BOTTOM[:height + 1])
                self.assertEqual(above, set(), source)

    def test_provider_reaches_an_endpoint_only_through_the_public_api(self):
        for source in (ROOT / "src/provider").glob("*.[ch]"):
            self.assertLessEqual(included_folders(source), {"provider", "base", "io"}, source)

    def test_shared_library_exports_exactly_the_public_functions(self):
        headers = "".join(path.read_text() for path in (ROOT / "include/sleet").glob("*.h"))
        declared = set(re.findall(r"^\w.*\b(sleet_\w+)\(", headers, re.MULTILINE))
        exported = symbols("--dynamic", "--defined-only", SHARED_LIBRARY)
        self.assertIn("sleet_open", declared)
        self.assertEqual({name for name in exported if not name.startswith("SLEET_")}, declared)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
