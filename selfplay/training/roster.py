"""Who is in a league, and which row of the frozen rivals each one has.

The rows are: each learner as the round began; each learner's snapshots; each learner's exploiter;
then the fixed players.
"""

import math

from selfplay.game.rules import Game
from selfplay.learning.loop_state import LEARNER, RANDOM
from selfplay.learning.schedules import parse_schedule
from selfplay.players.built_in import BuiltInPlayer
from selfplay.training.arenas.world import CHANCE_ROW
from selfplay.training.matchmaking import Opponent
from selfplay.training.opponents import LEAGUE, SELF
from selfplay.training.plan import Plan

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
        listed = isinstance(plan.task, Game) and plan.task.enumerable
        self._exploiters = listed and any(settings.exploiter for settings in all_settings)
        self._rows_each = (1 + self._snapshots + self._exploiters) * plan.in_league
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
        if settings.exploiter and self._exploiters:
            row = self.exploiter_row(index)
            opponents.append(Opponent("exploiter", row, share=share * _EXPLOITER_SHARE))
        self_play = parse_schedule("self-play", settings.self_play, settings.episodes)
        if self_play.start > 0 or self_play.end > 0:
            opponents.append(Opponent(SELF, LEARNER, share=0.0, is_self_play=True))
        return opponents
