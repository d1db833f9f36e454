"""Runs formats/, whose header explains the files of samples."""

import subprocess
from pathlib import Path


def run(build: Path, release: Path, verb: str, text: str = "") -> str:
    done = subprocess.run([build / "bin/promises_formats", verb], cwd=release, input=text,
                          text=True, errors="replace", capture_output=True)
    if done.returncode != 0:
        raise RuntimeError(f"it stopped after:\n{done.stdout[-1000:]}\n{done.stderr}")
    return done.stdout


def with_meanings(build: Path, release: Path, text: str) -> str:
    return run(build, release, "read", text)


def record(build: Path, release: Path) -> None:
    """Samples in files.samples are written by hand, as users write them, and only get meanings."""
    (release / "wire.samples").write_text(run(build, release, "record"))
    for path in release.glob("*.samples"):
        path.write_text(with_meanings(build, release, path.read_text()))
