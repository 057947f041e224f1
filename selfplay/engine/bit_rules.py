"""The rules of k in a row, written once. They run as plain Python, on arrays, and compiled.

A set of cells is a whole number with bit `c` set for cell `c`. Shifting it right by the step of a
direction moves every cell one place back along that direction, so one `&` tests all lines at once.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from grid._support.jit import compiled_methods, inlined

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
