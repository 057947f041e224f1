"""Who gets a learner's next games. By default it meets more often those that trouble it, which
is prioritised fictitious self-play.

Matchmaking sees the results of the games played, and nothing else.
"""

from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from selfplay.game.rules import X
from selfplay.learning.loop_state import LEARNER, Matches
from selfplay.players.agent import Record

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
        self._lineups = np.array(
            [
                (LEARNER, opponent.row) if seat == X else (opponent.row, LEARNER)
                for seat in seats
                for opponent in opponents
            ]
        )
        self._noise = np.array([each.noise[seat] for seat in seats for each in opponents])
        self._learner_is_x = self._lineups[:, :1] == LEARNER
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
        results = np.zeros((len(self._lineups), 3), np.int64)
        return Matches(rivals, self._lineups, self._noise, order, results)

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
