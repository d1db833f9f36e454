"""`sleet run` around commands that are not MPI jobs: status, signals, the terminal and the key."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import unittest

from loopback import SLEET, FolderTest, sleet
from perf_tools import PATIENCE_S, Perf, Server

UNUSED = "no process of this job reported using Sleet"

# Names each signal that it gets, in the order of their numbers, until SIGWINCH.
NAMES_SIGNALS = """
import os, signal
watched = {signal.SIGHUP, signal.SIGINT, signal.SIGUSR1, signal.SIGTERM, signal.SIGWINCH}
signal.pthread_sigmask(signal.SIG_BLOCK, watched)
print("ready", os.getpid(), flush=True)
while (arrived := signal.sigtimedwait(watched, 60)) and arrived.si_signo != signal.SIGWINCH:
    print(signal.Signals(arrived.si_signo).name, flush=True)
"""


def job_variables(*flags, **variables):
    dump = "import json, os; print(json.dumps(dict(os.environ)))"
    return json.loads(sleet("run", *flags, sys.executable, "-c", dump, **variables).stdout)


class RunTest(FolderTest):
    def start(self, *command, **options):
        process = self.enterContext(subprocess.Popen(
            [SLEET, "run", *command], text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL, env=os.environ | {"TMPDIR": str(self.folder)}, **options))
        self.addCleanup(process.kill)
        return process

    def test_exit_status_passes_through_and_an_unused_sleet_is_told(self):
        for flags, status, expected in (((), 0, 0), ((), 7, 7), (("--strict",), 7, 7),
                                        (("--strict",), 0, 1)):
            run = sleet("run", *flags, "sh", "-c", f"exit {status}", TMPDIR=str(self.folder))
            self.assert_fails(run, expected, UNUSED)
        self.assertEqual(list(self.folder.glob("sleet-run-*")), [])

    def test_command_keeps_its_flags_and_its_input(self):
        process = self.start("sh", "-c", 'cat; echo "$@"', "sh", "--help", "--encrypt", "a  b")
        self.assertEqual(process.communicate("in\n")[0], "in\n--help --encrypt a  b\n")

    def test_mistakes(self):
        self.assert_fails(sleet("run"), 2, "give a command")
        self.assert_fails(sleet("run", "no-such-launcher"), 127, "'no-such-launcher'")
        self.assert_fails(sleet("run", str(self.folder)), 126, "Permission denied")
        self.assert_fails(sleet("run", "true", SLEET_PATHS="many"), 2, "SLEET_PATHS", "'many'")
        self.assert_fails(sleet("run", "--key-file", "absent.key", "true"), 1, "absent.key")
        self.assert_fails(sleet("run", "--key-file", "/dev/null", "true"), 2, "ordinary file")
        self.assert_fails(sleet("run", "--via", "127.0.0.1:9", "true"), 2, "--key-file")
        alone = shutil.copy(SLEET, self.folder)
        self.assert_fails(subprocess.run([alone, "run", "true"], capture_output=True, text=True),
                          1, "libsleet-fi.so")

    def test_death_by_a_signal_passes_through(self):
        self.assertEqual(sleet("run", "sh", "-c", "kill -USR2 $$").returncode, -signal.SIGUSR2)

    def test_signals_reach_the_command(self):
        process = self.start(sys.executable, "-c", NAMES_SIGNALS)
        process.stdout.readline()
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGUSR1, signal.SIGTERM):
            process.send_signal(number)
            self.assertEqual(process.stdout.readline(), f"{number.name}\n")
        process.send_signal(signal.SIGWINCH)
        self.assertEqual(process.wait(PATIENCE_S), 0)

    def test_command_does_not_outlive_a_kill(self):
        process = self.start("sh", "-c", "echo ready; exec sleep 100")
        process.stdout.readline()
        process.kill()
        self.assertEqual(process.communicate(timeout=PATIENCE_S)[0], "")

    def test_shell_sees_the_job_stop_and_go_on(self):
        process = self.start("sh", "-c", "echo ready; read -r line; echo $line", process_group=0,
                             preexec_fn=lambda: signal.signal(signal.SIGTSTP, signal.SIG_DFL))
        process.stdout.readline()
        process.send_signal(signal.SIGTSTP)
        self.assertEqual(os.WSTOPSIG(os.waitpid(process.pid, os.WUNTRACED)[1]), signal.SIGTSTP)
        process.send_signal(signal.SIGCONT)
        self.assertEqual(process.communicate("awake\n", PATIENCE_S)[0], "awake\n")

    def test_control_c_arrives_once(self):
        pid, descriptor = pty.fork()
        if pid == 0:
            os.execv(SLEET, [SLEET, "run", sys.executable, "-c", NAMES_SIGNALS])
        with open(descriptor, "rb", buffering=0) as terminal:
            terminal.readline()
            # Held still, it could only pass the signal on after the command has taken its own.
            os.kill(pid, signal.SIGSTOP)
            os.waitpid(pid, os.WUNTRACED)
            os.write(descriptor, b"\x03")
            while b"SIGINT" not in terminal.readline():
                pass
            os.kill(pid, signal.SIGCONT)
            os.kill(pid, signal.SIGWINCH)
            self.assertIn(UNUSED.encode(), terminal.readline())
            self.assertEqual(os.waitpid(pid, 0)[1], 0)

    def test_each_job_has_its_own_key_in_no_variable_that_a_command_line_gets(self):
        first = job_variables()
        key = first["SLEET_JOB_KEY"]
        self.assertRegex(key, r"\Asleet-key-1:[0-9a-f]{72}\Z")
        self.assertNotEqual(job_variables(SLEET_JOB_KEY=key)["SLEET_JOB_KEY"], key)
        self.assertEqual([name for name in first if "_MCA_" in name and key in first[name]], [])

    def test_own_key_file_is_named_in_full(self):
        variables = job_variables("--key-file", os.path.relpath(str(self.keys.file("blue"))))
        self.assertTrue(os.path.isabs(variables["SLEET_KEY_FILE"]))
        self.assertTrue(os.path.samefile(variables["SLEET_KEY_FILE"], self.keys.file("blue")))
        self.assertNotIn("SLEET_JOB_KEY", variables)

    def is_encrypted_within(self, variables):
        """Runs both ends of a transfer with a job's variables, and sees a stranger refused."""
        inside = ["env", *(f"{name}={value}" for name, value in variables.items()
                           if name.startswith("SLEET_")), SLEET]
        server = Server(inside, "--listen", "127.0.0.1:0")
        self.addCleanup(server.close)
        self.assert_fails(sleet("perf", server.address), 1, "key")
        client = Perf(inside, server.address, "--seconds", "0.01", "--size", "1k")
        self.addCleanup(client.close)
        return client.summary()["encrypted"]

    def test_fresh_key_admits_and_any_other_choice_encrypts(self):
        own = str(self.keys.file("blue"))
        self.assertFalse(self.is_encrypted_within(job_variables()))
        self.assertTrue(self.is_encrypted_within(job_variables("--encrypt")))
        self.assertTrue(self.is_encrypted_within(job_variables("--key-file", own)))
        self.assertTrue(self.is_encrypted_within(job_variables() | {"SLEET_KEY_FILE": own}))


if __name__ == "__main__":
    unittest.main()
