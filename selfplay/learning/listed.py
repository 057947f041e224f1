"""A task whose states are all listed, such as a small game or any finite MDP; its table of values;
and its rivals.

The loop knows a task, its features and its rivals only by the methods below. States and moves are
numbers. Index arrays are unsigned, which spares the compiled code its tests for negative indices.
What is read from them is widened to int64, so that arithmetic on it cannot wrap.
"""

from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.jit import compiled_methods


@compiled_methods
class GraphTask(NamedTuple):
    """State `s` has the moves `first_move[s]` up to `first_move[s + 1]`; with none, it is final.

    There are two seats. An MDP fits by giving the second to chance.
    """

    first_move: Ints
    seat: Ints
    successor: Ints
    reward: Floats
    """What each move pays seat 0. Empty for a game, which pays only at its end."""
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
        return int(np.int64(self.successor[move])), self.reward[move] if len(self.reward) else 0.0

    def result(self, state: int) -> int:
        return int(np.int64(self.ending[state]))


@compiled_methods
class Policies(NamedTuple):
    """Rivals that do not learn. Each is a row, with an entry for every move."""

    greedy: Ints
    """The first rows, in a byte a move: 1 for those among which it picks evenly, else 0."""
    fixed: Floats
    """The other rows: probabilities."""

    def fill_chances(self, row: int, state: int, first: int, chances: Floats) -> None:
        """Fill `chances` with those of the moves from `first` on."""
        if row < len(self.greedy):
            ties = 0.0
            for action in range(len(chances)):
                chances[action] = self.greedy[row, first + action]
                ties += chances[action]
            share = np.float32(1 / ties)
            for action in range(len(chances)):
                chances[action] *= share
        else:
            for action in range(len(chances)):
                chances[action] = self.fixed[row - len(self.greedy), first + action]

    def for_one_thread(self, task: Any, dice: Any) -> "Policies":
        """These need no working space."""
        return self


@compiled_methods
class TableFeatures(NamedTuple):
    """The features of a plain table: the value of move `m` is held in the one slot `slot[m]`.

    Moves may share a slot. That is all there is to symmetry, to afterstates, and to learning V(s)
    in place of Q(s, a).
    """

    slot: Ints
    weights: Floats
    """By table and slot. Table 0 holds Q, and the others are the algorithm's own."""
    visits: Ints

    def read(self, table: int, state: int, first: int, values: Floats) -> None:
        """Fill `values` with those of the moves from `first` on."""
        for action in range(len(values)):
            values[action] = self.weights[table, self.slot[first + action]]

    def begin_episode(self, number: int, alpha: float) -> None:
        """Features that put off their changes are told of each episode..."""

    def take(self, step: Any, seat: int, values: Floats, were_read: bool) -> None:
        """...and of each step, with the move's value in each table, if those `were_read`."""

    def entry(self, table: int, step: Any) -> float:
        """The value of the step's move."""
        return float(self.weights[table, self.slot[step.move]])

    def add(self, table: int, step: Any, change: float) -> None:
        self.weights[table, self.slot[step.move]] += change

    def count_visits(self, move: int, more: int) -> int:
        """Add `more` to the move's visits, and return them."""
        self.visits[self.slot[move]] += more
        return int(self.visits[self.slot[move]])

    def share_a_value(self, move: int, other: int) -> bool:
        return bool(self.slot[move] == self.slot[other])

    def learned(self) -> tuple[Bools, dict[str, Floats | Ints]]:
        """For checkpoints: which slots have changed, and the arrays kept per slot."""
        return self.visits > 0, {"values": self.weights, "visits": self.visits}
