"""A trained agent: its values, and the record of how it came to be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.shown import Shown
from grid._support.words import listing
from selfplay.engine import passes
from selfplay.learning.settings import Settings
from selfplay.patterns.tables import PatternTables
from selfplay.players.greedy import PatternPlayer, TablePlayer
from selfplay.players.player import Player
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

    def gets_value(self, seats: tuple[int, ...], value_to_x: int = 0) -> Bools:
        """At each point: whether it gets what perfect play does, in all of `seats`. In a game that
        is drawn, that is to be unbeatable.

        Random tries every line of play, so a chance of exactly 0 of doing worse is a proof.
        """
        worse_results = {1: ("draw", "loss"), 0: ("loss",), -1: ()}
        holds = np.full(len(self.episodes), self.exact)
        for seat in seats:
            for result in worse_results[passes.sign(seat) * value_to_x]:
                holds &= self.curve(result, seat) == 0
        return holds


def holds_from(episodes: Sequence[int], holds: Bools) -> int | None:
    """The first of the measured `episodes` from which something `holds` at every measurement."""
    since = np.flatnonzero(~holds).max(initial=-1) + 1
    return int(episodes[since]) if since < len(episodes) else None


def earliest(episodes: Sequence[int], measured: int | None) -> int:
    """What was first `measured` at that episode, or never, may have held from this one."""
    return max(
        (int(each) + 1 for each in episodes if measured is None or each < measured), default=0
    )


class Record(NamedTuple):
    """Training games against one opponent. In games against itself, a win is X's."""

    wins: int
    draws: int
    losses: int


@dataclass(frozen=True)
class FinalSweep:
    """What was computed after the learning."""

    moves: int
    blunders_before: int
    blunders_after: int
    finished: bool

    @staticmethod
    def after(
        history: History, seats: tuple[int, ...], episodes: int, total: int
    ) -> "tuple[History, FinalSweep | None]":
        """Part a `history` into its `episodes` of learning, and a sweep that ends at `total`."""
        learned = history.episodes <= episodes
        if learned.all():
            return history, None
        blunders = np.sum([history.curve("blunders", seat) for seat in seats], axis=0)
        end = int(history.episodes[-1])
        sweep = FinalSweep(
            end - episodes, int(blunders[learned][-1]), int(blunders[-1]), end == total
        )
        return History(history.episodes[learned], history.measures[learned]), sweep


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
    sweep: FinalSweep | None = None

    @property
    def finished(self) -> bool:
        swept = bool(self.sweep and self.sweep.finished) or not self.settings.final_sweep
        return swept and self.episodes == self.settings.episodes


def computed_note(subject: str, sweeps: Sequence[FinalSweep]) -> str:
    before = listing([f"{sweep.blunders_before:,}" for sweep in sweeps], len(sweeps) + 2)
    after = listing(list(dict.fromkeys(f"{sweep.blunders_after:,}" for sweep in sweeps)))
    if not any(sweep.blunders_before or sweep.blunders_after for sweep in sweeps):
        return (
            f"{subject} had 0 blunders when learning ended. The last values were computed, not "
            "learned: a final sweep, which is backward induction, followed."
        )
    return (
        f"{subject} had {before} blunder{'s' * (before != '1')} when learning ended. The rest was "
        f"computed, not learned: a final sweep, which is backward induction, left {after}."
    )


def divergence_note(name: str, values: Floats, limit: float) -> list[str]:
    """`limit` is the most that any sum of rewards can come to."""
    largest = max(-values.min(initial=0), values.max(initial=0))
    if largest <= 10 * limit:
        return []
    return [
        f"{name} diverged: its values reach {largest:.3g}, but no return can exceed {limit:.3g}."
    ]


class Agent(Player, Shown, view="selfplay.show.training:AgentView"):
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
        if training.episodes < settings.episodes:
            notes.append(f"was saved after {training.episodes:,} of {settings.episodes:,} episodes")
        elif not training.finished:
            notes.append("was saved before the end of its final sweep")
        return self.caveats + self.divergence + [f"{self.name} {note}." for note in notes]

    @property
    def caveats(self) -> list[str]:
        return [computed_note(self.name, [self.training.sweep])] if self.training.sweep else []

    @property
    def divergence(self) -> list[str]:
        """A note, if its values are far beyond any return."""
        return []

    def gets_value(self, seats: tuple[int, ...]) -> Bools:
        value_to_x = passes.value_to_x(self.game) if self.history.exact else 0
        return self.history.gets_value(seats, value_to_x)

    def unbeatable_between(self, seats: tuple[int, ...]) -> tuple[int, int | None]:
        """From when learning alone kept it unbeatable or, where one seat must lose, got it the
        game's value. That is known only between two measurements; None is never."""
        episodes = self.history.episodes.tolist()
        measured = holds_from(episodes, self.gets_value(seats))
        return earliest(episodes, measured), measured

    @property
    def unbeatable_from(self) -> int | None:
        return self.unbeatable_between(self.seats)[1]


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
