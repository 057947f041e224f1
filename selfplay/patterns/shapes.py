"""Which cells the patterns look at. They are generated from the game's lines and shape."""

import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import TypeAlias

from selfplay.game.rules import Game

Shape: TypeAlias = tuple[int, ...]

MOST_PATTERN_CELLS = 9
"""Each cell triples a pattern's table."""
_GROWN_CELLS = 8


@lru_cache(maxsize=8)
def choose_shapes(game: Game, count: int) -> tuple[Shape, ...]:
    """The first `count` shapes that are not turns or flips of each other; fewer on a tiny board.

    A checkpoint holds only the count, so a change to what is chosen needs a migration.
    """
    images = game.symmetries().T.tolist()
    chosen: dict[Shape, None] = {}
    for cells in _candidates(game, tries=50 * count):
        chosen[min(tuple(sorted(image[cell] for cell in cells)) for image in images)] = None
        if len(chosen) == count:
            break
    return tuple(chosen)


def _candidates(game: Game, tries: int) -> Iterator[set[int]]:
    """Without gravity, lines and pairs of lines that cross, which is where forks are made.
    Then lines grown by a few neighbours: under gravity, what lies around a line decides it."""
    chance = random.Random(0)
    lines = [
        set(line[start : start + MOST_PATTERN_CELLS])
        for line in game.lines
        for start in range(max(1, game.k - MOST_PATTERN_CELLS + 1))
    ]
    if not game.gravity:
        yield from lines
        pairs = [one | other for one, other in combinations(lines, 2) if one & other]
        pairs = [cells for cells in pairs if len(cells) <= MOST_PATTERN_CELLS]
        yield from (cells for cells in pairs if len(cells) == game.k + 1)
        yield from sorted(pairs, key=lambda _: chance.random())
    for _ in range(tries // len(lines) + 1):
        for line in sorted(lines, key=lambda _: chance.random()):
            yield _grown(game, line, chance)


def _grown(game: Game, line: set[int], chance: random.Random) -> set[int]:
    cells = set(line)
    while len(cells) < min(_GROWN_CELLS, game.cells):
        row, column = divmod(sorted(cells)[int(chance.random() * len(cells))], game.columns)
        row, column = row + int(chance.random() * 3) - 1, column + int(chance.random() * 3) - 1
        if 0 <= row < game.rows and 0 <= column < game.columns:
            cells.add(row * game.columns + column)
    return cells
