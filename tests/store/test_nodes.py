"""`sleet node --memory`, as its operator and its tenants meet it."""

import random
import resource
import socket
import threading
from contextlib import suppress

from forward_tools import Daemon
from loopback import SLEET, sleet
from memory_client import DENIED, NO_REGION, NOT_FOUND, QUOTA, MemoryTest, Refusal
from perf_tools import PATIENCE_S

HERE = "--listen=127.0.0.1:0"
CONTENT = random.Random(1).randbytes(20000)
BLUE = "[blue]\nkey-file = blue.key\n"
RED = "[red]\nkey-file = red.key\n"


class CommandLineTest(MemoryTest):
    def test_wrong_flags(self) -> None:
        file = self.folder / "memory"
        for flags, words in [
                ([f"--memory-file={file}"], "need --memory SIZE"),
                (["--memory=lots"], "must be a size"),
                (["--memory=1M", "--quota=-1"], "--quota"),
                (["--memory=100"], "from 4KiB to 16TiB"),
                (["--memory=17TiB", f"--memory-file={file}"], "from 4KiB to 16TiB"),
                (["--memory=16TiB"], "this machine has"),
                (["--memory=1M", *["--plugin=a"] * 33], "at most 32 times")]:
            self.assert_fails(sleet("node", HERE, *flags), 2, words)
        self.assert_fails(sleet("node", "--memory=1M", "--listen=192.0.2.1:0"), 2, "--insecure")
        self.assertFalse(file.exists())

    def test_wrong_settings(self) -> None:
        for text, words in [
                ("[service memory]\nmemory = lots", "line 2: memory must be a size"),
                ("[service memory]\nsize = 1M", "line 2: this service's settings are memory, "),
                ("[service memory]\nmemory-file = 'a'", "line 2: memory-file needs a value"),
                ("[service memory]\nquota = 1\n[service memory]\nquota = 2", "line 4: line 2 has"),
                ("[service memroy]\nmemory = 1M", "line 2: this setting's service must be one of"),
                ("[service forward]\nforward = 2", "line 2: forward must be yes or no"),
                ("[service metrics]\nmetrics = 9534", "line 2: address '9534' has no port"),
                (BLUE + "quota = half", "line 3: quota must be a size")]:
            self.assert_fails(sleet("node", HERE, self.config(text)), 1, "node.ini: " + words)

    def test_a_switch_takes_the_words_of_the_options(self) -> None:
        for word, is_on in [("On", True), ("true", True), ("off", False)]:
            node = self.node("--memory=1M", self.config(f"[service forward]\nforward = {word}"))
            self.assertEqual("forward" in node.counters()["services"], is_on, word)

    def test_a_file_that_is_not_this_nodes_is_left_alone(self) -> None:
        file = self.folder / "memory"
        file.write_text("a letter")
        flags = "--memory=1M", f"--memory-file={file}"
        self.assert_fails(sleet("node", HERE, *flags), 1, "not a Sleet memory file", str(file))
        self.assertEqual(file.read_text(), "a letter")
        file.unlink()
        first = self.node(*flags)
        self.assert_fails(sleet("node", HERE, *flags), 1, "in use by another node")
        self.assertEqual(self.stop(first), "")

    def test_settings_stand_in_for_flags(self) -> None:
        config = self.config("\ufeff[Service Memory]\r\nMemory = 2 MiB\r\nmemory-file = kept\r\n"
                             "quota = 64k\r\n\r\n[memory]\r\nkey-file = blue.key\r\n")
        node = self.node(config, "--quota=8k")
        self.assertEqual(self.tenant().status(node)[2:6], (8192, 0, 0, 1))
        self.assertEqual(node.counters()["services"]["memory"]["capacity_bytes"], 2 << 20)
        self.assertEqual((self.folder / "kept").stat().st_mode & 0o777, 0o600)
        self.config("[service memory]\nmemory = 4MiB\n")
        node.reload()
        self.assertIn("take effect when the node restarts", self.stop(node))


class TenantsTest(MemoryTest):
    def test_quotas_and_walls(self) -> None:
        blue, red = self.tenant(), self.tenant("red")
        node = self.node("--memory=1M", "--quota=32k", "--relay", self.key,
                         self.config(RED + "quota = 8k"))
        handle = blue.put(node, "name", CONTENT)
        with self.refused(QUOTA):
            blue("allocate", node.address, "more", 12289)
        with self.refused(QUOTA):
            red("allocate", node.address, "name", 8193)
        with self.refused(NOT_FOUND):
            red("look-up", node.address, "name")
        for command in ["read"], ["write", b"x"], ["flush"], ["free"]:
            with self.refused(NO_REGION):
                red(command[0], handle, *command[1:])
        self.assertEqual(blue("read", handle), CONTENT)
        self.assertEqual(node.counters()["services"]["memory"]["tenants"], {
            "(key-file)": {"quota_bytes": 32768, "used_bytes": 20480, "regions": 1},
            "red": {"quota_bytes": 8192, "used_bytes": 0, "regions": 0}})
        blue("free", handle)
        self.assertEqual(red("read", red("allocate", node.address, "name", 8192)), bytes(8192))
        self.assertEqual(self.stop(node), "")

    def test_a_reload_adds_changes_and_revokes(self) -> None:
        blue, red = self.tenant(), self.tenant("red")
        node = self.node("--memory=1M", self.config(BLUE))
        handle = blue.put(node, "name", CONTENT)
        self.config(BLUE + "quota = 4k\n" + RED)
        node.reload()
        self.assertEqual(blue("read", handle), CONTENT)
        with self.refused(QUOTA):
            blue("allocate", node.address, "more", 0)
        red.put(node, "name", b"red")
        self.config(RED)
        node.reload()
        with self.assertRaises(Refusal):
            blue("read", handle)
        self.assertEqual(node.counters()["services"]["memory"]["regions"], 2)
        self.config(BLUE.replace("[blue]", "[renamed]"))
        node.reload()
        self.assertEqual(self.tenant()("read", handle), CONTENT)
        self.assertEqual(self.stop(node), "")

    def test_chains_go_only_where_the_tenant_may(self) -> None:
        blue = self.tenant()
        first = self.node("--memory=1M", self.config(BLUE + "allow = 127.0.0.1"))
        second = self.node("--memory=1M", self.key, listen="127.0.0.2:0")
        source = blue.put(first, "source", CONTENT)
        target = blue("allocate", second.address, "target", len(CONTENT))
        with self.refused(DENIED):
            blue("copy", source, target)
        self.assertEqual(blue("read", target), bytes(len(CONTENT)))
        self.config(BLUE + "allow = 127.0.0.0/8")
        first.reload()
        blue("copy", source, target)
        self.assertEqual(blue("read", target), CONTENT)

    def test_a_notice_does_no_harm(self) -> None:
        for more in [], ["--forward"]:
            node, client = self.node("--memory=1M", *more), self.tenant(None)
            handle = client.put(node, "name", b"..")
            client("notice", handle)
            self.assertEqual(client("read", client("look-up", node.address, "name")), b"!.")
            self.assertEqual(self.stop(node), "")

    def test_memory_and_forwarding_share_a_node(self) -> None:
        node, blue = self.node("--memory=1M", "--forward", "--relay", self.key), self.tenant()
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(PATIENCE_S)
            forwarder = Daemon([SLEET, "forward", f"-L0:127.0.0.1:{server.getsockname()[1]}",
                                node.address, self.key])
            self.addCleanup(forwarder.close)
            host, port = forwarder.await_record("address")["address"].split(":")
            with socket.create_connection((host, int(port)), PATIENCE_S) as near:
                near.sendall(b"x")
                handle = blue.put(node, "name", CONTENT)
                with server.accept()[0] as far:
                    self.assertEqual(far.recv(1), b"x")
        self.assertEqual(blue("read", handle), CONTENT)


class RestartTest(MemoryTest):
    def setUp(self) -> None:
        super().setUp()
        self.file = self.folder / "memory"
        self.flags = "--memory=64M", f"--memory-file={self.file}", self.key

    def restart(self, node, *flags):
        node.close()
        return self.node(*flags, listen=node.address)

    def node(self, *arguments, listen=None):
        return super().node(*arguments, listen=listen or self.reserved_address())

    def test_without_a_file_an_old_handle_fails(self) -> None:
        node, blue = self.node("--memory=1M", self.key), self.tenant()
        handle, before = blue.put(node, "name", CONTENT), blue.status(node)
        node, blue = self.restart(node, "--memory=1M", self.key), self.tenant()
        blue.put(node, "name", CONTENT)
        with self.refused(NO_REGION, node.address):
            blue("read", handle)
        self.assertNotEqual(blue.status(node).store_id, before.store_id)

    def test_what_was_flushed_survives_kill(self) -> None:
        node, blue = self.node(*self.flags), self.tenant()
        handle, freed = blue.put(node, "name", CONTENT), blue.put(node, "freed", b"x")
        blue("flush", handle)
        blue("free", freed)
        before = blue.status(node)
        node = self.restart(node, *self.flags[:2], self.keys.flag("red"))
        with self.refused(NO_REGION):
            self.tenant("red")("read", handle)
        node = self.restart(node, *self.flags)
        self.assertEqual(blue("read", handle), CONTENT)
        self.assertEqual(blue("look-up", node.address, "name"), handle)
        self.assertEqual(blue.status(node)._replace(start_id=before.start_id), before)
        with self.refused(NO_REGION):
            blue("read", freed)
        node = self.restart(node, *self.flags, "--memory=4k")
        self.assertEqual(self.tenant()("read", handle), CONTENT)
        self.assertIn("more than --memory", self.stop(node))

    def test_a_kill_amid_changes_keeps_all_that_were_confirmed(self) -> None:
        node, blue, kept = self.node(*self.flags), self.tenant(), {}
        under_way = threading.Event()

        def change() -> None:
            with suppress(ValueError, BrokenPipeError, Refusal):
                for number in range(1000):
                    handle = blue.put(node, f"n{number}", CONTENT[number:])
                    blue("flush", handle)
                    kept[handle] = CONTENT[number:]
                    if number == 5:
                        under_way.set()

        changer = threading.Thread(target=change)
        changer.start()
        self.assertTrue(under_way.wait(PATIENCE_S))
        node.close()
        blue.process.kill()
        changer.join()
        self.restart(node, *self.flags)
        blue = self.tenant()
        for handle, content in kept.items():
            self.assertEqual(blue("read", handle), content)

    def test_a_file_that_cannot_grow_refuses_an_allocation(self) -> None:
        node, blue = self.node(*self.flags), self.tenant()
        resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        with self.refused(QUOTA):
            blue("allocate", node.address, "large", 2 << 20)
        self.assertEqual(blue("read", blue.put(node, "small", CONTENT)), CONTENT)
        self.assertEqual(self.stop(node), "")
