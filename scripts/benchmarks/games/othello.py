"""Othello, as a user might write it. X is black. A seat with no move is passed over."""

import numpy as np

DIRECTIONS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]

shape = (8, 8)
start = np.zeros(65, np.int8)  # The board, with 1 for X and 2 for O; then the seat to move.
start[[28, 35]], start[[27, 36]] = 1, 2
square = np.arange(64).reshape(shape)
symmetries = [square.T.ravel(), square[::-1].ravel()]


def outflanked(state, cell, own, down, right):
    row, column, count = cell // 8 + down, cell % 8 + right, 0
    while 0 <= row < 8 and 0 <= column < 8 and state[8 * row + column] != 0:
        if state[8 * row + column] == own:
            return count
        row, column, count = row + down, column + right, count + 1
    return 0


def is_legal(state, cell):
    own = 1 + state[64]
    return state[cell] == 0 and any(outflanked(state, cell, own, d, r) for d, r in DIRECTIONS)


def turn(state):
    return state[64]


def moves(state):
    return [cell for cell in range(64) if is_legal(state, cell)]


def play(state, cell):
    after, own = state.copy(), 1 + state[64]
    after[cell] = own
    for down, right in DIRECTIONS:
        for step in range(1, 1 + outflanked(state, cell, own, down, right)):
            after[cell + step * (8 * down + right)] = own
    after[64] = 1 - state[64]
    if not any(is_legal(after, each) for each in range(64)):
        after[64] = state[64]
    return after


def result(state):
    return np.sum(state[:64] == 1) - np.sum(state[:64] == 2)
