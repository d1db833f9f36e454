"""`sleet run` with a real launcher on two lab hosts, whose login passes on no variables.

MPIRUN names the launcher, and MPI_CHECKS the program of tests/mpi as built for it.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from fabric_tools import Fabric

SLEET = Path(os.environ["SLEET"])
JOB = (os.environ["MPI_CHECKS"], "any_source")
VERSION = subprocess.check_output([os.environ.get("MPIRUN", "mpirun"), "--version"], text=True)
IS_MPICH = VERSION.startswith("HYDRA")
UNUSED = "no process of this job reported using Sleet"
LAB = Fabric("launch")
LAB_VARIABLES = {"FABRIC_LOGIN": "clean", "OMPI_MCA_odls_base_sigkill_timeout": "0"}
# With or without Sleet, Open MPI 5's launcher sometimes waits for ever for ranks that end at once.
LINGER = "; sleep 1"

open_mpi_only = unittest.skipIf(IS_MPICH, "for Open MPI")


def mpirun(*arguments):
    return [*LAB.command("mpirun 2x2"), *arguments]


def show(*names):
    """A rank that prints these variables on one line."""
    return "sh", "-c", "echo rank " + " ".join(f'"${name}"' for name in names) + LINGER


def launch(*arguments, sleet=SLEET, folder=None, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SLEET_")}
    return subprocess.run(LAB.on(0, str(sleet), "run", *arguments), capture_output=True, text=True,
                          stdin=subprocess.DEVNULL, timeout=120, cwd=folder,
                          env=inherited | LAB_VARIABLES | variables)


class LauncherTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def script(self, name, text):
        path = self.folder / name
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return str(path)

    def install(self, name):
        prefix = self.folder / name
        (prefix / "bin").mkdir(parents=True)
        (prefix / "lib/sleet").mkdir(parents=True)
        for file in ("libsleet-fi.so", "sleet-rank"):
            shutil.copy(SLEET.parent.parent / "lib" / file, prefix / "lib/sleet")
        return Path(shutil.copy(SLEET, prefix / "bin"))

    def assert_every_rank_prints(self, run, line):
        self.assertEqual((run.returncode, run.stdout), (0, f"rank {line}\n" * 4), run.stderr)

    def assert_job_used_sleet(self, run):
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertIn("passed", run.stdout)
        self.assertNotIn(UNUSED, run.stderr)

    def test_options_reach_every_rank_beside_the_users_own(self):
        own = ["-genv", "OWN", "1", "-genv", "SLEET_LINGER", "3"] if IS_MPICH else \
            ["-x", "OWN=1", "-x", "SLEET_LINGER=3"]
        names = show("OWN", "SLEET_LINGER", "SLEET_PATHS", "SLEET_TIMEOUT", "SLEET_INTERFACE")
        wrapper = self.script("wrapper", 'exec "$@"')
        run = launch("--paths", "7", wrapper, *mpirun(*own, *names), SLEET_TIMEOUT="9s",
                     SLEET_LINGER="4", SLEET_INTERFACE="eth0, lo")
        self.assert_every_rank_prints(run, "1 3 7 9s eth0, lo")

    @open_mpi_only
    def test_users_list_of_variables_still_works(self):
        run = launch(*mpirun("--mca", "mca_base_env_list", "OWN=1", *show("OWN", "FI_PROVIDER")))
        self.assert_every_rank_prints(run, "1 sleet")

    @open_mpi_only
    def test_users_agent_still_runs_and_a_bare_name_is_found(self):
        agent = self.script("agent", 'OWN=1 exec "./$1"')
        self.script("bare", 'echo rank "$OWN" "$FI_PROVIDER"' + LINGER)
        run = launch(*mpirun("bare"), folder=self.folder, OMPI_MCA_orte_fork_agent=agent,
                     PRTE_MCA_odls_base_exec_agent=agent)
        self.assert_every_rank_prints(run, "1 sleet")
        run = launch(*mpirun("bare"), folder=self.folder)
        self.assert_every_rank_prints(run, " sleet")

    @open_mpi_only
    def test_flags_that_allow_sleet_are_narrowed_to_it(self):
        flags = "--mca pml ^ucx --mca btl ^openib --mca osc ^monitoring".split()
        run = launch(*mpirun(*flags, *show("OMPI_MCA_pml", "OMPI_MCA_btl", "OMPI_MCA_osc")))
        self.assert_every_rank_prints(run, "cm self,ofi ^ucx,monitoring")

    @open_mpi_only
    def test_flags_that_rule_sleet_out_stop_the_job(self):
        run = launch(*mpirun("--mca", "pml", "ob1", *JOB))
        self.assertNotEqual(run.returncode, 0)
        self.assertIn("sets OMPI_MCA_pml to 'ob1'", run.stderr)
        self.assertNotIn("passed", run.stdout)

    @unittest.skipUnless(IS_MPICH, "for MPICH")
    def test_job_on_another_transport_is_noticed(self):
        run = launch("--strict", *mpirun("-genv", "FI_PROVIDER", "tcp", *JOB))
        self.assertIn("passed", run.stdout)
        self.assertIn(UNUSED, run.stderr)
        self.assertEqual(run.returncode, 1)

    @unittest.skipIf(IS_MPICH, "its launcher reports the failure, and then waits for ever")
    def test_provider_that_one_host_lacks_stops_the_job(self):
        sleet = self.install("prefix")
        folder = self.folder / "prefix/lib/sleet"
        rank = self.script("rank", f"""[ "$(hostname)" = h0 ] && exec "$@"
            exec unshare --mount sh -c 'mount -t tmpfs none {folder} && exec "$@"' sh "$@" """)
        run = launch(*mpirun(rank, *JOB), sleet=sleet)
        self.assertNotEqual(run.returncode, 0)
        self.assertNotIn("passed", run.stdout)

    def test_prefix_with_a_space_and_ranks_that_cannot_see_our_files(self):
        own = [] if IS_MPICH else ["-x", "OWN=1", "--mca", "btl", "self"]
        checked_rank = (Path(__file__).resolve().parents[1] / "mpi/as-rank", self.folder)
        run = launch("env", f"TMPDIR={self.folder}", *mpirun(*own, *checked_rank, *JOB),
                     sleet=self.install("my prefix"), TMPDIR=str(self.folder / "missing"))
        run.stdout = (self.folder / "rank.0.out").read_text()
        self.assert_job_used_sleet(run)


if __name__ == "__main__":
    if not LAB.usable():
        print("skipped: network namespaces cannot be made here")
        sys.exit(77)
    try:
        LAB.run("up clos")
        unittest.main()
    finally:
        LAB.run("down")
