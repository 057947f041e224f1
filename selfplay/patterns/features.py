"""A game that is too large to list, as the learning loop sees it: a task, its rivals, and pattern
tables as features."""

import math
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.jit import compiled_methods, inlined, kernel
from selfplay.engine.bit_rules import BitRules, count_cells, first_cell, widened, with_mark
from selfplay.engine.k_in_a_row import MOST_CELLS, Game
from selfplay.learning.exploration import share_among_best
from selfplay.patterns.network import UNIT, Network, look_at, score_moves


@compiled_methods
class PlayedOutTask(NamedTuple):
    """Has the methods of `GraphTask`, but holds only the game that is being played.

    State `p` is the position after `p` plies, and its moves are numbered from `p × MOST_CELLS`.
    """

    rules: BitRules
    x_marks: Ints
    o_marks: Ints
    move_count: Ints
    cell: Ints

    def begin(self, start: Ints) -> int:
        return _arrive(self, start[0], start[1])

    def moves(self, state: int) -> tuple[int, int]:
        return state * MOST_CELLS, int(self.move_count[state])

    def seat_to_move(self, state: int) -> int:
        return state & 1

    def play(self, state: int, move: int) -> tuple[int, float]:
        after = with_mark(self.x_marks[state], self.o_marks[state], state & 1, self.cell[move])
        return _arrive(self, *after), 0.0

    def result(self, state: int) -> int:
        return int(self.rules.outcome(self.x_marks[state], self.o_marks[state]))


def new_task(game: Game) -> PlayedOutTask:
    x_marks, o_marks, move_count = np.zeros((3, game.cells + 1), np.int64)
    cell = np.zeros((game.cells + 1) * MOST_CELLS, np.int64)
    return PlayedOutTask(game.rules, x_marks, o_marks, move_count, cell)


@kernel
def _arrive(task: PlayedOutTask, x_marks: int, o_marks: int) -> int:
    ply = count_cells(x_marks | o_marks)
    task.x_marks[ply], task.o_marks[ply] = x_marks, o_marks
    legal = task.rules.legal_cells(x_marks, o_marks)
    task.move_count[ply] = list_cells(legal, task.cell[ply * MOST_CELLS :])
    return ply


@inlined
def list_cells(cells: int, listed: Ints) -> int:
    """Write the members of a set of cells into `listed`, and return how many there are."""
    count = count_cells(cells)
    for place in range(count):
        listed[place] = first_cell(cells)
        cells &= cells - 1
    return count


@compiled_methods
class FrozenNetworks(NamedTuple):
    """Has the methods of `Policies`. A rival is a row of weights, on which it is greedy."""

    rows: Ints
    heuristic_row: int
    """The row, if any, that stands for the heuristic player."""
    network: Network
    task: PlayedOutTask

    def fill_chances(self, row: int, state: int, first: int, chances: Floats) -> None:
        x_marks, o_marks = self.task.x_marks[state], self.task.o_marks[state]
        cells = self.task.cell[first:]
        if row == self.heuristic_row:
            own, other = (o_marks, x_marks) if state & 1 else (x_marks, o_marks)
            obvious = self.task.rules.obvious_cells(own, other)
            for action in range(len(chances)):
                chances[action] = obvious >> cells[action] & 1
        else:
            score_moves(self.network, self.rows[row], x_marks, o_marks, cells, chances)
        share_among_best(chances, 0.0, chances)


_BOOST = 4
"""tanh is flat near a win or a loss, so there the sum must move further than the value should."""
_LEAST_RATE = 0.15
"""The share of α that is left to a weight whose errors cancel out."""
_MOST_WEIGHT = 64 * UNIT


@inlined
def value_of(score: float, rewards: tuple[float, float, float]) -> float:
    """The score through tanh, stretched from a loss to a win. Only ±∞ reaches those."""
    win, _, loss = rewards
    if math.isinf(score):
        return win if score > 0 else loss
    score = min(max(score, -15.0), 15.0)
    return loss + (win - loss) / (1 + math.exp(-2 * score))  # (1 + tanh) / 2, but quicker.


@compiled_methods
class PatternFeatures(NamedTuple):
    """Has the methods of `TableFeatures`. The first three arrays are the task's own."""

    x_marks: Ints
    o_marks: Ints
    cell: Ints
    network: Network
    rewards: tuple[float, float, float]
    weights: Ints
    """By table, seat and slot."""
    errors: Floats
    """For each weight, side by side: the sum of its past errors, and the sum of their sizes."""
    resting: Bools
    """The seats that have stopped learning."""
    owed: Floats
    """By table and ply: the change that is due to the board after that ply, in this episode..."""
    boards: Ints
    """...and that board's marks of X and of O."""

    def read(self, table: int, state: int, first: int, values: Floats) -> None:
        x_marks, o_marks = widened(self.x_marks[state]), widened(self.o_marks[state])
        score_moves(self.network, self.weights[table], x_marks, o_marks, self.cell[first:], values)
        last_cell = count_cells(self.network.rules.every_cell & ~(x_marks | o_marks)) == 1
        for action, score in enumerate(values):
            drawn = last_cell and math.isfinite(score)
            values[action] = self.rewards[1] if drawn else value_of(score, self.rewards)

    def add(self, table: int, state: int, move: int, change: float) -> None:
        """Changes wait for the end of the episode. Traces change each board many times, and
        sharing a change among its slots is the slow part."""
        x_marks, o_marks = widened(self.x_marks[state]), widened(self.o_marks[state])
        ply = count_cells(x_marks | o_marks)
        after = with_mark(x_marks, o_marks, ply & 1, widened(self.cell[move]))
        self.boards[ply, 0], self.boards[ply, 1] = after
        self.owed[table, ply] += change

    def end_episode(self) -> None:
        half_range = (self.rewards[0] - self.rewards[2]) / 2
        for table in range(len(self.owed)):
            for ply in range(len(self.boards) - 1, -1, -1):
                seat, change = ply & 1, self.owed[table, ply] / half_range
                if change != 0 and not self.resting[seat]:
                    look_at(self.network, self.boards[ply, 0], self.boards[ply, 1])
                    weights, errors = self.weights[table, seat], self.errors[table, seat]
                    _share_change(self.network.indices, weights, errors, change)
                self.owed[table, ply] = 0.0

    def count_visits(self, move: int, more: int) -> int:
        return 1  # Positions hardly ever recur, so none are counted.

    def share_a_value(self, move: int, other: int) -> bool:
        return False  # No board comes twice in one game.

    def learned(self) -> tuple[Bools, dict[str, Floats | Ints]]:
        errors = np.moveaxis(self.errors, -1, 0)
        return np.asarray(errors.any(axis=(0, 1, 2))), {"values": self.weights, "errors": errors}


@kernel
def _share_change(slots: Ints, weights: Ints, errors: Floats, change: float) -> None:
    """Share `change` among a board's slots, each by its *temporal coherence*: a weight whose errors
    have agreed is still on its way and takes a full step, and the others take less."""
    error, size = np.float32(change), np.float32(abs(change) + 1e-30)
    share = np.float32(_BOOST * change * UNIT / len(slots))
    least, more = share * np.float32(_LEAST_RATE), share * np.float32(1 - _LEAST_RATE)
    for index in slots:
        slot = np.uint32(index)
        errors[slot, 0] += error
        errors[slot, 1] += size
        coherence = errors[slot, 0] / errors[slot, 1]  # ±1 if all agreed, near 0 if they cancel.
        weight = weights[slot] + int(least + more * coherence * coherence)
        weights[slot] = min(max(weight, -_MOST_WEIGHT), _MOST_WEIGHT)
