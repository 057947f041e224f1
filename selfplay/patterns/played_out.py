"""A game that is too large to list, as a task of the learning loop, and the rivals that play it."""

from typing import NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.jit import compiled_methods, inlined, kernel
from selfplay.game.bit_rules import BitRules, count_cells, first_cell, with_mark
from selfplay.game.rules import MOST_CELLS, Game
from selfplay.learning.exploration import share_among_best
from selfplay.patterns.network import Network, score_moves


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
