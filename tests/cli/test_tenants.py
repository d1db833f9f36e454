"""Keys, and a server that holds several tenants'."""

import signal
import stat
from pathlib import Path

from loopback import FolderTest, sleet
from perf_tools import Perf, Record, Server


class KeyedTest(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.tenants_file = self.keys.folder / "tenants.ini"

    def secret(self, tenant: str) -> str:
        return max(self.keys.file(tenant).read_text().split(), key=len)

    def assert_shut_out(self, server: Server, *flags: str) -> None:
        # With so long a timeout, only an answer can end the client in time.
        self.assert_fails(sleet("perf", server.address, "--timeout=10m", *flags), 1, "key")


class KeyTest(KeyedTest):
    def test_keys_are_private_and_differ(self) -> None:
        self.assertEqual(stat.S_IMODE(self.keys.file("a").stat().st_mode), 0o600)
        self.assertNotEqual(self.secret("a"), self.secret("b"))

    def test_keygen_prints_nothing_and_overwrites_nothing(self) -> None:
        path = self.keys.folder / "new.key"
        run = sleet("keygen", str(path))
        self.assertEqual((run.returncode, run.stdout, run.stderr), (0, "", ""))
        before = path.read_bytes()
        self.assert_fails(sleet("keygen", str(path)), 1, str(path), "exists")
        self.assertEqual(path.read_bytes(), before)
        link = self.keys.folder / "link.key"
        link.symlink_to("elsewhere")
        self.assert_fails(sleet("keygen", str(link)), 1, "link.key")
        self.assertFalse(link.exists())
        self.assert_fails(sleet("keygen", f"{self.keys.folder}/none/a.key"), 1, "none/a.key")

    def test_only_the_right_key_gets_in(self) -> None:
        server = self.server(self.keys.flag("a"))
        self.assert_shut_out(server)
        self.assert_shut_out(server, self.keys.flag("b"))
        self.assert_shut_out(self.server(), self.keys.flag("a"))
        for test in ("bandwidth", "read", "write", "atomic"):
            summary = self.assert_serves(server, self.keys.flag("a"), f"--test={test}")
            self.assertTrue(summary["encrypted"])
        run = sleet("perf", server.address, "--seconds=1ms",
                    SLEET_KEY_FILE=str(self.keys.file("a")))
        self.assertRegex(run.stdout, "bytes, encrypted")

    def test_admit_needs_both_ends(self) -> None:
        key, admit = self.keys.flag("a"), "--protection=admit"
        for serving, calling in (([admit], [admit]), ([admit], []), ([], [admit])):
            summary = self.assert_serves(self.server(key, *serving), key, *calling)
            self.assertEqual(summary["encrypted"], not (serving and calling))

    def test_unusable_key_file_is_named(self) -> None:
        damaged = self.keys.file("damaged")
        secret = self.secret("damaged")
        damaged.write_text(secret[:-5])
        for path in (damaged, self.keys.folder / "absent.key"):
            run = sleet("perf", "--server", "--listen=127.0.0.1:0", f"--key-file={path}")
            self.assert_fails(run, 1, str(path))
            self.assertNotIn(secret[-25:-5], run.stderr)


class TenantsTest(KeyedTest):
    def reload(self, server: Server, outcome: str = "reloaded") -> Record:
        server.process.send_signal(signal.SIGHUP)
        return server.await_record(outcome)

    def long_test(self, server: Server, tenant: str, test: str = "read") -> Perf:
        client = self.client(server.address, self.keys.flag(tenant), f"--test={test}", "--size=8k",
                             "--depth=1", "--verify", "--seconds=100", "--timeout=10m")
        self.assertEqual(server.await_record("started")["tenant"], tenant)
        return client

    def test_each_tenant_has_its_own_place_and_nobody_else_gets_in(self) -> None:
        server = self.server(self.keys.tenants_flag(a="weight = 3", b=""))
        self.assertEqual(server.records[0]["tenants"], 2)
        first = self.long_test(server, "a")
        self.assert_serves(server, self.keys.flag("b"), "--test=write")
        self.assert_fails(sleet("perf", server.address, self.keys.flag("a")), 1, "busy")
        self.assert_shut_out(server)
        self.assert_shut_out(server, self.keys.flag("c"))
        self.assert_ends_intact(first)
        self.assert_stops_cleanly(server)
        self.assertNotIn(self.secret("a"), str(server.records))

    def test_own_key_serves_beside_the_tenants(self) -> None:
        server = self.server(self.keys.tenants_flag(a=""), self.keys.flag("own"))
        self.assert_serves(server, self.keys.flag("own"), "--test=atomic")
        self.assertNotIn("tenant", server.await_record("started"))
        self.keys.tenants_flag(a="", own="")
        self.assertRegex(self.reload(server, "not_reloaded")["detail"], "line 5: .*--key-file")
        self.assert_serves(server, self.keys.flag("own"))

    def test_tenants_come_and_go_around_a_running_test(self) -> None:
        server = self.server(self.keys.tenants_flag(stays="", reads="", sends=""))
        stays = self.long_test(server, "stays")
        leavers = self.long_test(server, "reads"), self.long_test(server, "sends", "bandwidth")
        self.keys.tenants_flag(comes="", stays="weight = 2")
        self.assertEqual(self.reload(server), dict(type="reloaded", tenants=2, added=1, revoked=2))
        self.assertEqual({server.await_record("failed")["tenant"] for _ in leavers},
                         {"reads", "sends"})
        for client in leavers:
            self.assert_one_line(client.finish(), 1, server.address)
        self.assert_shut_out(server, self.keys.flag("reads"))
        self.assert_serves(server, self.keys.flag("comes"))
        self.assert_ends_intact(stays)

    def test_key_can_be_replaced_and_the_last_tenant_revoked(self) -> None:
        server = self.server(self.keys.tenants_flag(a=""))
        old = self.keys.file("a").rename(self.keys.folder / "old.key")
        new = self.keys.flag("a")
        self.assertEqual(self.reload(server), dict(type="reloaded", tenants=1, added=1, revoked=1))
        self.assert_shut_out(server, f"--key-file={old}")
        self.assert_serves(server, new)
        self.tenants_file.write_text("# nobody\n")
        self.assertEqual(self.reload(server)["tenants"], 0)
        self.assert_shut_out(server, new)
        self.assert_shut_out(server)

    def test_rate_limit_holds_and_can_be_lifted(self) -> None:
        server = self.server(self.keys.tenants_flag(a="rate-limit = 2mbit"))
        flags = self.keys.flag("a"), "--test=read", "--size=8k", "--depth=8", "--seconds=0.5"
        self.assertLess(self.assert_serves(server, *flags)["goodput_mbit_s"], 4)
        self.keys.tenants_flag(a="")
        self.reload(server)
        self.assertGreater(self.assert_serves(server, *flags)["goodput_mbit_s"], 4)

    def test_bad_file_is_named_by_line_and_changes_nothing(self) -> None:
        server = self.server(self.keys.tenants_flag(a=""))
        running = self.long_test(server, "a")
        secret = self.secret("b")
        (self.keys.folder / "damaged.key").write_text(secret[:-5])
        (self.keys.folder / "copy.key").write_text(secret)
        endings = {"key-file = absent.key": "cannot find", "key-file = damaged.key": "damaged.key",
                   "key-file = copy.key": "line 2 names the same key", "weight = 0": "weight",
                   f"key-file = {secret}": "cannot find", secret: "", f"key = {secret}": "key-file"}
        for ending, cause in endings.items():
            self.tenants_file.write_text(f"[b]\nkey-file = b.key\n[c]\n{ending}\n")
            self.assertRegex(self.reload(server, "not_reloaded")["detail"], f"^line 4: .*{cause}")
        self.tenants_file.write_text("")
        self.assertIn("empty", self.reload(server, "not_reloaded")["detail"])
        self.tenants_file.unlink()
        self.assertIn("cannot read", self.reload(server, "not_reloaded")["detail"])
        self.assert_shut_out(server, self.keys.flag("b"))
        self.assert_ends_intact(running)
        server.process.terminate()
        status, errors = server.finish()
        self.assertEqual((status, errors.count(f"sleet: {self.tenants_file}: ")), (0, 9))
        self.assertNotIn(secret[-25:-5], errors + str(server.records))

    def test_a_path_that_is_not_utf8_keeps_its_reason_in_json(self) -> None:
        server = self.server(self.keys.tenants_flag(a=""))
        (self.keys.folder / "caf\udce9.key").write_text("damaged")
        self.tenants_file.write_bytes(b"[a]\nkey-file = caf\xe9.key\n")
        self.assertIn("caf?.key", self.reload(server, "not_reloaded")["detail"])

    def test_bad_file_stops_a_server_from_starting(self) -> None:
        for path, cause in ((self.keys.file("a"), "line "), (self.keys.folder, "directory"),
                            (self.tenants_file, "No such file"), (Path("/dev/zero"), "16 MiB")):
            run = sleet("perf", "--server", "--listen=127.0.0.1:0", f"--tenants={path}")
            self.assert_fails(run, 1, str(path), cause)
            self.assertNotIn(self.secret("a")[-20:], run.stderr)
