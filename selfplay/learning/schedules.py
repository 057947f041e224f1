"""How α, ε and their like change during a run."""

import math
import re
from typing import NamedTuple

from grid._support.errors import InputError, require_number
from grid._support.jit import inlined

LINEAR, EXPONENTIAL, VISITS = range(3)

_FALLING = re.compile(r"(?P<start>[^:@]+):(?P<end>[^:@]+)(?P<exp>:exp)?(@(?P<span>\d{1,15}))?")


class Schedule(NamedTuple):
    """From `start` to `end` over `span` episodes; or, by visits, start / (start - 1 + visits)."""

    shape: int
    start: float
    end: float
    span: float


@inlined
def scheduled(schedule: Schedule, episode: int) -> float:
    progress = min(episode / schedule.span, 1.0)
    if schedule.shape == EXPONENTIAL:
        return schedule.start * math.pow(schedule.end / schedule.start, progress)
    return schedule.start + (schedule.end - schedule.start) * progress


@inlined
def step_size(schedule: Schedule, scheduled_alpha: float, visits: int) -> float:
    if schedule.shape == VISITS:
        return schedule.start / (schedule.start - 1 + visits)
    return scheduled_alpha


def parse_schedule(name: str, setting: float | str, episodes: int, most: float = 1) -> Schedule:
    """Read `0.1`, `1:0.01`, `1:0.01:exp`, `1:0.01@5000` or, for α, `visits:3`."""
    text = str(setting).strip().lower()

    def number(word: str, low: float = 0, high: float = most) -> float:
        try:
            value = float(word)
        except ValueError:
            raise InputError(
                f"{name} is a number such as 0.1, or a schedule such as 1:0.01, not {setting!r}"
            ) from None
        require_number(name, value, low, high)
        return value

    if name == "alpha" and text.startswith("visits:"):
        return Schedule(VISITS, number(text.removeprefix("visits:"), 1, 1e6), 0.0, 1.0)
    if not (falling := _FALLING.fullmatch(text)):
        return Schedule(LINEAR, number(text), number(text), 1.0)
    start, end = number(falling["start"]), number(falling["end"])
    if falling["exp"] and min(start, end) < 1e-100:
        raise InputError(f"an exponential {name} cannot start or end at 0")
    span = int(falling["span"] or episodes) - 1
    return Schedule(EXPONENTIAL if falling["exp"] else LINEAR, start, end, float(max(span, 1)))
