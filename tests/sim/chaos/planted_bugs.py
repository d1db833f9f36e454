#!/usr/bin/env python3
"""Shows that the chaos checker catches bugs, by planting each of these in a copy of the core.

usage: planted_bugs.py COMPILER SOURCE_ROOT CHECKER LIBRARY...

The changed file is linked ahead of the libraries, and so takes the place of its original.
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

MOST_SEEDS = 600


class Bug(NamedTuple):
    name: str
    path: str
    right: str  # replaced wherever it occurs, however it is spaced
    wrong: str


BUGS = [
    Bug("bytes that arrive twice are taken twice", "transport/receive.c",
        "range_set_first_gap(seen, rest)", "rest"),
    Bug("checksums are not checked", "transport/receive.c",
        "!checksum_is_right(bytes, length)", "false"),
    Bug("a lost packet counts as delivered", "transport/loss.c",
        "queue_resend(connection, packet->pieces)", "queue_release(connection, packet->pieces)"),
    Bug("a lost tail is never probed for", "transport/timers.c",
        "recovery->wants_probe = true", "recovery->wants_probe = false"),
    Bug("a connection's end leaks its ranges", "transport/connection.c",
        "range_set_trim(&connection->receiver.sequences, pool, NEVER);", ""),
    Bug("a close counts everything as delivered", "transport/receive.c",
        "queue_clear(connection, findings.close_mark)", "queue_clear(connection, NEVER)"),
    Bug("altered packets are let in", "transport/encryption.c", "if (!authentic)", "if (false)"),
    Bug("a receiver keeps its first key", "transport/encryption.c",
        "cipher_set_key(&chain->cipher, key);", ""),
    Bug("order is not kept", "ops/outgoing.c",
        "send->flags = posting->flags;", "send->flags = posting->flags & ~SLEET_ORDERED;"),
    Bug("a copied send is not copied", "ops/outgoing.c",
        "is_copied(posting) ? send->copy",
        "completion->operation != SLEET_SEND && is_copied(posting) ? send->copy"),
    Bug("a send succeeds before the ordered ones ahead of it", "ops/send.c",
        "if (!first->envelope_delivered)", "if (false)"),
    Bug("a directed receive jumps the line", "ops/match.c",
        "wildcard ? wildcard : directed", "directed ? directed : wildcard"),
    Bug("truncation is off by one", "ops/incoming.c",
        "excess(receive->capacity, offset)", "excess(receive->capacity + 1, offset)"),
    Bug("credit is granted past the limit", "ops/memory_credit.c",
        "config.unexpected_limit_bytes", "config.unexpected_limit_bytes * 1024"),
    Bug("an atomic takes effect twice", "ops/access.c",
        "if (access->target.region) arithmetic_apply(",
        "for (int twice = 0; twice < 2 && access->target.region; twice++) arithmetic_apply("),
    Bug("ordered atomics are not", "ops/remote.c",
        ".flags = request->flags |", ".flags = (request->flags & ~SLEET_ORDERED) |"),
    Bug("a write lacks the piece that came last", "ops/access.c",
        "place_piece(access->target.memory, access->request.length, piece);",
        "if (access->missing_bytes) place_piece(access->target.memory, 0, piece);"),
    Bug("a read is resent from a region that is gone", "ops/access.c",
        "contact_withdraw(&access->peer->contact, &access->result);", ""),
    Bug("a read that was cut off succeeds", "ops/access.c",
        "message_header_write(access->result.header, &result);", ""),
    Bug("only an access's start is held to the region", "ops/region.c",
        "request->length > region->length - start", "false"),
    Bug("rights are not checked", "ops/region.c",
        "region_rights_needed(request) & ~region->flags", "0"),
    Bug("a connection's end leaks its accesses", "ops/access.c",
        "&peer->engine->pool, drop, NULL);", "&peer->engine->pool, NULL, NULL);"),
    Bug("a fence does not wait", "ops/outgoing.c", "send->flags & SLEET_FENCE &&", "false &&"),
    Bug("a flush hides a failure", "ops/outgoing.c",
        "else if (send->unflushed_status || status)", "else if (false)"),
    Bug("a matched send does not wait", "ops/send.c",
        "flags & SLEET_MATCHED ? MESSAGE_AWAITS_MATCH : 0", "0"),
    Bug("a shared buffer is given back early", "ops/match.c",
        "completion.flags |= SLEET_MORE;", "completion.flags |= status ? 0 : SLEET_MORE;"),
    Bug("a shared buffer's messages complete out of turn", "ops/incoming.c",
        "return receive->sharers &&", "return false &&"),
]


def plant(bug: Bug, root: Path) -> str:
    pattern = r"\s+".join(map(re.escape, bug.right.split()))
    source, count = re.subn(pattern, bug.wrong, (root / "src" / bug.path).read_text())
    if not count:
        sys.exit(f"'{bug.name}' no longer applies: src/{bug.path} has no '{bug.right}'. "
                 f"Bring its entry in {Path(__file__).name} up to date.")
    return source


def check(checker: Path, *arguments: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([checker, *arguments], capture_output=True, text=True)


def is_caught(bug: Bug, mutant: Path, sound_checker: Path) -> bool:
    run = check(mutant, "--seeds", str(MOST_SEEDS))
    finding = re.search(r"^seed (\d+)\b.*", run.stdout, re.MULTILINE)
    if run.returncode != 1 or not finding:
        print(f"MISSED {bug.name}: {run.stdout}{run.stderr}")
        return False
    if check(sound_checker, "--seed", finding[1]).returncode != 0:
        print(f"UNSURE {bug.name}: seed {finding[1]} fails without it too")
        return False
    print(f"caught {bug.name}: {finding[0]}")
    return True


def main(compiler: str, root: Path, checker: Path, libraries: list[str]) -> int:
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        source, mutant = Path(folder, "planted.c"), Path(folder, "sim_chaos")
        for bug in BUGS:
            source.write_text(plant(bug, root))
            subprocess.run([compiler, "-std=gnu11", "-O1", "-w", "-fno-lto", "-D_GNU_SOURCE",
                            f"-I{root}/src", f"-I{root}/include", "-o", mutant, source,
                            *libraries, "-lm", "-pthread"], check=True)
            missed += not is_caught(bug, mutant, checker)
    return 1 if missed else 0


if __name__ == "__main__":
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:]))
