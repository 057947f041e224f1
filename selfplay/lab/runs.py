"""The unit of an experiment: one variant, trained once with one seed."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grid._support.terminal import to_json
from selfplay.judging.verdicts import SeatReport


@dataclass(frozen=True)
class Outcome:
    """What a run found. Every curve is exact, and has a point for each of `episodes`."""

    episodes: list[int]
    curves: dict[str, list[float]]
    x: SeatReport | None = None
    o: SeatReport | None = None
    unbeatable_from: int | None = None
    path: list[tuple[int, int]] | None = None
    """On a world: where the greedy policy leads, if nothing slips."""
    path_steps: int | None = None
    """None if that path never ends."""
    values: list[float] | None = None
    """From `predict`: the estimate for each cell, row by row."""

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Outcome":
        for seat in "xo":
            if report := fields[seat]:
                line = report["losing_line"] and tuple(report["losing_line"])
                fields[seat] = SeatReport(**report | {"losing_line": line})
        fields["path"] = fields["path"] and list(map(tuple, fields["path"]))
        return Outcome(**fields)


@dataclass(frozen=True, kw_only=True)
class Run(Outcome):
    variant: str
    algo: str
    seed: int


@dataclass(frozen=True)
class Variant:
    """An algorithm with its settings."""

    name: str
    algo: str
    settings: dict[str, Any]
    """Everything but the seed that decides a run's outcome."""
    train: Callable[[int], Outcome]
    """From a seed to the outcome. It can be pickled, for other processes and machines."""

    def key(self, seed: int) -> str:
        return hashlib.sha256(to_json([self.settings, seed]).encode()).hexdigest()[:24]
