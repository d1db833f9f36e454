"""Help, and one line that names the cause for each mistake."""

import subprocess

from loopback import SLEET, LoopbackTest, sleet


class CommandLineTest(LoopbackTest):
    def test_version(self) -> None:
        self.assertRegex(sleet("--version").stdout, r"\Asleet \d+\.\d+\.\d+\n\Z")

    def test_help_lists_commands(self) -> None:
        run = sleet("--help")
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        self.assertRegex(run.stdout, r"\n  perf +Measure")

    def test_help_before_a_command_is_that_commands(self) -> None:
        run = sleet("help", "keygen")
        self.assertEqual((run.returncode, run.stdout), (0, sleet("keygen", "--help").stdout))

    def test_help_lists_own_flags_and_library_options(self) -> None:
        run = sleet("perf", "--help")
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        self.assertLessEqual(max(map(len, run.stdout.splitlines())), 100)
        page = " ".join(run.stdout.split())
        for words in ("--size SIZE", "--verify", "--socket-buffer SIZE", "--congestion",
                      "(SLEET_INTERFACE)", "(SLEET_TIMEOUT; default 10s)"):
            self.assertIn(words, page)

    def test_wrong_command_lines(self) -> None:
        _, address = self.silent_socket()
        cases = {
            "": "no command",
            "pref": "'pref'",
            "perf": "--server",
            "perf -x": "'-x'",
            "perf ADDRESS --verify=yes": "--verify takes no value",
            "perf ADDRESS extra": "'extra'",
            "perf ADDRESS --test speed": "'speed'",
            "perf ADDRESS --size big": "'big'",
            "perf ADDRESS --size -1": "'-1'",
            "perf ADDRESS --size 99999999999999999999999": "--size",
            "perf ADDRESS --size 1000TiB": "memory",
            "perf ADDRESS --seconds 0": "--seconds",
            "perf ADDRESS --seconds nan": "'nan'",
            "perf ADDRESS --paths 0": "paths",
            "perf ADDRESS --congestion reno": "'reno'",
            "perf ADDRESS --max-size 1k": "--server",
            "perf ADDRESS --tenants t.ini": "--server",
            "perf ADDRESS --depth 0": "'0'",
            "perf ADDRESS --depth 1025": "1 to 1024",
            "perf ADDRESS --depth 513": "512MiB",
            "perf ADDRESS --test latency --depth 2": "one message at a time",
            "perf ADDRESS --test atomic --size 12": "multiple of 8",
            "perf ADDRESS --test atomic --size 17k": "16KiB",
            "perf --server --max-clients 0": "--max-clients",
            "keygen": "one file",
            "keygen a b": "one file",
            "keygen -": "never printed",
            "perf --server ADDRESS": "--listen",
            "perf --server --test rate": "the client decides",
        }
        for words, cause in cases.items():
            with self.subTest(words):
                self.assert_fails(sleet(*words.replace("ADDRESS", address).split()), 2, cause)

    def test_wrong_variable_is_named(self) -> None:
        _, address = self.silent_socket()
        self.assert_fails(sleet("perf", address, SLEET_PATHS="many"), 2, "SLEET_PATHS", "'many'")

    def test_flag_overrides_variable(self) -> None:
        address = self.server().address
        run = sleet("perf", address, "--seconds=10ms", "--paths=2", SLEET_PATHS="many")
        self.assertEqual((run.returncode, run.stderr), (0, ""))

    def test_wrong_addresses(self) -> None:
        _, address = self.silent_socket()
        cases = {
            "127.0.0.1:99999": "99999",
            "127.0.0.1:http-ish": "http-ish",
            f"{address} --interface nosuch0": "nosuch0",
            "--server --listen 127.0.0.1:99999": "99999",
        }
        for words, cause in cases.items():
            with self.subTest(words):
                self.assert_fails(sleet("perf", *words.split()), 1, cause)

    def test_port_in_use(self) -> None:
        for address in (self.silent_socket()[1], self.server().address):
            run = sleet("perf", "--server", "--listen", address)
            self.assert_fails(run, 1, address.split(":")[1], "in use")

    def test_user_text_cannot_break_the_line(self) -> None:
        self.assert_fails(sleet("one\ntwo\x1b[2J%s%n"), 2, "'one?two?[2J%s%n'")

    def test_progress_of_a_simulated_allreduce_counts_members(self) -> None:
        run = sleet("sim", "allreduce", "--hosts=2", "--size=4MiB", "--progress=1ns")
        self.assertRegex(run.stderr, r"\Adelay: \d+%, \d of 2 members, ")

    def test_full_disk_is_a_failure(self) -> None:
        with open("/dev/full", "w") as full:
            run = subprocess.run([SLEET, "--help"], stdout=full, stderr=subprocess.PIPE, text=True)
        self.assert_one_line((run.returncode, run.stderr), 1, "standard output")
