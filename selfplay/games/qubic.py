"""Qubic: four in a row in a 4×4×4 cube. A move is a cell, counted from 0, layer by layer."""

from itertools import combinations, product

import numpy as np

from grid._support.arrays import Ints

SEAT, WINNER = 64, 65
"""These entries follow the cells, which hold 0, or 1 for X, or 2 for O. So does WINNER."""
CUBE = np.arange(64).reshape(4, 4, 4)
# Along a line, each coordinate rises, falls, or stays where it is.
_COURSES = [(0, 1, 2, 3), (3, 2, 1, 0), *((place,) * 4 for place in range(4))]
_RUNS = {tuple(sorted(CUBE[courses].tolist())) for courses in product(_COURSES, repeat=3)}
LINES = sorted(run for run in _RUNS if len(set(run)) == 4)
LINES_THROUGH = [[line for line in LINES if cell in line] for cell in range(64)]

shape = (4, 4, 4)
start = np.zeros(66, np.int8)


def turn(state: Ints) -> int:
    return int(state[SEAT])


def moves(state: Ints) -> list[int]:
    return [] if state[WINNER] else [cell for cell in range(64) if state[cell] == 0]


def play(state: Ints, cell: int) -> Ints:
    after, mark = state.copy(), 1 + state[SEAT]
    after[cell], after[SEAT] = mark, 1 - state[SEAT]
    if any(all(after[each] == mark for each in line) for line in LINES_THROUGH[cell]):
        after[WINNER] = mark
    return after


def result(state: Ints) -> int:
    return (0, 1, -1)[state[WINNER]]


# Besides turns and flips, the cube can be turned inside out, or have its middle layers swapped.
symmetries = [CUBE.transpose(1, 2, 0), CUBE.transpose(1, 0, 2), CUBE[::-1]]
symmetries += [CUBE[np.ix_(order, order, order)] for order in ([1, 0, 3, 2], [0, 2, 1, 3])]

# Two lines that cross are where forks are made.
patterns = [sorted({*a, *b}) for a, b in combinations(LINES, 2) if {*a} & {*b}]


def show(state: Ints) -> str:
    """The four layers, side by side. A free cell shows its number."""
    symbols = [f"{(str(cell), 'X', 'O')[state[cell]]:>3}" for cell in range(64)]
    return "\n".join(
        "   |".join("".join(symbols[cell] for cell in layer[row]) for layer in CUBE)
        for row in range(4)
    )
