"""Numerical tic-tac-toe. X writes the odd numbers from 1 to 9 and O the even ones, each once.
Whoever completes a line that adds up to 15 wins. The move 10 × cell + number writes that number."""

import numpy as np

LINES = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]]

shape = (3, 3)
start = np.zeros(9, int)
symmetries = [[0, 3, 6, 1, 4, 7, 2, 5, 8], [2, 1, 0, 5, 4, 3, 8, 7, 6]]


def turn(state):
    return np.count_nonzero(state) % 2


def has_line(state):
    return any(all(state[c] for c in line) and sum(state[c] for c in line) == 15 for line in LINES)


def moves(state):
    if has_line(state):
        return []
    numbers = [number for number in range(1 + turn(state), 10, 2) if number not in state]
    return [10 * cell + number for cell in range(9) if state[cell] == 0 for number in numbers]


def play(state, move):
    after = state.copy()
    after[move // 10] = move % 10
    return after


def result(state):
    return 2 * turn(state) - 1 if has_line(state) else 0
