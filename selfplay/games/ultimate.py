"""Ultimate tic-tac-toe: nine small boards make one large one. Three won boards in a row win.

The cell that you mark sends the other seat to the board in the same place. If that board is won or
full, they may move on any open one. A move is one of the 81 cells, counted row by row from 0.
"""

from itertools import combinations

import numpy as np

from grid._support.arrays import Ints

# The state has the 81 cells; then these three entries for each board; then the seat to move.
ENDED, PLAYABLE, OUTLOOK, SEAT = 81, 90, 99, 108
FREE, X, O, FULL = range(4)  # noqa: E741

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
CELLS = np.arange(81).reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 9)
"""By board, and by place on that board."""
BOARD_OF, PLACE_OF = np.divmod(np.argsort(CELLS.ravel()), 9)

start = np.zeros(SEAT + 1, np.int8)
start[PLAYABLE:OUTLOOK] = 1


def turn(state: Ints) -> int:
    return int(state[SEAT])


def moves(state: Ints) -> list[int]:
    return [c for b in range(9) if state[PLAYABLE + b] for c in CELLS[b] if state[c] == FREE]


def play(state: Ints, cell: int) -> Ints:
    after, mark, board = state.copy(), X + state[SEAT], BOARD_OF[cell]
    after[cell], after[SEAT] = mark, 1 - state[SEAT]
    if any(all(after[CELLS[board, place]] == mark for place in line) for line in LINES):
        after[ENDED + board] = mark
        for each in CELLS[board]:  # How it was won is no matter, so all won boards look alike.
            after[each] = mark
    elif all(after[each] != FREE for each in CELLS[board]):
        after[ENDED + board] = FULL
    after[OUTLOOK + board] = outlook(after, board)
    is_won, sent_to = after[ENDED + board] == mark and result(after) != 0, PLACE_OF[cell]
    for other in range(9):
        is_allowed = other == sent_to or after[ENDED + sent_to] != FREE
        after[PLAYABLE + other] = is_allowed and after[ENDED + other] == FREE and not is_won
    return after


def result(state: Ints) -> int:
    for mark in (X, O):
        if any(all(state[ENDED + board] == mark for board in line) for line in LINES):
            return 1 if mark == X else -1
    return 0


def outlook(state: Ints, board: int) -> int:
    """For the patterns alone: who could win the board in one move (nobody, X, O, or X | O for
    both); or else 3 + how it has ended."""
    if state[ENDED + board] != FREE:
        return 3 + int(state[ENDED + board])
    threats = 0
    for i, j, k in LINES:
        a, b, c = state[CELLS[board, i]], state[CELLS[board, j]], state[CELLS[board, k]]
        threats |= (a & b) * (c == FREE) | (a & c) * (b == FREE) | (b & c) * (a == FREE)
    return threats


def _turned(places: Ints) -> Ints:
    """The whole state's permutation, from that of a 3×3 board."""
    cells = CELLS[places[BOARD_OF], places[PLACE_OF]]
    return np.concatenate([cells, ENDED + places, PLAYABLE + places, OUTLOOK + places])


def _patterns() -> list[list[int]]:
    # The large board: its results, its lines, and its forks, which are lines that cross.
    found = [list(range(ENDED, PLAYABLE))]
    found += [[first + board for first in (OUTLOOK, PLAYABLE) for board in line] for line in LINES]
    for one, other in combinations(map(set, LINES), 2):
        found += [[PLAYABLE + at, *(OUTLOOK + each for each in one | other)] for at in one & other]
    # A small board: by itself; each of its lines with each line that it is in; where a cell sends.
    for board, cells in enumerate(CELLS.tolist()):
        found.append([*cells, PLAYABLE + board])
        for line in (line for line in LINES if board in line):
            in_line = [OUTLOOK + each for each in line]
            found += [[*in_line, *(cells[place] for place in places)] for places in LINES]
        for place, cell in enumerate(cells):
            found.append([cell, PLAYABLE + board, OUTLOOK + board, OUTLOOK + place])
    return found


_SQUARE = np.arange(9).reshape(3, 3)
shape = (9, 9)
symmetries = [_turned(_SQUARE.T.ravel()), _turned(_SQUARE[::-1].ravel())]
patterns = _patterns()


def show(state: Ints) -> str:
    """A cell that may be played shows its number."""
    legal = moves(state)
    symbols = [f"{cell if cell in legal else '.XO'[state[cell]]:>3}" for cell in range(81)]
    thirds = ["".join(symbols[first : first + 3]) for first in range(0, 81, 3)]
    rows = [" |".join(thirds[first : first + 3]) for first in range(0, 27, 3)]
    bands = ("\n".join(rows[first : first + 3]) for first in (0, 3, 6))
    return "\n----------+----------+----------\n".join(bands)
