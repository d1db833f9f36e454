"""Where the record of each release is kept."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "tests/promises/releases"
RELEASES = sorted(FOLDER.iterdir(), key=lambda path: [int(part) for part in path.name.split(".")])
