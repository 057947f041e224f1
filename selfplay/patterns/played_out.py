"""A game that is too large to list, as the learning loop sees it: a task, and its rivals."""

from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.jit import compiled_methods
from selfplay.engine.compiled import MOST_MOVES, CompiledGame, copy_state
from selfplay.learning.exploration import share_among_best
from selfplay.patterns.network import Network, score_moves


@compiled_methods
class PlayedOutTask(NamedTuple):
    """Has the methods of `GraphTask`, but holds only the game that is being played.

    State `p` is the position after `p` plies. Its moves follow those of the state before.
    """

    rules: Any
    states: Ints
    first_move: Ints
    listed: Ints

    @staticmethod
    def of(game: CompiledGame, plies: int) -> "PlayedOutTask":
        states = np.zeros((plies + 1, len(game.words(game.start))), np.int64)
        listed = np.zeros(len(states) * MOST_MOVES, np.int64)
        return PlayedOutTask(game.compiled(hasty=True), states, np.zeros(plies + 2, int), listed)

    def begin(self, start: Ints) -> int:
        copy_state(start[:-1], self.states[0])
        return self.arrive(0)

    def arrive(self, state: int) -> int:
        first = self.first_move[state]
        count = self.rules.list_moves(self.states[state], self.listed[first:])
        self.first_move[state + 1] = first + count
        return state

    def moves(self, state: int) -> tuple[int, int]:
        first = int(self.first_move[state])
        return first, int(self.first_move[state + 1]) - first

    def seat_to_move(self, state: int) -> int:
        return int(self.rules.seat_of(self.states[state]))

    def play(self, state: int, move: int) -> tuple[int, float]:
        self.rules.advance(self.states[state], self.listed[move], self.states[state + 1])
        return self.arrive(state + 1), 0.0

    def result(self, state: int) -> int:
        """0 for a game that was cut off."""
        return 0 if self.moves(state)[1] else int(self.rules.paid(self.states[state]))


ON_WEIGHTS, HEURISTIC = 0, -1
"""How a rival chooses."""


@compiled_methods
class PlayedOutRivals(NamedTuple):
    """Has the methods of `Policies`. The last fields are working space, filled in for a thread."""

    rows: Ints
    """Each rival's weights, on which it is greedy..."""
    kinds: Ints
    """...unless this says otherwise."""
    network: Network
    states: Any = None
    listed: Any = None

    def fill_chances(self, row: int, state: int, first: int, chances: Floats) -> None:
        words, moves = self.states[state], self.listed[first:]
        if self.kinds[row] == ON_WEIGHTS:
            score_moves(self.network, self.rows[row], words, moves, chances)
        else:
            self.network.rules.mark_obvious(words, moves, chances)
        share_among_best(chances, 0.0, chances)

    def for_one_thread(self, task: Any, dice: Any) -> "PlayedOutRivals":
        network = self.network.for_one_thread(task.rules)
        return self._replace(network=network, states=task.states, listed=task.listed)
