"""Large maps, as tables of one-character cells. `P` is a pit, written -1 in a file."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.str_]


def scattered(size: int, goal: tuple[int, int], seed: int = 0, more_goals: int = 0) -> Cells:
    """20% walls and 1% pits, with a clearing round the goal."""
    random = np.random.default_rng(seed)
    cells = random.choice(np.array(list(".#P")), (size, size), p=[0.79, 0.2, 0.01])
    row, column = goal
    cells[max(row - 3, 0) : row + 4, max(column - 3, 0) : column + 4] = "."
    cells[goal] = "G"
    cells[tuple(random.integers(size, size=(2, more_goals)))] = "G"
    return cells


def open_field(size: int) -> Cells:
    cells = np.full((size, size), ".")
    cells[size // 3, size // 4] = "G"
    return cells


def winding_maze(size: int, seed: int = 0) -> Cells:
    """A perfect maze, carved depth first."""
    random = np.random.default_rng(seed)
    cells = np.full((size, size), "#")
    cells[0, 0], trail = "G", [(0, 0)]
    while trail:
        row, column = trail[-1]
        uncarved = [
            (r, c)
            for r, c in [(row - 2, column), (row + 2, column), (row, column - 2), (row, column + 2)]
            if 0 <= r < size and 0 <= c < size and cells[r, c] == "#"
        ]
        if uncarved:
            r, c = uncarved[random.integers(len(uncarved))]
            cells[r, c] = cells[(r + row) // 2, (c + column) // 2] = "."
            trail.append((r, c))
        else:
            trail.pop()
    return cells


def as_text(cells: Cells) -> str:
    return "\n".join(map(" ".join, cells.tolist())).replace("P", "-1")


def timed_maps(size: int) -> Iterator[tuple[str, str, float]]:
    """The name, text and step reward of each map that is timed at this size."""
    goals = {"corner": (size - 1,) * 2, "centre": (size // 2,) * 2, "edge": (0, size // 3)}
    for seed, (place, goal) in enumerate(goals.items()):
        yield f"goal: {place}", as_text(scattered(size, goal, seed)), 0.0
    if size < 1000:
        yield "winding maze", as_text(winding_maze(size)), 0.0
        yield "open field", as_text(open_field(size)), 0.0
        yield "step cost 0.04", as_text(scattered(size, (size // 5, size // 2), 7)), -0.04
        yield "100 goals", as_text(scattered(size, (0, 0), 8, more_goals=99)), 0.0
