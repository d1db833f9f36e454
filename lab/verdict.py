"""How lab/compare states a figure beside its target, and keeps it for lab/publish."""

import signal
from collections.abc import Callable, Mapping
from dataclasses import dataclass

# How the name of a figure may end, and the unit that this stands for.
UNITS = {"mbit_per_s": " Mbit/s", "mbit_s": " Mbit/s", "gbyte_per_s": " GB/s", "us": " µs",
         "ms": " ms", "messages_per_s": " a second", "kpackets_s": " thousand a second",
         "percent": "%"}


@dataclass(frozen=True)
class Result:
    name: str
    detail: str  # what was measured, in words for docs/benchmarks.md; or why nothing was
    figure: float | None = None
    unit: str = ""
    relation: str = "<="  # or ">="
    target: float | None = None
    rounds: int = 1

    @property
    def met(self) -> bool:
        if self.figure is None or self.target is None:
            return self.figure is not None
        return self.figure <= self.target if self.relation == "<=" else self.figure >= self.target


results: list[Result] = []


def number(value: float) -> str:
    """Three significant digits, and never an exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:f}".rstrip("0").rstrip(".")


def split_unit(name: str) -> tuple[str, str]:
    """Makes "p99" and " µs" of "p99_us"."""
    ending = max((ending for ending in UNITS if f"_{name}".endswith(f"_{ending}")), key=len,
                 default="")
    return name.removesuffix(ending).replace("_", " ").strip(), UNITS.get(ending, "")


def listed(figures: Mapping[str, float], kind: str = "") -> str:
    """Figures in words. The unit is at the end of each name, or of `kind` for them all."""
    heading, shared_unit = split_unit(kind)
    words = []
    for name, value in figures.items():
        label, unit = split_unit(name)
        words.append(f"{label} {number(value)}{unit or shared_unit}".strip())
    return (f"{heading}: " if heading else "") + ", ".join(words)


def judge(name: str, figure: float, unit: str, relation: str, target: float | None,
          detail: str) -> bool:
    """Prints one line, and returns False for a miss."""
    results.append(result := Result(name, detail, figure, unit, relation, target))
    if target is None:
        print(f"{name}: no target: {figure:.2f}{unit}; {detail}", flush=True)
    else:
        print(f"{name}: {'met' if result.met else 'MISSED'}: {figure:.2f}{unit}, target {relation} "
              f"{target:g}{unit}; {detail}", flush=True)
    return result.met


def miss(name: str, reason: str) -> bool:
    results.append(Result(name, reason))
    print(f"{name}: MISSED: {reason}", flush=True)
    return False


def attempt(name: str, measure: Callable[[], bool], limit_s: float) -> bool:
    """Makes a miss of whatever goes wrong, a hang too, so that the other scenarios still run."""
    def give_up(*_: object) -> None:
        raise RuntimeError(f"it did not end in {limit_s:g} s")

    signal.signal(signal.SIGALRM, give_up)
    # Again and again, since the cleaning up may hang as well.
    signal.setitimer(signal.ITIMER_REAL, limit_s, limit_s)
    try:
        return measure()
    except Exception as error:
        return miss(name, (str(error) if isinstance(error, RuntimeError) else repr(error)).strip())
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
