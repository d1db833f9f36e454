"""`sleet memory` when quotas, files, nodes and its own process fail."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

from perf_tools import PATIENCE_S
from pools import MIB, NOISE, OLD, PoolTest, listing


class FailedPuts(PoolTest):
    def setUp(self):
        super().setUp()
        self.start_pool(size="2MiB")
        self.put("v", OLD)
        self.used_before = self.used_bytes()

    def assert_undone(self):
        self.assertEqual(self.used_bytes(), self.used_before)
        self.assert_holds("v", OLD)

    def kill_a_put(self, name):
        put = self.begin_put(name, NOISE[:3 * MIB])
        put.kill()
        put.wait()

    def test_a_full_quota(self):
        (self.folder / "large").write_bytes(NOISE)
        self.assert_refused(self.start("put", "v", "large"), "quota on 127.0.0.1:")
        self.assert_refused(self.start("put", "v", "-"), "quota on 127.0.0.1:", data=NOISE)
        self.assert_undone()

    def test_an_input_that_cannot_be_read(self):
        self.assert_refused(self.start("put", "v", "absent"), "'absent'", "No such file")
        self.assert_refused(self.start("put", "v", "."), "directory")
        with (self.folder / "source").open("ab") as write_only:
            self.assert_refused(self.start("put", "v", "-", stdin=write_only), "cannot read")
        self.assert_undone()

    def test_a_signal_followed_by_the_end_of_the_pipe(self):
        for number in signal.SIGINT, signal.SIGTERM:
            put = self.begin_put("v", NOISE[:MIB])
            put.send_signal(number)
            self.assert_refused(put, "interrupted")
        self.assert_undone()

    def test_a_killed_put_is_reclaimed_by_a_listing(self):
        self.kill_a_put("v")
        self.assert_holds("v", OLD)
        self.assertGreater(self.used_bytes(), 2 * MIB)
        self.assertEqual([value["bytes"] for value in self.values()], [len(OLD)])
        self.assert_undone()

    def test_a_killed_put_is_reclaimed_when_its_room_is_needed(self):
        self.kill_a_put("lost")
        self.put("new", NOISE[:4 * MIB])
        self.assert_holds("new", NOISE[:4 * MIB])

    def test_a_stopped_put_is_not_reclaimed(self):
        put = self.begin_put("v", NOISE[:3 * MIB])
        put.send_signal(signal.SIGSTOP)
        self.assert_refused(self.start("put", "v", "-"), "quota", data=NOISE[:4 * MIB])
        self.succeed(self.start("free", "v"))
        self.assertEqual(self.values(), [])
        put.send_signal(signal.SIGCONT)
        self.succeed(put, b"end")
        self.assert_holds("v", NOISE[:3 * MIB] + b"end")


class Nodes(PoolTest):
    def start_node(self, *flags, listen=None, **size):
        return super().start_node(*flags, listen=listen or self.reserved_address(), **size)

    def restart(self, index, *flags):
        self.nodes[index].close()
        self.nodes[index] = self.start_node(*flags, listen=self.nodes[index].address)

    def assert_get_fails(self, *words, flags=()):
        kept = self.folder / "kept"
        kept.write_bytes(b"as it was")
        before = set(os.listdir(self.folder))
        self.assert_refused(self.start("get", "v", "kept", *flags), *words)
        self.assertEqual((kept.read_bytes(), set(os.listdir(self.folder))), (b"as it was", before))

    def test_other_lists_of_nodes(self):
        self.start_pool()
        self.put("v", OLD)
        stranger = self.start_node()
        cases = [([*self.nodes, stranger], stranger), ([*self.nodes[1:], stranger], self.nodes[0])]
        cases += [([node for node in self.nodes if node != left], left) for left in self.nodes]
        for nodes, named in cases:
            pool, words = f"--pool={listing(nodes)}", ("another list", named.address)
            self.assert_get_fails(*words, flags=[pool])
            self.assert_refused(self.start("put", "v", "-", pool), *words)
            self.assert_refused(self.start("free", "v", pool), *words, "--force")
            self.assertIn(b"other-nodes  v", self.assert_refused(self.start("list", pool), *words))
        self.assert_get_fails("no value", stranger.address, flags=[f"--pool={stranger.address}"])
        self.assert_holds("v", OLD)

    def test_a_node_that_is_lost_for_good(self):
        self.start_pool()
        self.put("v", OLD)
        used = self.used_bytes()
        put = self.begin_put("v", NOISE[:MIB], "--timeout=2s")
        lost = self.nodes[1]
        lost.close()
        self.assert_refused(put, lost.address)
        self.assert_get_fails(lost.address, flags=["--timeout=1s"])
        self.nodes.remove(lost)
        self.assertLess(self.used_bytes(), used)
        self.succeed(self.start("free", "v", "--force"))
        self.assertEqual(self.used_bytes(), 0)

    def test_a_restart_without_a_file(self):
        self.start_pool(2)
        for index in 0, 1, 0:
            self.put("v", OLD)
            self.assert_holds("v", OLD)
            self.assertLess(self.used_bytes(), len(OLD) + 20_000)
            self.restart(index)
            self.assert_get_fails("restarted", self.nodes[index].address)
        self.assertIn(b'"bytes":null,"state":"damaged"',
                      self.assert_refused(self.start("list", "--json"), "restarted"))
        self.succeed(self.start("free", "v"))
        self.assertEqual(self.used_bytes(), 0)

    def test_a_restart_during_a_get(self):
        self.start_pool(2)
        self.put("v", NOISE)
        get = self.start("get", "v", "-", bufsize=0)
        first = get.stdout.read(1)
        self.restart(1)
        rest = self.assert_refused(get, self.nodes[1].address)
        self.assertTrue(NOISE.startswith(first + rest))

    def test_a_put_survives_killed_nodes_that_have_files(self):
        files = [f"--memory-file={self.folder}/{index}.memory" for index in range(2)]
        self.nodes = list(map(self.start_node, files))
        self.put("v", OLD)
        self.put("v", NOISE[:MIB])
        put = self.begin_put("v", NOISE[1:MIB])
        for index, file in enumerate(files):
            self.restart(index, file)
        self.assert_refused(put, "restarted")
        self.assert_holds("v", NOISE[:MIB])
        self.succeed(self.start("free", "v"))
        self.assertEqual(self.used_bytes(), 0)

    def test_racing_puts_gets_and_frees_give_whole_values(self):
        self.start_pool()
        values = [NOISE[index:200_000 + 9999 * index] for index in range(3)]

        def work(data):
            for turn in range(6):
                self.succeed(self.start("put", "v", "-"), data)
                other = self.start(*(("get", "v", "-") if turn % 3 else ("free", "v")))
                output, errors = other.communicate(timeout=PATIENCE_S)
                if other.returncode:
                    self.assertRegex(errors, b"no value|replaced or freed")
                elif turn % 3:
                    self.assertTrue(output in values)

        with ThreadPoolExecutor(len(values)) as workers:
            list(workers.map(work, values))
        self.put("v", OLD)
        self.succeed(self.start("free", "v"))
        self.assertEqual(self.used_bytes(), 0)
