"""The rules of k in a row, written once. They run as plain Python, on arrays, and compiled.

A set of cells is a whole number with bit `c` set for cell `c`. Shifting it right by the step of a
direction moves every cell one place back along that direction, so one `&` tests all lines at once.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.jit import compiled_methods, inlined
from selfplay.engine.compiled import DRAWN

Cells: TypeAlias = Any
"""One set of cells, or an array of them."""
Marks: TypeAlias = tuple[int, int]
"""A board: the cells of X, and those of O."""


@compiled_methods
class BitRules(NamedTuple):
    k: int
    steps: tuple[int, ...]
    """How many cells further on the next cell is: across, down, and on each diagonal."""
    line_starts: tuple[int, ...]
    """For each direction, the cells from which a whole line fits on the board."""
    every_cell: int
    floor: int
    """The cells that need no mark below them: all of them or, under gravity, the bottom row."""
    step_down: int
    line_pays: int
    """To the seat that makes it: +1, or -1 under misère."""

    def open_cells(self, taken: Cells) -> Cells:
        """Where a mark can go, if the game is still on."""
        supported = self.floor | (taken >> self.step_down)
        return supported & ~taken & self.every_cell

    def lines_in(self, marks: Cells) -> Cells:
        """The first cell of each line that `marks` hold; 0 if they hold none."""
        found = 0
        for direction in range(4):
            starts = self.line_starts[direction]
            for place in range(self.k):
                starts = starts & (marks >> place * self.steps[direction])
            found = found | starts
        return found

    def outcome(self, x_marks: Cells, o_marks: Cells) -> Cells:
        """What a board pays X: +1, -1, or 0 where neither seat has a line."""
        pays = self.line_pays
        return pays * (self.lines_in(x_marks) != 0) - pays * (self.lines_in(o_marks) != 0)

    def legal_cells(self, x_marks: Cells, o_marks: Cells) -> Cells:
        """The open cells, or none once a line is made."""
        return self.open_cells(x_marks | o_marks) * (self.outcome(x_marks, o_marks) == 0)

    def completing_cells(self, marks: Cells) -> Cells:
        """The cells, open or not, where one more mark would make a line of `marks`."""
        cells = 0
        for direction in range(4):
            step = self.steps[direction]
            no_gap, one_gap = self.line_starts[direction], 0
            for place in range(self.k):
                marked = marks >> place * step
                no_gap, one_gap = no_gap & marked, (one_gap & marked) | (no_gap & ~marked)
            for place in range(self.k):
                cells = cells | one_gap << place * step
        return cells & ~marks

    def obvious_cells(self, own_marks: Cells, other_marks: Cells) -> Cells:
        """Win, else block, else any move. Where a line loses: any move that makes none."""
        legal = self.open_cells(own_marks | other_marks)
        best = legal & self.completing_cells(own_marks)
        if self.line_pays < 0:
            best = legal & ~best
        else:
            blocking = legal & self.completing_cells(other_marks)
            both = best & blocking
            best = both | best * (both == 0) | blocking * (best == 0)
        return best | legal * (best == 0)

    # The rest makes these `CompiledRules`. A state's two words are the marks of X and of O. Place
    # `2 × cell + seat` has the digit 1 if that seat has marked that cell.

    def seat_of(self, state: Ints) -> int:
        return count_cells(state[0] | state[1]) & 1

    def list_moves(self, state: Ints, moves: Ints) -> int:
        return list_cells(self.legal_cells(state[0], state[1]), moves)

    def advance(self, state: Ints, move: int, after: Ints) -> None:
        after[0], after[1] = with_mark(state[0], state[1], self.seat_of(state), widened(move))

    def paid(self, state: Ints) -> int:
        return int(self.outcome(state[0], state[1]))

    def differences(self, before: Ints, after: Ints, places: Ints, steps: Ints) -> int:
        count = 0
        for seat in range(2):
            changed = before[seat] ^ after[seat]
            while changed:
                cell = first_cell(changed)
                places[count], steps[count] = 2 * cell + seat, 1 if after[seat] >> cell & 1 else -1
                changed &= changed - 1
                count += 1
        return count

    def changes(self, state: Ints, move: int, places: Ints, steps: Ints) -> int:
        places[0], steps[0] = 2 * widened(move) + self.seat_of(state), 1
        return 1

    def mark_endings(self, state: Ints, moves: Ints, scores: Floats) -> None:
        making_a_line = self.completing_cells(state[self.seat_of(state)])
        is_last = self.plies_left(state) == 1
        for action in range(len(scores)):
            if making_a_line >> widened(moves[action]) & 1:
                scores[action] = self.line_pays * math.inf
            elif is_last:
                scores[action] = DRAWN

    def mark_obvious(self, state: Ints, moves: Ints, marks: Floats) -> None:
        seat = self.seat_of(state)
        obvious = self.obvious_cells(state[seat], state[1 - seat])
        for action in range(len(marks)):
            marks[action] = obvious >> moves[action] & 1

    def worth_searching(self, state: Ints, moves: Ints) -> tuple[int, int]:
        """Only the moves that do not lose at once. So a search never meets a board with a line."""
        seat, legal = self.seat_of(state), self.open_cells(state[0] | state[1])
        own_win, completing = 1 - 2 * seat, legal & self.completing_cells(state[seat])
        if legal == 0 or (completing and self.line_pays > 0):
            return 0, own_win * (legal != 0)
        if self.line_pays < 0:
            return list_cells(legal & ~completing, moves), -own_win
        threats = self.completing_cells(state[1 - seat])
        to_block, under_a_threat = legal & threats, (threats & ~self.floor) << self.step_down
        holding = (to_block or legal) & ~under_a_threat if count_cells(to_block) < 2 else 0
        return list_cells(holding, moves), -own_win

    def worth_proving(self, state: Ints, seat: int, claim: int, moves: Ints) -> int:
        legal = self.legal_cells(state[0], state[1])
        if legal == 0:
            return -1
        if self.line_pays > 0:
            winning = legal & self.completing_cells(state[seat])
            has_no_line_left = not self.lines_in(self.every_cell & ~state[seat])
            if (winning and self.seat_of(state) == seat) or (claim == 0 and has_no_line_left):
                return 0
            if winning:  # Then any move loses at once, unless it blocks or wins first.
                legal = winning | legal & self.completing_cells(state[1 - seat])
        return list_cells(legal, moves)

    def least_image(self, state: Ints, images: Ints, least: Ints) -> None:
        marks = state[0], state[1]
        for image in images:
            moved = _moved(image, state[0]), _moved(image, state[1])
            marks = moved if moved < marks else marks
        least[0], least[1] = marks

    def plies_left(self, state: Ints) -> int:
        return count_cells(self.every_cell & ~(state[0] | state[1]))


@inlined
def list_cells(cells: int, listed: Ints) -> int:
    """Write the members of a set of cells into `listed`, and return how many there are."""
    count = count_cells(cells)
    for place in range(count):
        listed[place] = first_cell(cells)
        cells &= cells - 1
    return count


@inlined
def _moved(image: Ints, marks: int) -> int:
    moved = 0
    while marks:
        moved |= 1 << image[first_cell(marks)]
        marks &= marks - 1
    return moved


@inlined
def count_cells(cells: int) -> int:
    count = 0
    while cells:  # The compiler knows this loop, and makes it one instruction.
        cells &= cells - 1
        count += 1
    return count


@inlined
def first_cell(cells: int) -> int:
    """The lowest of `cells`, which must not be empty."""
    return count_cells(~cells & (cells - 1))


def signed(cells: int) -> int:
    """Compiled code holds cells in a signed 64-bit number, where cell 63 is the sign."""
    return cells - (cells >> 63 << 64)


@inlined
def with_mark(x_marks: Cells, o_marks: Cells, seat: int, cell: Cells) -> tuple[Cells, Cells]:
    """Both sets, after `seat` has marked `cell`. X is seat 0."""
    return x_marks | (1 - seat) << cell, o_marks | seat << cell


@inlined
def widened(small: Cells) -> Cells:
    """Graphs keep cells in 8 bits and marks in 16. Shifting them needs all 64."""
    return np.int64(small)
