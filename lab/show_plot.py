"""What lab/show measures, and its picture. The colours suit a light page and a dark one."""

from dataclasses import dataclass, field
from statistics import fmean

SPINES, SPINE_MBIT = 4, 50
DIES_S, HEALS_S, RUN_S = 8, 16, 26

WIDTH, HEIGHT = 880, 400
LEFT, RIGHT, TOP, BOTTOM = 58, 718, 92, 336
INK, ALARM = "#7a828c", "#e5534b"
LABEL_HEIGHT = 38


@dataclass
class Series:
    name: str
    colour: str
    flows: int
    is_sleet: bool = False
    seconds: list[list[float]] = field(default_factory=list)  # the Mbit/s of each flow

    @property
    def totals(self) -> list[float]:
        return [sum(flows) for flows in self.seconds]

    def mean(self, from_s: int, to_s: int) -> float:
        return fmean(self.totals[from_s:to_s])

    @property
    def stalled(self) -> int:
        """Flows that delivered nothing once the fault had lasted a second, until it ended."""
        return sum(not any(flow) for flow in zip(*self.seconds[DIES_S + 1:HEALS_S]))


def x_of(time_s: float) -> float:
    return round(LEFT + (RIGHT - LEFT) * time_s / RUN_S, 1)


def y_of(mbit: float) -> float:
    return round(BOTTOM - (BOTTOM - TOP) * mbit / (SPINES * SPINE_MBIT), 1)


def text(x: float, y: float, words: object, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{words}</text>'


def frame() -> list[str]:
    middle, end = 'text-anchor="middle"', 'text-anchor="end"'
    parts = [
        text(16, 28, "A spine dies, and Sleet's flow carries on",
             'font-size="20" font-weight="600"'),
        text(16, 50, f"Goodput in Mbit/s over {SPINES} spines of {SPINE_MBIT} Mbit/s, in a lab of "
             "network namespaces on one machine"),
        f'<rect x="{x_of(DIES_S)}" y="{TOP - 24}" width="{x_of(HEALS_S) - x_of(DIES_S):.1f}" '
        f'height="{BOTTOM - TOP + 24}" fill="{ALARM}" fill-opacity="0.1"/>',
        text(x_of((DIES_S + HEALS_S) / 2), TOP - 7, "one spine is dead",
             f'{middle} fill="{ALARM}" font-weight="600"'),
        text(16, HEIGHT - 12, "Each has its own copy of the lab, whose busiest spine dies; a TCP "
             "flow on another would not notice. TCP is CUBIC with a minimum RTO of 5 ms.",
             'font-size="11.5"')]
    for mbit in range(0, SPINES * SPINE_MBIT + 1, SPINE_MBIT):
        parts += [f'<path d="M{LEFT} {y_of(mbit)}H{RIGHT}" stroke="{INK}" stroke-opacity="0.25"/>',
                  text(LEFT - 10, y_of(mbit) + 4, mbit, end)]
    return parts + [text(x_of(time_s), BOTTOM + 22, f"{time_s} s", middle)
                    for time_s in range(0, RUN_S + 1, 4)]


def line(series: Series) -> str:
    points = " ".join(f"{x_of(second + 0.5)},{y_of(rate)}"
                      for second, rate in enumerate(series.totals))
    style = 'stroke-width="3.5"' if series.flows == 1 else 'stroke-width="2" stroke-dasharray="2 5"'
    return (f'<polyline points="{points}" fill="none" stroke="{series.colour}" {style} '
            'stroke-linejoin="round" stroke-linecap="round"/>')


def labels(contenders: list[Series]) -> list[str]:
    """Each stands at the end of its line, or as near as the one above allows."""
    parts: list[str] = []
    y = -float(LABEL_HEIGHT)
    for series in sorted(contenders, key=lambda each: -each.totals[-1]):
        y = max(y_of(series.totals[-1]), y + LABEL_HEIGHT)
        fate = (f"{series.stalled} of them stalled" if series.flows > 1 else
                "stalled" if series.stalled else "never stalled")
        parts += [text(RIGHT + 8, y, series.name,
                       f'fill="{series.colour}" font-size="15" font-weight="600"'),
                  text(RIGHT + 8, y + 16, fate)]
    return parts


def draw(contenders: list[Series]) -> str:
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" '
        f'height="{HEIGHT}" font-family="Helvetica, Arial, sans-serif" font-size="13" '
        f'fill="{INK}">',
        "<title>Goodput of Sleet and TCP in a lab while a spine dies and heals</title>",
        *frame(), *map(line, reversed(contenders)), *labels(contenders), "</svg>\n"])
