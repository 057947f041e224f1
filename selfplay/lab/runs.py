"""The unit of an experiment: one variant, trained once with one seed."""

from dataclasses import dataclass
from typing import Any

from selfplay.judging.verdicts import SeatReport
from selfplay.players.agent import earliest


@dataclass(frozen=True)
class Outcome:
    """What a run found. Every curve has a point for each of `episodes`."""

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
    """From `predict`: the estimate for each state; on a map, row by row."""
    diverged: bool = False
    moved: float | None = None
    """How far a table's visited values moved on average, as a share of a win less a loss."""

    @property
    def unbeatable_earliest(self) -> int:
        """The truth lies between this and `unbeatable_from`, the measurement that showed it."""
        return earliest(self.episodes, self.unbeatable_from)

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
