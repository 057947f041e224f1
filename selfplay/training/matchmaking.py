"""Who is in a league, and who gets a learner's next games. By default it meets more often those
that trouble it, which is prioritised fictitious self-play.

Matchmaking sees the results of the games played, and nothing else.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from selfplay.engine.game import Rules, X
from selfplay.learning.loop_state import LEARNER, RANDOM, Matches
from selfplay.learning.schedules import parse_schedule
from selfplay.players.agent import Record
from selfplay.players.built_in import BuiltInPlayer
from selfplay.training.plan import LEAGUE, SELF, Plan
from selfplay.training.world_arena import CHANCE_ROW

_FOCUS = 4
"""An opponent's priority is its recent score against the learner, to this power."""
_MEMORY = 0.5
"""How much a round's results still count one round later."""
_EVENLY_SPREAD = np.arange(1, 378) * (np.sqrt(5) - 1) / 2 % 1
"""Golden-ratio points: any stretch of them covers 0 to 1 evenly, so opponents interleave."""


class Opponent(NamedTuple):
    name: str
    row: int
    """Its row among the frozen rivals, or RANDOM, or LEARNER for the learner itself."""
    noise: tuple[float, float] = (0.0, 0.0)
    """How often it moves at random when the learner is X, and O."""
    share: float | None = None
    """A fixed share of the games. Opponents without one divide what is left."""
    joins: int = 0
    """The round from which it can be met."""
    is_self_play: bool = False
    """Whether it takes the scheduled part of what is left, before that is divided."""


class Matchmaker:
    """Arranges one learner's games, a round at a time. Arrays are by seat, then opponent."""

    def __init__(self, opponents: list[Opponent], seats: tuple[int, ...], method: str) -> None:
        self._opponents = opponents
        self._focus = _FOCUS if method == "prioritised" else 0
        self._players = np.array(
            [
                (LEARNER, opponent.row) if seat == X else (opponent.row, LEARNER)
                for seat in seats
                for opponent in opponents
            ]
        )
        self._noise = np.array([each.noise[seat] for seat in seats for each in opponents])
        self._learner_is_x = self._players[:, :1] == LEARNER
        self._fixed = np.array([each.share or 0.0 for each in opponents])
        self._joins = np.array([each.joins if each.share is None else np.inf for each in opponents])
        self._is_self_play = np.array([each.is_self_play for each in opponents])
        self.results: Ints = np.zeros((len(seats), len(opponents), 3), np.int64)
        """The learner's wins, draws and losses."""
        self.recent: Floats = np.zeros(self.results.shape)

    def shares(self, round_: int, self_play: float) -> Floats:
        """The share of each seat's next games that each opponent gets."""
        # The opponent's recent score. One imagined draw makes a stranger count as level.
        wins, draws, losses = np.moveaxis(self.recent, -1, 0)
        trouble = (losses + (draws + 1) / 2) / (wins + draws + losses + 1)
        priority = trouble**self._focus * (self._joins <= round_)
        priority /= np.maximum(priority.sum(axis=1, keepdims=True), 1e-300)
        league = self_play * self._is_self_play + (1 - self_play) * priority
        return np.asarray(self._fixed + (1 - self._fixed.sum()) * league)

    def next_matches(self, rivals: Any, round_: int, self_play: float) -> Matches:
        limits = self.shares(round_, self_play).cumsum()
        return self._matches(rivals, limits.searchsorted(_EVENLY_SPREAD * limits[-1]))

    def matches_against(self, name: str, rivals: Any) -> Matches:
        names = [opponent.name for opponent in self._opponents]
        return self._matches(rivals, np.array([names.index(name)], np.int64))

    def _matches(self, rivals: Any, order: Ints) -> Matches:
        results = np.zeros((len(self._players), 3), np.int64)
        return Matches(rivals, self._players, self._noise, order, results)

    def record(self, matches: Matches) -> None:
        results = np.where(self._learner_is_x, matches.results, matches.results[:, ::-1])
        results = results.reshape(self.results.shape)
        self.results += results
        self.recent = _MEMORY * self.recent + results

    def records(self) -> dict[str, Record]:
        """The learner's wins, draws and losses so far, by opponent's name."""
        totals = {opponent.name: np.zeros(3, np.int64) for opponent in self._opponents}
        for opponent, results in zip(self._opponents, self.results.sum(axis=0), strict=True):
            totals[opponent.name] += results
        return {name: Record(*results.tolist()) for name, results in totals.items()}


# Who is in a league, and which row of the frozen rivals each one has. The rows are: each learner as
# the round began; each learner's snapshots; each learner's exploiter; then the fixed players.


FINAL_SWEEP = "final sweep"
_EXPLOITER_SHARE = 0.5
_RECENT_SNAPSHOTS, _HISTORY_SNAPSHOTS = 2, 8
_SNAPSHOT_EVERY = 5
"""In rounds."""


class Roster:
    def __init__(self, plan: Plan, rounds: int) -> None:
        self._plan, self._size = plan, len(plan.learners)
        all_settings = [settings for _, settings in plan.learners]
        self._history_every = max(_SNAPSHOT_EVERY, math.ceil(rounds / _HISTORY_SNAPSHOTS))
        self._snapshots, self._every = _RECENT_SNAPSHOTS, _SNAPSHOT_EVERY
        if any(settings.matchmaking == "uniform" for settings in all_settings):
            self._snapshots, self._every = _HISTORY_SNAPSHOTS, self._history_every
        listed = isinstance(plan.task, Rules) and plan.task.enumerable
        self.has_exploiters = listed and any(settings.exploiter for settings in all_settings)
        self._rows_each = (1 + self._snapshots + self.has_exploiters) * plan.in_league
        self.learning_rows = self._size * self._rows_each
        self.needs_both_seats = any(isinstance(each.who, str) for each in plan.against)

    def current_row(self, index: int) -> int:
        return index

    def _snapshot_row(self, index: int, turn: int) -> int:
        return self._size * (1 + turn) + index

    def exploiter_row(self, index: int) -> int:
        return self._snapshot_row(index, self._snapshots)

    def rows_of(self, index: int) -> range:
        return range(index, self.learning_rows, self._size)

    def is_historic(self, rounds_played: int) -> bool:
        """Whether to keep the learners as files now: after each of the first rounds, where most
        changes, and then at even steps."""
        return rounds_played < _SNAPSHOT_EVERY or rounds_played % self._history_every == 0

    def rows_to_refresh(self, index: int, rounds_played: int) -> list[int]:
        """The rows that take a copy of that learner now. Snapshots replace each other in turn."""
        if not self._plan.in_league:
            return []
        turn, since = divmod(rounds_played, self._every)
        snapshot = [] if since else [self._snapshot_row(index, turn % self._snapshots)]
        return [self.current_row(index), *snapshot]

    def opponents(self, index: int) -> list[Opponent]:
        if not self._plan.against:
            return [Opponent("chance", CHANCE_ROW, share=1.0)]
        opponents, row = [], self.learning_rows
        for each in self._plan.against:
            if each.who == LEAGUE:
                opponents += self._league(index, each.share or 0.0)
            elif each.who == SELF:
                opponents.append(Opponent(SELF, LEARNER, share=each.share))
            else:
                is_random = isinstance(each.who, BuiltInPlayer) and each.name == "random"
                opponents.append(
                    Opponent(each.name, RANDOM if is_random else row, share=each.share)
                )
                row += 1
        if self._plan.learners[index][1].final_sweep:
            opponents.append(Opponent(FINAL_SWEEP, LEARNER, share=0.0))
        return opponents

    def _league(self, index: int, share: float) -> list[Opponent]:
        _, settings = self._plan.learners[index]
        noise, latest_only = (settings.o_noise, settings.x_noise), settings.matchmaking == "latest"
        opponents = [] if latest_only else [Opponent("random", RANDOM)]
        for other, (algorithm, _) in enumerate(self._plan.learners):
            name = SELF if other == index else algorithm.name
            opponents.append(Opponent(name, self.current_row(other), noise))
        for other in range(0 if latest_only else self._size):
            for turn in range(self._snapshots):
                # The row of turn 0 is first filled after a whole cycle.
                taken_in = self._every * (turn or self._snapshots)
                joins = taken_in if self._snapshots == _HISTORY_SNAPSHOTS else 0
                opponents.append(
                    Opponent("snapshots", self._snapshot_row(other, turn), noise, joins=joins)
                )
        if settings.exploiter and self.has_exploiters:
            row = self.exploiter_row(index)
            opponents.append(Opponent("exploiter", row, share=share * _EXPLOITER_SHARE))
        self_play = parse_schedule("self-play", settings.self_play, settings.episodes)
        if self_play.start > 0 or self_play.end > 0:
            opponents.append(Opponent(SELF, LEARNER, share=0.0, is_self_play=True))
        return opponents
