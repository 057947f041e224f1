"""A trained agent: its table, and the record of how it came to be."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from selfplay.learning.settings import Settings
from selfplay.players.table_player import TablePlayer
from selfplay.tables.table import Table

MEASURES = ("win", "draw", "loss", "blunders")


@dataclass(frozen=True, eq=False)
class History:
    """Exact learning curves: after `episodes[i]`, seat `s` had the MEASURES `measures[i, s]`.

    Win, draw and loss are the greedy policy's odds against random.
    """

    episodes: Ints
    measures: Floats

    def curve(self, measure: str, seat: int) -> Floats:
        return self.measures[:, seat, MEASURES.index(measure)]

    def unbeatable(self, seats: tuple[int, ...]) -> Bools:
        """Random tries every line of play, so a chance of losing of exactly 0 is a proof."""
        return np.asarray(np.all([self.curve("loss", seat) == 0 for seat in seats], axis=0))

    def unbeatable_from(self, seats: tuple[int, ...]) -> int | None:
        """The first measured episode from which it stays unbeatable in all of `seats`."""
        since = np.flatnonzero(~self.unbeatable(seats)).max(initial=-1) + 1
        return int(self.episodes[since]) if since < len(self.episodes) else None


class Record(NamedTuple):
    """Training games against one opponent. In games against itself, a win is X's."""

    wins: int
    draws: int
    losses: int


@dataclass(frozen=True)
class Training:
    algo: str
    settings: Settings
    seed: int
    against: str
    exploiter: bool
    episodes: int
    """How many were played: fewer than `settings.episodes` if the run was interrupted."""
    opponents: dict[str, Record]


class Agent(TablePlayer):
    def __init__(
        self, name: str, table: Table, seats: tuple[int, ...], training: Training, history: History
    ) -> None:
        notes = []
        if training.exploiter:
            notes.append(f"{name} trained against the exploiter, an opponent that knows the model.")
        if training.episodes < training.settings.episodes:
            notes.append(
                f"{name} was interrupted after {training.episodes:,} of "
                f"{training.settings.episodes:,} episodes."
            )
        super().__init__(name, table, seats, notes)
        self.training, self.history = training, history

    @property
    def unbeatable_from(self) -> int | None:
        return self.history.unbeatable_from(self.seats)

    def __repr__(self) -> str:
        seats = " and ".join("XO"[seat] for seat in self.seats)
        return f"<Agent {self.name}: {seats} on {self.game}, {self.training.episodes:,} episodes>"
