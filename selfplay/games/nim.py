"""Nim. A move takes any number of matches from one pile, and whoever takes the last one wins."""

State = tuple[tuple[int, ...], int]
"""The sizes of the piles, and the seat to move."""
Move = tuple[int, int]
"""A pile, counted from 0, and how many to take from it."""

start: State = ((1, 3, 5, 7), 0)


def turn(state: State) -> int:
    return state[1]


def moves(state: State) -> list[Move]:
    return [(pile, take) for pile, size in enumerate(state[0]) for take in range(1, size + 1)]


def play(state: State, move: Move) -> State:
    piles = list(state[0])
    piles[move[0]] -= move[1]
    return tuple(piles), 1 - state[1]


def result(state: State) -> int:
    return 1 if state[1] == 1 else -1  # O is to move, so X took the last match.


def show(state: State) -> str:
    return "\n".join(f"pile {pile}: {'| ' * size}".rstrip() for pile, size in enumerate(state[0]))
