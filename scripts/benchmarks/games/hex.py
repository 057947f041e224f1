"""Hex on a 7×7 board. X joins the top to the bottom, and O the left to the right."""

import numpy as np

SIDE = 7
CELLS = SIDE * SIDE
STEPS = [(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)]
NEIGHBOURS = [
    [(r + i) * SIDE + c + j for i, j in STEPS if 0 <= r + i < SIDE and 0 <= c + j < SIDE]
    for r in range(SIDE)
    for c in range(SIDE)
]

shape = (SIDE, SIDE)
start = np.zeros(CELLS + 2, np.int8)  # The board; the seat to move; what the game pays X.
symmetries = [np.arange(CELLS)[::-1]]


def turn(state):
    return state[CELLS]


def moves(state):
    if state[CELLS + 1]:
        return []
    return np.flatnonzero(state[:CELLS] == 0)


def play(state, cell):
    after, seat = state.copy(), state[CELLS]
    after[cell], after[CELLS] = 1 + seat, 1 - seat
    group = [cell]
    for member in group:
        for other in NEIGHBOURS[member]:
            if after[other] == 1 + seat and other not in group:
                group.append(other)
    reach = [each % SIDE if seat else each // SIDE for each in group]
    if min(reach) == 0 and max(reach) == SIDE - 1:
        after[CELLS + 1] = 1 - 2 * seat
    return after


def result(state):
    return state[CELLS + 1]
