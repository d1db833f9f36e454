"""Each side of `sleet perf` against a peer that breaks the rules."""

import subprocess

from loopback import LoopbackTest
from perf_tools import Record, Server
from scripted import REQUEST, SCRIPTED_PEER, answers, say


def result_of(server: Server, *sends: str) -> Record:
    finish = say(dict(type="finish", messages=len(sends)))
    return answers(server, say(REQUEST), "hear", *sends, finish, "hear")[1]


class BadClientTest(LoopbackTest):
    def test_bad_requests_are_refused(self) -> None:
        server = self.server()
        cases: list[tuple[Record, str]] = [
            ({"version": 2}, "version 1"),
            ({"test": "%n"}, "malformed"),
            ({"size": -1}, "malformed"),
            ({"size": "8"}, "malformed"),
            ({"nanoseconds": 0}, "malformed"),
            ({"depth": -1}, "--depth"),
            ({"depth": 1024, "size": 2**54}, "--depth"),
            ({"test": "atomic", "size": 12}, "multiple of 8"),
            ({"test": "read", "size": 2**62}, "--max-size"),
            ({"size": 2**63 - 1}, "--max-size"),
            ({"nanoseconds": 2**63 - 1}, "--max-seconds"),
        ]
        for change, cause in cases:
            with self.subTest(change):
                [answer] = answers(server, say(REQUEST | change), "hear")
                self.assertEqual(answer["type"], "refuse")
                self.assertIn(cause, answer["reason"])
        self.assert_serves(server)
        self.assert_stops_cleanly(server)

    def test_noise_is_ignored_and_strays_do_not_reach_the_next_test(self) -> None:
        server = self.server()
        noise = ["say=", "say=not JSON", "say=[1]", say({"type": 5}), say({"type": "finish"}),
                 "say=" + "x" * 100_000, "spoil=0", "spoil=1"]
        finish = say(dict(type="finish", messages=1))
        result = answers(server, *noise, say(REQUEST), "hear", "send=0", finish, "hear")[1]
        self.assertEqual((result["messages"], result["wrong_messages"]), (1, 0))
        self.assert_stops_cleanly(server)

    def test_server_finds_one_wrong_bit(self) -> None:
        result = result_of(self.server(), "send=0", "spoil=1", "send=2")
        self.assertEqual((result["messages"], result["wrong_messages"]), (3, 1))

    def test_server_finds_one_wrong_bit_in_a_write(self) -> None:
        finish = say(dict(type="finish", messages=2))
        result = answers(self.server(), say(REQUEST | {"test": "write"}), "hear", "write=0", "take",
                         "spoil-write=1", finish, "hear")[1]
        self.assertEqual((result["messages"], result["wrong_messages"]), (2, 1))

    def test_region_opens_no_more_than_the_test_needs_and_no_longer(self) -> None:
        server, finish = self.server(), say(dict(type="finish", messages=0))
        answers(server, say(REQUEST | {"test": "read"}), "hear", "fail-to-write")
        answers(server, say(REQUEST | {"test": "write"}), "hear", finish, "hear", "fail-to-write")

    def test_server_counts_atomics_in_its_own_memory(self) -> None:
        finish = say(dict(type="finish", messages=5))
        request = say(REQUEST | {"test": "atomic", "size": 8})
        self.assertEqual(answers(self.server(), request, "hear", finish, "hear")[1]["messages"], 0)

    def test_digest_shows_a_repeat_but_not_reordering(self) -> None:
        server = self.server()
        in_order, reordered, repeated = (
            result_of(server, *(f"send={number}" for number in numbers))["number_digest"]
            for numbers in ((0, 1, 2), (2, 0, 1), (1, 1, 1)))
        self.assertEqual(in_order, reordered)
        self.assertNotEqual(in_order, repeated)

    def test_message_longer_than_announced_ends_the_test(self) -> None:
        server = self.server()
        heard = answers(server, say(REQUEST | {"size": 10}), "hear", "send=0", "hear")
        self.assertEqual([answer["type"] for answer in heard], ["accept", "refuse"])
        self.assert_serves(server)


class BadServerTest(LoopbackTest):
    def ending_against(self, *steps: str, test: str = "latency") -> tuple[int, str]:
        """How a test of a single message ends."""
        with subprocess.Popen([SCRIPTED_PEER, "name", "hear", *steps], text=True,
                              stdout=subprocess.PIPE) as server:
            assert server.stdout
            client = self.client(server.stdout.readline().strip(), f"--test={test}",
                                 f"--size={96 if test == 'atomic' else 100}", "--seconds=1ns",
                                 "--verify")
            ending = client.finish()
        self.assertNotIn("summary", [record["type"] for record in client.records])
        return ending

    def ending_after(self, echo: str, **change: int) -> tuple[int, str]:
        result = result_of(self.server(), "send=0") | change
        return self.ending_against(say({"type": "accept"}), "take", echo, "hear", say(result))

    def test_client_finds_one_wrong_bit_in_an_echo(self) -> None:
        self.assert_one_line(self.ending_after("spoil=0"), 1, "wrong bytes", "1 echoes")

    def test_client_reports_what_the_server_found(self) -> None:
        self.assert_one_line(self.ending_after("send=0", wrong_messages=1), 1, "in 1 messages")
        self.assert_one_line(self.ending_after("send=0", number_digest=5), 1, "lost or repeated")

    def test_client_finds_wrong_reads_and_fetches(self) -> None:
        result = say(result_of(self.server(), "send=0"))
        for test, cause in (("read", "1 reads"), ("atomic", "lost or repeated")):
            self.assert_one_line(self.ending_against("lend", "hear", result, test=test), 1, cause)

    def test_server_from_before_remote_memory(self) -> None:
        refusal = say({"type": "refuse", "reason": "the request is malformed"})
        self.assert_one_line(self.ending_against(refusal, test="read"), 1, "no --test read")

    def test_another_kind_of_server(self) -> None:
        self.assert_one_line(self.ending_against("say=hello"), 1, "as a perf server does")

    def test_reason_cannot_steer_the_terminal(self) -> None:
        refusal = say({"type": "refuse", "reason": "a\nb\x1b[2J%s"})
        self.assert_one_line(self.ending_against(refusal), 1, "a?b?[2J%s")
