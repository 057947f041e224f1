"""A task whose states are all listed, such as a small game or any finite MDP, and its rivals.

The loop knows a task, its features and its rivals only by the methods below. States and moves are
numbers. Index arrays are unsigned, which spares the compiled code its tests for negative indices.
What is read from them is widened to int64, so that arithmetic on it cannot wrap.
"""

from typing import NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.jit import compiled_methods

_ONE_OVER = np.array([0.0, *(1 / ties for ties in range(1, 17))], np.float32)


@compiled_methods
class GraphTask(NamedTuple):
    """State `s` has the moves `first_move[s]` up to `first_move[s + 1]`; with none, it is final.

    There are two seats. An MDP fits by giving the second to chance.
    """

    first_move: Ints
    seat: Ints
    successor: Ints
    reward: Floats
    """What each move pays seat 0."""
    ending: Ints
    """For each final state: +1 if seat 0 has won, -1 if it has lost, else 0."""

    def begin(self, start: Ints) -> int:
        return int(start[0])

    def moves(self, state: int) -> tuple[int, int]:
        """The first of the state's moves, and how many it has."""
        first, last = np.int64(self.first_move[state]), np.int64(self.first_move[state + 1])
        return int(first), int(last - first)

    def seat_to_move(self, state: int) -> int:
        return int(np.int64(self.seat[state]))

    def play(self, state: int, move: int) -> tuple[int, float]:
        """The next state, and the reward."""
        return int(np.int64(self.successor[move])), self.reward[move]

    def result(self, state: int) -> int:
        return int(np.int64(self.ending[state]))


@compiled_methods
class Policies(NamedTuple):
    """Rivals that do not learn. Each is a row, with an entry for every move."""

    greedy: Ints
    """The first rows, in a byte a move: 0 if it is not played, else among how many it ties."""
    fixed: Floats
    """The other rows: probabilities."""

    def fill_chances(self, row: int, state: int, first: int, chances: Floats) -> None:
        """Fill `chances` with those of the moves from `first` on."""
        if row < len(self.greedy):
            for action in range(len(chances)):
                chances[action] = _ONE_OVER[self.greedy[row, first + action]]
        else:
            for action in range(len(chances)):
                chances[action] = self.fixed[row - len(self.greedy), first + action]
