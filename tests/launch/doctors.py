"""Runs `sleet doctor --json`, on either side."""

import json
import subprocess

from perf_tools import Server


class DoctorServer(Server):
    subcommand = "doctor"


class Report:
    """With no PATH there are no MPIs to examine, which takes time."""

    def __init__(self, sleet, *arguments, **variables):
        settings = [f"{name}={value}" for name, value in ({"PATH": ""} | variables).items()]
        *place, program = sleet
        run = subprocess.run([*place, "env", *settings, program, "doctor", "--json", *arguments],
                             capture_output=True, text=True, timeout=120)
        assert not run.stderr, run.stderr
        *self.findings, summary = map(json.loads, run.stdout.splitlines())
        levels = [finding["level"] for finding in self.findings]
        assert summary == {"type": "summary", "warnings": levels.count("warning"),
                           "problems": levels.count("problem")}
        assert run.returncode == ("problem" in levels)
        assert all(bool(each["remedy"]) == (each["level"] != "ok") for each in self.findings)

    def all(self, check, **members):
        return [each for each in self.findings
                if each.items() >= ({"check": check} | members).items()]

    def one(self, check, **members):
        matches = self.all(check, **members)
        assert len(matches) == 1, (check, members, self.findings)
        return matches[0]
