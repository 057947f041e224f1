"""A trained agent: its values, and the record of how it came to be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.shown import Shown
from selfplay.learning.settings import Settings
from selfplay.patterns.tables import PatternTables
from selfplay.players.pattern_player import PatternPlayer
from selfplay.players.player import Player
from selfplay.players.table_player import TablePlayer
from selfplay.tables.table import Table

MEASURES = ("win", "draw", "loss", "blunders")


@dataclass(frozen=True, eq=False)
class History:
    """Learning curves: after `episodes[i]`, seat `s` had the MEASURES `measures[i, s]`.

    Win, draw and loss are the greedy policy's odds against random. On a large board they are
    sampled, and the blunders are NaN.
    """

    episodes: Ints
    measures: Floats

    @property
    def exact(self) -> bool:
        return not np.isnan(self.measures).any()

    def curve(self, measure: str, seat: int) -> Floats:
        return self.measures[:, seat, MEASURES.index(measure)]

    def unbeatable(self, seats: tuple[int, ...]) -> Bools:
        """Random tries every line of play, so a chance of losing of exactly 0 is a proof."""
        never_loses = np.all([self.curve("loss", seat) == 0 for seat in seats], axis=0)
        return np.asarray(never_loses & self.exact)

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
    episodes: int
    """How many were played: fewer than `settings.episodes` if the run was interrupted."""
    opponents: dict[str, Record]
    started_from: str | None = None
    """The name of the agent whose values it began with."""

    @property
    def exploiter(self) -> bool:
        return self.settings.exploiter


def divergence_note(name: str, values: Floats, limit: float) -> list[str]:
    """`limit` is the most that any sum of rewards can come to."""
    largest = max(-values.min(initial=0), values.max(initial=0))
    if largest <= 10 * limit:
        return []
    return [
        f"{name} diverged: its values reach {largest:.3g}, but no return can exceed {limit:.3g}."
    ]


class Agent(Player, Shown, view="selfplay.show.views:AgentView"):
    """A player that was trained here."""

    training: Training
    history: History
    seconds: float = 0.0
    """Spent on learning alone. Like `trace`, it is known only to the run that trained it."""
    trace: Sequence[Any] = ()

    @property
    def notes(self) -> list[str]:
        training, settings, notes = self.training, self.training.settings, []
        if settings.exploiter and self.game.enumerable:
            notes.append("trained against the exploiter, an opponent that knows the model")
        elif settings.exploiter:
            notes.append("began half its games on lines that a search had found to refute it")
        if settings.final_sweep and training.episodes == settings.episodes:
            notes.append("ended with a final sweep: one short episode from every possible move")
        if training.episodes < settings.episodes:
            notes.append(f"was saved after {training.episodes:,} of {settings.episodes:,} episodes")
        return self.divergence + [f"{self.name} {note}." for note in notes]

    @property
    def divergence(self) -> list[str]:
        """A note, if its values are far beyond any return."""
        return []

    @property
    def unbeatable_from(self) -> int | None:
        return self.history.unbeatable_from(self.seats)


class TableAgent(Agent, TablePlayer):
    def __init__(
        self,
        name: str,
        table: Table,
        seats: tuple[int, ...],
        training: Training,
        history: History,
        visits: Ints | None = None,
    ) -> None:
        """`visits` are those of the table's entries, for training to continue from."""
        TablePlayer.__init__(self, name, table, seats)
        self.training, self.history, self.visits = training, history, visits

    @property
    def divergence(self) -> list[str]:
        settings = self.training.settings
        limit = max(map(abs, (*settings.rewards, settings.initial_value)))
        return divergence_note(self.name, self.table.values, limit)


class PatternAgent(Agent, PatternPlayer):
    def __init__(
        self,
        name: str,
        tables: PatternTables,
        seats: tuple[int, ...],
        training: Training,
        history: History,
    ) -> None:
        PatternPlayer.__init__(self, name, tables, seats)
        self.training, self.history = training, history
