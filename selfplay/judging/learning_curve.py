"""Exact learning curves for a loop that the user wrote."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from grid._support.errors import InputError, require_whole
from grid._support.shown import Shown
from selfplay.engine import passes
from selfplay.engine.lookup import GameLike, find_game
from selfplay.players.agent import MEASURES, History
from selfplay.players.lookup import PlayerLike, opened_players
from selfplay.players.player import Player, graph_for, is_exact
from selfplay.players.saved_table import read_player
from selfplay.tables.options import PlayerKeywords, PlayerOptions

_GROWTH = 1.3
_ENOUGH_TO_READ = 300
"""With this many learned values, a table's content settles its coding."""


class LearningCurve(Shown, view="selfplay.show.curves:LearningCurveView"):
    """Call `record(q)` after each episode. Now and then it measures the greedy policy exactly:
    its odds against random, and its blunders.

    That is `every` so many episodes, or by default at intervals that grow.
    """

    def __init__(
        self,
        name: str = "my learner",
        *,
        every: int | None = None,
        game: GameLike = "3x3x3",
        misere: bool = False,
        **options: Unpack[PlayerKeywords],
    ) -> None:
        if every is not None:
            require_whole("every", every, 1, 10**12)
        self.name, self.game = name, find_game(game, misere)
        self.seats: tuple[int, ...] = ()
        self._every, self._options = every, PlayerOptions(**options, keep_faults=True)
        self._episode, self._due = 0, every or 10
        self._points: dict[int, list[tuple[float, ...]]] = {}
        # A young table may fit several codings, so copies wait until an older one has settled it.
        self._waiting: dict[int, Any] = {}
        self._is_settled = False

    def record(self, player: PlayerLike) -> None:
        """Count one episode. `player` is a table in any form, or a function of a board."""
        self._episode += 1
        if self._episode < self._due:
            return
        self._due = self._episode + (self._every or round(self._episode * (_GROWTH - 1)))
        if isinstance(player, Mapping | np.ndarray) and not self._is_settled:
            self._waiting[self._episode] = copy.deepcopy(player)
            with suppress(InputError):  # If it lasts, the error comes when the curve is read.
                self._settle(_ENOUGH_TO_READ)
        else:
            with opened_players([player], self.game, False, self._options) as (found,):
                self._measure(self._episode, found)

    @property
    def history(self) -> History:
        if self._waiting:
            self._settle(0)
        episodes = sorted(self._points)
        measures = np.array([self._points[episode] for episode in episodes])
        return History(np.array(episodes, int), measures.reshape(-1, 2, len(MEASURES)))

    def _settle(self, fewest_values: int) -> None:
        newest = read_player(self._waiting[max(self._waiting)], self.game, self._options)
        learned = np.unique(newest.table.values, return_counts=True)[1]
        if learned.sum() - learned.max() < fewest_values:
            return
        options = replace(self._options, **newest.reading.options)
        for episode, table in sorted(self._waiting.items()):
            with suppress(InputError):  # An empty table gives no point.
                self._measure(episode, read_player(table, self.game, options))
        self._waiting.clear()
        if fewest_values:
            self._options, self._is_settled = options, True

    def _measure(self, episode: int, player: Player) -> None:
        if not is_exact(player):
            raise InputError(f"{player.name} cannot be measured exactly; record its table")
        graph = graph_for(player)
        policy, self.seats = player.policy(graph), player.seats
        self._points[episode] = passes.curve_point(graph, policy)
