"""The faults of lab/soak. They never part two hosts for long, so all work must succeed."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

SPINES = 4
EPHEMERAL_PORTS = range(32768, 61000)
BLOCKED_PORTS = 5000


def blocked_ports(draw: random.Random, _: int) -> str:
    first = draw.choice(EPHEMERAL_PORTS[:-BLOCKED_PORTS])
    return f"block {first}-{first + BLOCKED_PORTS}"


# Each gives the words for lab/fabric, and may use the spine.
FAULTS: dict[str, Callable[[random.Random, int], str]] = {
    "loss": lambda draw, _: f"loss {draw.choice([0.1, 1, 3, 5])}",
    "lossy spine": lambda draw, spine: f"loss {draw.choice([10, 30, 60])} {spine}",
    "dead spine": lambda _, spine: f"blackhole {spine}",
    "one-way hole": lambda draw, spine: f"blackhole {spine} {draw.randrange(2)}",
    "slow spine": lambda draw, spine: f"slow {spine} {draw.choice([2, 10, 50])}mbit",
    "small MTU": lambda draw, spine: f"mtu {spine} {draw.randrange(1280, 1500)}",
    "blocked ports": blocked_ports,
    "ECN": lambda draw, _: f"ecn {draw.choice([5, 20, 50])}",
}


@dataclass(frozen=True)
class Episode:
    faults: dict[str, str]  # by kind
    seconds: int


def episodes(draw: random.Random) -> Iterator[Episode]:
    """Up to three faults at once, so that a spine is spared. Every kind comes in each round."""
    while True:
        kinds = draw.sample(list(FAULTS), len(FAULTS))
        while kinds:
            spines = draw.sample(range(SPINES), min(draw.randint(1, SPINES - 1), len(kinds)))
            chosen, kinds = kinds[:len(spines)], kinds[len(spines):]
            yield Episode({kind: FAULTS[kind](draw, spine) for kind, spine in zip(chosen, spines)},
                          draw.randint(2, 8))
        yield Episode({}, draw.randint(1, 4))
