"""A learner on pattern tables. It shares each batch of games among threads, and then each seat's
weights. Each game has its own random numbers, so any number of threads gives the same tables."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from selfplay.engine.compiled import MOST_MOVES, CompiledGame
from selfplay.engine.game import Graph
from selfplay.engine.marks_graph import MarksGraph
from selfplay.engine.shapes import Shape
from selfplay.learning.algorithms import Algorithm
from selfplay.learning.dice import Dice
from selfplay.learning.learner import Learner
from selfplay.learning.listed import GraphTask
from selfplay.learning.loop_state import LoopSettings, Matches, Notes, Q, Starts
from selfplay.learning.settings import Settings
from selfplay.patterns.features import Ledger, PatternFeatures, apply_ledger
from selfplay.patterns.network import lay_out
from selfplay.patterns.played_out import PlayedOutTask
from selfplay.patterns.tables import PatternTables

_LARGEST_BATCH, _MOST_WORDS_IN_A_LEDGER = 1000, 50_000_000
_BATCHES_SO_FAR = 50
"""A batch is at most this part of the games before it, so that its weights are never far behind."""
_LEAST_SHARE = 20
"""Fewer games than this are not worth waking a thread for."""


class _Hand(NamedTuple):
    """What one thread plays with."""

    task: Any
    features: PatternFeatures
    notes: Notes
    dice: Dice


class PatternLearner(Learner):
    def __init__(
        self,
        game: CompiledGame,
        listed: tuple[Graph, GraphTask] | None,
        shapes: tuple[Shape, ...],
        algorithm: Algorithm,
        settings: Settings,
        seed: list[int],
        workers: int,
    ) -> None:
        """A game that is `listed` is played on its graph, where any player can be a rival."""
        self.game, self.shapes = game, shapes
        network, slots = lay_out(game, shapes, settings.symmetry)
        size = 1 + algorithm.own_tables, 2, slots
        weights, errors = np.zeros(size, np.int32), np.zeros((*size, 2), np.float32)
        plies, words = 2 * game.longest + 2, len(network.shown)
        pages = min(_LARGEST_BATCH, _MOST_WORDS_IN_A_LEDGER // (plies * words))
        learning = weights, errors, np.zeros(2, bool), Ledger.blank(pages, plies, words, size[0])
        places: Any = None
        if listed and isinstance(graph := listed[0], MarksGraph):
            places = graph.words(), graph.cell

        def new_hand() -> tuple[Any, PatternFeatures]:
            task: Any = listed[1] if listed else PlayedOutTask.of(game, game.longest + plies)
            states, moves = places or (task.states, task.listed)
            seeing = network.for_one_thread(game.compiled(hasty=True))
            page = np.zeros(1, np.int64)
            return task, PatternFeatures(states, moves, seeing, settings.rewards, *learning, page)

        super().__init__(*new_hand(), algorithm, settings, seed, MOST_MOVES, game.longest)
        self._hands = [_Hand(self.task, self.features, self._notes, Dice.for_each_episode(seed))]
        self._hands += [
            _Hand(*new_hand(), self._new_notes(), Dice.for_each_episode(seed))
            for _ in range(min(workers, pages // _LEAST_SHARE) - 1)
        ]
        self._helpers = ThreadPoolExecutor(len(self._hands), "selfplay")
        self._waiting = 0
        """How many of the latest episodes are still in the ledger."""

    def tables(self) -> PatternTables:
        settings, weights = self.settings, self.features.weights[Q].copy()
        return PatternTables(self.game, self.shapes, settings.symmetry, weights, settings.rewards)

    def play(
        self, matches: Matches, starts: Starts, until: int, greedily: LoopSettings | None = None
    ) -> None:
        if until == 0:  # Nothing is played, but all is compiled.
            self._share_games(self._hands, matches, starts, 0, 0)
            apply_ledger(self.features, 0, 0, 0)
        while self.episodes < until:
            # A batch ends at the same episode, wherever the pauses fall.
            begun = self.episodes - self._waiting
            end = begun + min(1 + begun // _BATCHES_SO_FAR, len(self.features.ledger.plies))
            self._share_games(self._hands, matches, starts, self.episodes, min(end, until))
            self.episodes = min(end, until)
            self._waiting = self.episodes - begun
            if self.episodes == end:
                self.settle()

    def settle(self) -> None:
        """Apply the ledger. Each seat has weights of its own, so two threads can share that."""
        seats = np.flatnonzero(~self.features.resting).tolist()
        batch = self.episodes - self._waiting, self.episodes
        hands = self._hands[: 1 + (self._waiting >= _LEAST_SHARE)]

        def apply(number: int) -> None:
            for seat in seats[number :: len(hands)]:
                apply_ledger(hands[number].features, seat, *batch)

        self._on_threads(apply, len(hands))
        self._waiting = 0

    def watch(self, matches: Matches, starts: Starts, games: int) -> None:
        """Have rivals play each other, with random numbers that learning does not use."""
        seed = [*self._seed, self.episodes, 1]
        hands = [hand._replace(dice=Dice.for_each_episode(seed)) for hand in self._hands]
        self._share_games(hands, matches, starts, 0, games)

    def _share_games(
        self, hands: list[_Hand], matches: Matches, starts: Starts, first: int, last: int
    ) -> None:
        hands = hands[: max(1, (last - first) // _LEAST_SHARE)]
        # The first hand gets the last games, since a trace is read from its notes.
        limits = [first + (last - first) * part // len(hands) for part in range(len(hands) + 1)]
        shares = list(pairwise(limits))[::-1]
        results = np.zeros((len(hands), *matches.results.shape), int)

        def play(number: int) -> None:
            task, features, notes, dice = hands[number]
            rivals = matches.rivals.for_one_thread(task, dice)
            own = matches._replace(rivals=rivals, results=results[number])
            self._run(task, features, self.method, notes, own, starts, dice, shares[number])

        with self.game.explaining_faults():
            self._on_threads(play, len(hands))
        matches.results[:] += results.sum(axis=0)

    def _on_threads(self, job: Callable[[int], None], count: int) -> None:
        others = [self._helpers.submit(job, number) for number in range(1, count)]
        try:
            job(0)
        finally:
            wait(others)  # So that a fault is explained in peace.
        for other in others:
            other.result()
