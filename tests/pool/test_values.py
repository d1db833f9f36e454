"""`sleet memory` when all goes well, and its command line."""

import gzip
import json
import os
import pty
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from loopback import sleet
from pools import MIB, NOISE, OLD, PoolTest, listing

STRIPE = 65536


class Values(PoolTest):
    def test_the_library(self):
        self.start_pool()
        run = subprocess.run([os.environ["POOL_TEST"]], env=self.variables(), timeout=200,
                             capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)

    def test_sizes_from_files_and_pipes(self):
        self.start_pool()
        for size in 0, 1, STRIPE, 3 * STRIPE + 1, 9 * MIB - 1:
            self.put("file", NOISE[:size])
            self.succeed(self.start("put", "pipe", "-"), NOISE[1:size + 1])
            self.assert_holds("file", NOISE[:size])
            self.assert_holds("pipe", NOISE[1:size + 1])
            self.assertEqual([value["bytes"] for value in self.values()], [size, size])
        self.assertLess(self.used_bytes(), 20 * MIB)
        for name in "file", "pipe":
            self.succeed(self.start("free", name))
        self.assertEqual(self.used_bytes(), 0)
        self.assert_refused(self.start("free", "file"), "no value", self.nodes[0].address)

    def test_a_value_may_be_larger_than_any_node(self):
        self.start_pool(4, "1MiB")
        self.succeed(self.start("put", "v", "-"), NOISE[:3 * MIB + MIB // 2])
        self.assert_holds("v", NOISE[:3 * MIB + MIB // 2])

    def test_names_stay_text(self):
        self.start_pool(2)
        names = sorted(["007", "-", "--json", 'a "b"\n\x1b[2J%s\\', "a", "a/b", "雪" * 341])
        for name in names:
            self.put(name, name.encode())
        self.assertEqual(self.values(), [
            {"type": "value", "name": name, "bytes": len(name.encode()), "state": "whole",
             "failure": None} for name in names])
        self.assert_holds(names[-1], names[-1].encode())
        table = self.succeed(self.start("list")).decode().splitlines()
        self.assertEqual(len(table), 1 + len(names))
        self.assertEqual(table[5].split(maxsplit=3), ["13", "13", "B", 'a "b"??[2J%s\\'])

    def test_the_list_of_nodes_may_be_spelt_in_any_way(self):
        self.start_pool(2)
        self.put("v", OLD)
        one, two = self.nodes
        self.assert_holds("v", OLD, f"--pool= {two.address}, localhost:{one.port},{two.address},")

    def test_get_keeps_links_and_modes(self):
        self.start_pool(1)
        self.put("v", OLD)
        target, link = self.folder / "target", self.folder / "link"
        link.symlink_to("target")
        self.succeed(self.start("get", "v", "link"))
        target.write_bytes(NOISE[:MIB])
        target.chmod(0o640)
        report = json.loads(self.succeed(self.start("get", "v", "link", "--json")))
        self.assertEqual((report["type"], report["name"], report["bytes"]), ("get", "v", len(OLD)))
        self.assertTrue(link.is_symlink() and target.read_bytes() == OLD)
        self.assertEqual(target.stat().st_mode & 0o777, 0o640)

    def test_get_writes_to_what_is_no_regular_file(self):
        self.start_pool(1)
        self.put("v", OLD)
        log, fifo = self.folder / "log", self.folder / "fifo"
        log.write_bytes(b"before")
        with log.open("ab") as appended:
            self.succeed(self.start("get", "v", "/dev/stdout", stdout=appended))
        self.assertTrue(log.read_bytes() == b"before" + OLD)
        os.mkfifo(fifo)
        getter = self.start("get", "v", "fifo")
        self.succeed(self.start("put", "copy", "fifo"))
        self.succeed(getter)
        self.assertTrue(fifo.is_fifo())
        self.assert_holds("copy", OLD)

    def on_terminal(self, *arguments):
        """Returns the standard output, and what a terminal on standard error was sent."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        process = self.start(*arguments, stderr=terminal)
        os.close(terminal)
        shown = bytearray()

        def watch():
            with suppress(OSError):
                while part := os.read(screen, 4096):
                    shown.extend(part)

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        output = self.succeed(process)
        watcher.join()
        return output, bytes(shown)

    def test_a_terminal_gets_a_bar_and_the_pipe_only_data(self):
        self.start_pool(1)
        (self.folder / "source").write_bytes(OLD)
        for arguments, data in (("put", "v", "source"), b""), (("get", "v", "-"), OLD):
            output, shown = self.on_terminal(*arguments)
            self.assertRegex(shown, rb"(?s)\A\r\[ +\]   0%.*\[#+\] 100%  293 KiB")
            self.assertTrue(output == data)
        self.assertEqual(self.on_terminal("put", "v", "source", "--quiet"), (b"", b""))

    def test_the_stored_sample_of_format_1(self):
        """Three nodes' files, with "sample 雪" put from a pipe, and "empty"."""
        sample = Path(__file__).parent / "format-1"
        self.keys.file("blue").write_text((sample / "tenant.key").read_text())
        self.nodes = []
        for packed in sample.glob("*.memory.gz"):
            path = self.folder / packed.stem
            path.write_bytes(gzip.decompress(packed.read_bytes()))
            self.nodes.append(self.start_node(f"--memory-file={path}", size="1MiB"))
        self.assert_holds("sample 雪", bytes(range(251)) * 1100)
        self.assertEqual([(value["name"], value["bytes"]) for value in self.values()],
                         [("empty", 0), ("sample 雪", 276100)])

    def test_wrong_command_lines(self):
        self.start_pool(1)
        pool = f"--pool={listing(self.nodes)}"
        for arguments, words in [
            ([], "put, get"), (["take"], "'take'"), (["put", "v", pool], "NAME and FILE"),
            (["list", "v", pool], "only flags"), (["list"], "--pool"),
            (["list", "--pool= , "], "HOST:PORT"), (["free", "", pool], "NAME"),
            (["free", "n" * 1025, pool], "1024"), (["list", "--force", pool], "--force"),
            (["get", "v", "-", "--json", pool], "standard output"),
        ]:
            self.assert_fails(sleet("memory", *arguments), 2, words)
